package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode"

	"sayso/protocol"
)

const (
	maxReplyBytes = 4 << 20
	// maxOutputBytes also counts reasoning and commentary.
	maxOutputBytes = 4 * maxReplyBytes
	// No JSON is indented this far, but a string or prose may hold a wide table.
	maxBlanksInJSON = 256
	maxBlanksInText = 8 << 10
)

// draft collects one attempt's reply and holds it to the limits.
type draft struct {
	constrained bool // The server was asked to enforce JSON.
	progress    func(protocol.Progress)
	dog         *watchdog

	text     strings.Builder // Exactly what progress has been given.
	refusal  strings.Builder
	usage    protocol.Usage
	finished bool
	cutOff   bool
	// parts is the reply as the server wants it back, if its text is not enough.
	parts []json.RawMessage

	received int
	blanks   blankRun
	// All that is kept of the reasoning: whether it ends in a JSON object.
	reasoningOpened, reasoningClosed bool
}

// fill decodes events until the stream ends. A nil error means a whole reply.
func (d *draft) fill(w wire, next func() ([]byte, error)) error {
	for {
		event, err := next()
		if err != nil && d.finished {
			// Only the usage can be lost after the finish.
			return d.verdict()
		}
		if err == nil {
			err = w.decode(event, d)
		}
		if errors.Is(err, io.EOF) {
			return d.verdict()
		}
		if err != nil {
			return err
		}
	}
}

// add takes a piece of output. Its text joins the reply only if show is set.
func (d *draft) add(piece content, show bool) error {
	if piece == (content{}) {
		return nil
	}
	// Time spent in progress is not the server's silence.
	d.dog.pause()
	defer d.dog.resume(d.finished)

	d.received += len(piece.text) + len(piece.reasoning) + len(piece.refusal)
	if d.received > maxOutputBytes {
		return tooLarge()
	}
	d.refusal.WriteString(piece.refusal)
	d.noteReasoning(piece.reasoning)
	if d.blanks.endless(piece.text, d.constrained) {
		return &fault{kind: blankOutput, summary: "the model wrote whitespace without end"}
	}
	if !show {
		return nil
	}
	return d.show(piece.text)
}

func (d *draft) show(text string) error {
	if d.text.Len()+len(text) > maxReplyBytes {
		return tooLarge()
	}
	if text != "" {
		d.text.WriteString(text)
		d.progress(protocol.Progress{Text: text})
	}
	return nil
}

// settle makes text the reply, starting over if it contradicts what was shown.
func (d *draft) settle(text string) error {
	rest, ok := strings.CutPrefix(text, d.text.String())
	if !ok {
		d.discard()
	}
	return d.show(rest)
}

func (d *draft) discard() {
	if d.text.Len() > 0 {
		d.text.Reset()
		d.progress(protocol.Progress{Restart: true})
	}
}

func (d *draft) noteReasoning(text string) {
	if text = strings.TrimRight(text, " \t\r\n`"); text != "" {
		d.reasoningOpened = d.reasoningOpened || strings.Contains(text, "{")
		d.reasoningClosed = strings.HasSuffix(text, "}")
	}
}

// noteRefusal takes a whole refusal, unless it has already come in pieces.
func (d *draft) noteRefusal(text string) {
	if d.refusal.Len() == 0 {
		d.refusal.WriteString(text)
	}
}

// finish takes the reason why the model stopped, in any wire's words.
func (d *draft) finish(reason string) error {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "max_output_tokens", "model_length":
		d.cutOff = true
	case "content_filter", "refusal", "sensitive":
		return refusal(cmp.Or(d.refusal.String(), reason))
	case "model_context_window_exceeded":
		return &fault{kind: overflow, detail: reason}
	case "error", "failed", "incomplete", "cancelled", "abort", "queued", "in_progress",
		"network_error", "insufficient_system_resource", "schema_enforcement_failed",
		"tool_use", "pause_turn": // No tools are offered, so neither of these can be continued.
		return unfinished(reason)
	}
	if !d.finished {
		d.finished = true
		d.dog.resume(true)
	}
	return nil
}

// verdict judges the draft once its stream has ended.
func (d *draft) verdict() error {
	switch {
	case d.refusal.Len() > 0:
		return refusal(d.refusal.String())
	case !d.finished:
		return &fault{kind: transient, summary: "the stream ended before the reply was finished"}
	case !d.constrained || d.cutOff || strings.TrimSpace(d.text.String()) != "":
		return nil
	case d.reasoningOpened && d.reasoningClosed:
		return &fault{kind: misplacedJSON, summary: "the server put the JSON in the reasoning field and left the reply empty"}
	case d.text.Len() > 0:
		return &fault{kind: blankOutput, summary: "the model wrote only whitespace"}
	}
	return nil
}

// blankRun measures whitespace across the pieces of a reply.
type blankRun struct {
	length            int
	inString, escaped bool
}

// endless takes the next piece and reports whether the run is past all reason.
func (b *blankRun) endless(piece string, isJSON bool) bool {
	for _, r := range piece {
		if r == '"' && !b.escaped {
			b.inString = !b.inString
		}
		b.escaped = r == '\\' && !b.escaped
		if !unicode.IsSpace(r) {
			b.length = 0
			continue
		}
		b.length++
		if b.length > maxBlanksInText || (isJSON && !b.inString && b.length > maxBlanksInJSON) {
			return true
		}
	}
	return false
}
