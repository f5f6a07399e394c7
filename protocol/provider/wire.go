package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"sayso/protocol"
)

// wire is one API's way to ask and to answer. A value serves one request.
type wire interface {
	open(ctx context.Context, t *transport, c call) (stream, error)
	// decode applies one event, a JSON value, to the draft.
	decode(event []byte, d *draft) error
}

// stream yields raw events until io.EOF. The library's typed events are not
// used: they drop phases, `reasoning` and errors, and fail on content arrays.
type stream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// call is a request and all that decides its form.
type call struct {
	protocol.Request
	config *Config
	quirks quirks
}

const (
	schemaName = "reply"
	// JSON mode is refused unless the messages mention JSON.
	jsonHint = "Reply with one JSON object."
)

func (c call) wire() wire {
	if c.quirks.has(noChat) {
		return &responsesWire{}
	}
	return chatWire{}
}

func (c call) mode() JSONMode {
	switch {
	case len(c.Schema) == 0 || c.quirks.has(noObject):
		return Prompt
	case c.quirks.has(noSchema):
		return Object
	}
	return Schema
}

func (c call) effort() string {
	if c.quirks.has(noEffort) {
		return ""
	}
	return c.config.Effort
}

func (c call) outputLimit() int {
	if c.quirks.has(noOutputLimit) {
		return 0
	}
	return c.config.MaxOutputTokens
}

// contentOf never returns "", because servers reject a message without content.
func contentOf(m protocol.Message) string { return cmp.Or(m.Content, "(empty)") }

// content is what a message says, sent as a string or as a list of typed parts.
type content struct{ text, reasoning, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Text, Refusal string
		Thinking            json.RawMessage
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, reasoning, refusal strings.Builder
	for _, part := range parts {
		switch part.Type {
		case "text", "output_text":
			text.WriteString(part.Text)
		case "refusal":
			refusal.WriteString(part.Refusal)
		default:
			reasoning.WriteString(part.Text)
			reasoning.Write(part.Thinking)
		}
	}
	*c = content{text.String(), reasoning.String(), refusal.String()}
	return nil
}

// present reports whether an optional member holds anything.
func present(member json.RawMessage) bool {
	switch string(member) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}
