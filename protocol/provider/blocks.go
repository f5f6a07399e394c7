package provider

import (
	"cmp"
	"encoding/json"
	"io"

	"sayso/protocol"
)

// messagesWire speaks Anthropic's Messages API, whose reply is a list of blocks.
type messagesWire struct {
	blocks []*streamedBlock
	usage  messagesUsage
	// sealedBytes counts signatures and redacted thinking, which the draft never sees.
	sealedBytes int
}

type streamedBlock struct {
	index        int
	kind         string
	text, sealed []byte
}

// blockPiece is a whole block, its start or a delta.
type blockPiece struct{ Type, Text, Thinking, Signature, Data string }

type messagesUsage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

type messagesStop struct {
	StopReason  string                       `json:"stop_reason"`
	StopDetails struct{ Explanation string } `json:"stop_details"`
}

type messagesEvent struct {
	Type         string
	Error        json.RawMessage
	Index        int
	Message      struct{ Usage messagesUsage }
	ContentBlock blockPiece `json:"content_block"`
	Delta        struct {
		blockPiece
		messagesStop
	}
	Usage messagesUsage

	// The rest is set by a server that answers with one document.
	messagesStop
	Content []blockPiece
}

func (w *messagesWire) decode(event []byte, d *draft) error {
	var e messagesEvent
	// A member of an unexpected type is no fault in an event that is ignored.
	mismatch := json.Unmarshal(event, &e)
	if e.Type == "error" || present(e.Error) {
		return classify(0, event)
	}
	var err error
	switch e.Type {
	case "message_start":
		w.count(e.Message.Usage, d)
	case "content_block_start":
		err = w.extend(e.Index, e.ContentBlock, d)
	case "content_block_delta":
		err = w.extend(e.Index, e.Delta.blockPiece, d)
	case "message_delta":
		w.count(e.Usage, d)
		if e.Delta.StopReason != "" {
			err = w.conclude(e.Delta.messagesStop, d)
		}
	case "message_stop":
		return io.EOF
	case "message":
		w.count(e.Usage, d)
		for i, block := range e.Content {
			if err := w.extend(i, block, d); err != nil {
				return err
			}
		}
		err = w.conclude(e.messagesStop, d)
	default:
		return nil
	}
	if mismatch != nil {
		return unreadable(mismatch)
	}
	return err
}

// count takes running totals. This wire leaves cached tokens out of the input.
func (w *messagesWire) count(u messagesUsage, d *draft) {
	old := w.usage
	u = messagesUsage{cmp.Or(u.Input, old.Input), cmp.Or(u.CacheWrite, old.CacheWrite), cmp.Or(u.CacheRead, old.CacheRead), cmp.Or(u.Output, old.Output)}
	w.usage = u
	d.usage = protocol.Usage{InputTokens: u.Input + u.CacheWrite + u.CacheRead, CachedTokens: u.CacheRead, OutputTokens: u.Output}
}

func (w *messagesWire) extend(index int, piece blockPiece, d *draft) error {
	var kind string
	switch piece.Type {
	case "text", "text_delta":
		kind = "text"
	case "thinking", "thinking_delta", "signature_delta":
		kind = "thinking"
	case "redacted_thinking":
		kind = piece.Type
	default:
		return nil
	}
	if n := len(w.blocks); n == 0 || w.blocks[n-1].index != index || w.blocks[n-1].kind != kind {
		w.blocks = append(w.blocks, &streamedBlock{index: index, kind: kind})
	}
	block := w.blocks[len(w.blocks)-1]
	block.text = append(block.text, piece.Text+piece.Thinking...)
	block.sealed = append(block.sealed, piece.Signature+piece.Data...)
	w.sealedBytes += len(piece.Signature) + len(piece.Data)
	if len(w.blocks) > maxItems || w.sealedBytes > maxOutputBytes {
		return tooLarge()
	}
	return d.add(content{text: piece.Text, reasoning: piece.Thinking}, true)
}

func (w *messagesWire) conclude(stop messagesStop, d *draft) error {
	if stop.StopReason == "refusal" {
		d.noteRefusal(stop.StopDetails.Explanation)
	}
	d.parts = w.parts()
	return d.finish(stop.StopReason)
}

// parts returns the blocks to send back, or nil if none of them is signed.
func (w *messagesWire) parts() []json.RawMessage {
	if w.sealedBytes == 0 {
		return nil
	}
	var parts []json.RawMessage
	for _, b := range w.blocks {
		switch text, sealed := string(b.text), string(b.sealed); {
		case b.kind == "text" && !blank(text):
			parts = append(parts, encode(textBlock{Type: b.kind, Text: text}))
		case b.kind == "thinking" && sealed != "":
			parts = append(parts, encode(object{{"type", encode(b.kind)}, {"thinking", encode(text)}, {"signature", encode(sealed)}}))
		case b.kind == "redacted_thinking":
			parts = append(parts, encode(object{{"type", encode(b.kind)}, {"data", encode(sealed)}}))
		}
	}
	return parts
}
