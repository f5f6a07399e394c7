package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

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
}

func (r *Request) decode() error {
	type format struct{ Type string }
	var body struct {
		Model          string
		Instructions   string
		Messages       []protocol.Message
		Input          []protocol.Message
		ResponseFormat format `json:"response_format"`
		Text           struct{ Format format }
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return fmt.Errorf("unreadable request: %w", err)
	}
	r.Model, r.System = body.Model, body.Instructions
	r.Format = cmp.Or(body.ResponseFormat.Type, body.Text.Format.Type)
	for _, message := range append(body.Messages, body.Input...) {
		if message.Role == "system" || message.Role == "developer" {
			r.System += message.Content
			continue
		}
		r.Messages = append(r.Messages, message)
	}
	return nil
}
