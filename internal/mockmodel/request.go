package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"sayso/protocol"
)

// Request is what a client sent, with the parts common to all wires decoded.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte

	Model    string
	System   string
	Messages []protocol.Message
	// Format is "json_schema", "json_object" or empty.
	Format string
	// Replayed counts the thinking blocks and reasoning items that were sent back.
	Replayed int
	// Rejection says why a real server would refuse the request. If it is set,
	// the answer was a 400 and no turn was played.
	Rejection string

	body body
}

type body struct {
	Model, Instructions string
	MaxTokens           int `json:"max_tokens"`
	System              blocks
	Messages, Input     []message
	ResponseFormat      struct {
		Type       string
		JSONSchema format `json:"json_schema"`
	} `json:"response_format"`
	Text         struct{ Format format }
	OutputConfig struct{ Format format } `json:"output_config"`
}

type format struct {
	Type   string
	Strict bool
	Schema json.RawMessage
}

// message is a message of any wire, or a reasoning item.
type message struct {
	ID, Type, Role   string
	Content          blocks
	EncryptedContent string `json:"encrypted_content"`
}

type block struct{ Type, Text, Thinking, Signature, Data string }

// blocks is content, which may be sent as a string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(b))
	}
	*b = blocks{{Type: "text"}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

func (b blocks) text() (text string) {
	for _, part := range b {
		text += part.Text
	}
	return text
}

func (r *Request) decode() error {
	b := &r.body
	if err := json.Unmarshal(r.Body, b); err != nil {
		return fmt.Errorf("unreadable request: %w", err)
	}
	r.Model, r.System = b.Model, b.Instructions+b.System.text()
	r.Format = cmp.Or(b.ResponseFormat.Type, b.Text.Format.Type, b.OutputConfig.Format.Type)
	for _, m := range slices.Concat(b.Messages, b.Input) {
		switch {
		case m.Type == "reasoning":
			r.Replayed++
		case m.Role == "system" || m.Role == "developer":
			r.System += m.Content.text()
		default:
			r.Messages = append(r.Messages, protocol.Message{Role: protocol.Role(m.Role), Content: m.Content.text()})
		}
		for _, part := range m.Content {
			if part.Type == "thinking" || part.Type == "redacted_thinking" {
				r.Replayed++
			}
		}
	}
	if err := r.check(); err != nil {
		r.Rejection = err.Error()
	}
	return nil
}
