package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"sayso/protocol"
)

const (
	anthropicVersion = "2023-06-01"
	// Messages demands a limit, and thinking counts against it.
	defaultMessagesLimit = 32000
)

type messagesRequest struct {
	Model        string         `json:"model"`
	MaxTokens    int            `json:"max_tokens"`
	Stream       bool           `json:"stream"`
	ServiceTier  string         `json:"service_tier,omitempty"`
	OutputConfig outputConfig   `json:"output_config,omitzero"`
	System       []textBlock    `json:"system,omitempty"`
	Messages     []messagesTurn `json:"messages"`
}

type outputConfig struct {
	Effort string        `json:"effort,omitempty"`
	Format *outputFormat `json:"format,omitempty"`
}

type outputFormat struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type messagesTurn struct {
	Role    protocol.Role     `json:"role"`
	Content []json.RawMessage `json:"content"`
}

type textBlock struct {
	Type         string          `json:"type"`
	Text         string          `json:"text"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

func (*messagesWire) open(ctx context.Context, s sender, c call) (stream, error) {
	request := messagesRequest{
		Model: c.config.Model, MaxTokens: c.outputLimit(), Stream: true,
		ServiceTier: messagesTier(c.tier()), OutputConfig: outputConfig{Effort: c.effort()},
	}
	if c.mode() == Schema {
		schema, err := messagesSchema(c.Schema)
		if err != nil {
			return nil, err
		}
		request.OutputConfig.Format = &outputFormat{Type: "json_schema", Schema: schema}
	}
	// One mark after the system prompt outlives a compaction, and one after the
	// last message serves the next step.
	var cacheMark json.RawMessage
	if !c.quirks.has(noCacheHints) {
		cacheMark = json.RawMessage(`{"type":"ephemeral"}`)
	}
	if !blank(c.System) {
		request.System = []textBlock{{"text", c.System, cacheMark}}
	}
	request.Messages = alternate(c.history.entries, cacheMark)

	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.BaseURL+"/messages", bytes.NewReader(encode(request)))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := s.send(post) //nolint:bodyclose // The caller closes the stream.
	if err != nil {
		return nil, err
	}
	return eventStream{response.Body, s.events(ctx, response.Body)}, nil
}

// alternate joins neighbours from one side into one turn.
func alternate(entries []entry, cacheMark json.RawMessage) []messagesTurn {
	var turns []messagesTurn
	for i, e := range entries {
		blocks := e.parts
		if blocks == nil {
			block := textBlock{Type: "text", Text: e.text}
			if i == len(entries)-1 {
				block.CacheControl = cacheMark
			}
			blocks = []json.RawMessage{encode(block)}
		}
		if len(turns) == 0 || turns[len(turns)-1].Role != e.role {
			turns = append(turns, messagesTurn{Role: e.role})
		}
		last := &turns[len(turns)-1]
		last.Content = append(last.Content, blocks...)
	}
	return turns
}

// messagesTier translates to the only two tiers that this wire has.
func messagesTier(tier string) string {
	switch tier {
	case "auto":
		return tier
	case "default", "standard_only":
		return "standard_only"
	}
	return ""
}

type eventStream struct {
	io.Closer
	events *eventReader
}

func (s eventStream) RecvRaw() ([]byte, error) { return s.events.next() }
