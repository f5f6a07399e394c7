package protocol

import (
	"encoding/json"
	"errors"
)

// Role says who wrote a Message.
type Role string

// The two sides of a conversation. Observations come from the User side.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one entry of the conversation.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
	// Replay is that of the Reply that this message came from.
	Replay string `json:"replay,omitempty"`
}

// Request is everything a model needs to write its next reply.
type Request struct {
	System   string
	Messages []Message
	// Schema is the strict JSON Schema of the reply. Its key order matters,
	// because models generate keys in that order. Nil asks for plain text.
	Schema json.RawMessage
	// Conversation is the same for all the requests that share a history, and
	// helps a provider to find its cache.
	Conversation string
}

// Reply is a model's answer, not yet parsed.
type Reply struct {
	Text string
	// CutOff reports that the model ran into its output limit.
	CutOff bool
	Usage  Usage
	// Replay is what the provider wants back with this reply in later requests,
	// such as encrypted reasoning. Only the provider knows its form.
	Replay string
}

// Progress is news from a reply that is still under way.
type Progress struct {
	// Text is the next piece of Reply.Text.
	Text string
	// Notice is a sentence for the human, such as the reason for a wait.
	Notice string
	// Restart voids the Text sent so far: the reply begins again.
	Restart bool
}

// Usage counts tokens. CachedTokens is the part of InputTokens that the
// provider read from its cache.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	CachedTokens int `json:"cached_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Add returns the sum of two counts.
func (u Usage) Add(other Usage) Usage {
	return Usage{
		InputTokens:  u.InputTokens + other.InputTokens,
		CachedTokens: u.CachedTokens + other.CachedTokens,
		OutputTokens: u.OutputTokens + other.OutputTokens,
	}
}

// ErrContextOverflow marks a model's error when the request did not fit its
// context window.
var ErrContextOverflow = errors.New("the conversation does not fit the model's context window")
