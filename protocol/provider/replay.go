package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"sayso/protocol"
)

// replay is the form of [protocol.Reply.Replay].
type replay struct {
	origin
	// Bound is the hash of all that was sent before this reply. Only Messages
	// ties its state to that.
	Bound string `json:"bound,omitempty"`
	// Reset records that the server rejected the state of earlier messages, so
	// that it is not sent again, even after a resume.
	Reset bool `json:"reset,omitempty"`
	// Parts are the reply's blocks or items, with its original text.
	Parts []json.RawMessage `json:"parts,omitempty"`
}

// origin says who can read a replay.
type origin struct {
	Wire     API    `json:"wire"`
	Endpoint string `json:"endpoint"`
	Model    string `json:"model"`
}

// entry is a message as it is sent: its parts if it has any, else its text.
type entry struct {
	role  protocol.Role
	text  string
	parts []json.RawMessage
}

// history is a conversation with the replayed state that still fits it.
type history struct {
	entries []entry
	// bound is what the next reply will be bound to.
	bound string
	// replays says that an entry has parts, and wasReset that state was rejected before.
	replays, wasReset bool
}

func (c call) origin() origin { return origin{c.api(), c.config.BaseURL, c.config.Model} }

// recall hashes each message once, as it is sent. A change to one therefore
// unbinds all later state, while replies made since the change fit again.
func (c call) recall() history {
	var h history
	messages := c.Messages
	if c.api() == Messages {
		messages = framed(messages)
	}
	states := make([]replay, len(messages))
	for i := len(messages) - 1; i >= 0 && !h.wasReset && !c.quirks.has(staleReplay) && !c.quirks.has(noReplay); i-- {
		var state replay
		if m := messages[i]; m.Role == protocol.Assistant && json.Unmarshal([]byte(m.Replay), &state) == nil && state.origin == c.origin() {
			states[i], h.wasReset = state, state.Reset
		}
	}

	digest := sha256.New()
	note := func(label protocol.Role, text string) {
		if c.api() == Messages {
			_, _ = fmt.Fprintf(digest, "%s %d %s", label, len(text), text)
			h.bound = hex.EncodeToString(digest.Sum(nil))
		}
	}
	note("system", c.System)
	for i, m := range messages {
		e := entry{role: m.Role, text: contentOf(m)}
		if state := states[i]; len(state.Parts) > 0 && state.Bound == h.bound {
			e.parts, h.replays = state.Parts, true
			note("parts", string(encode(e.parts)))
		} else {
			note(e.role, e.text)
		}
		h.entries = append(h.entries, e)
	}
	return h
}

// framed makes the user speak first and last, as Messages demands.
func framed(messages []protocol.Message) []protocol.Message {
	filler := []protocol.Message{{Role: protocol.User, Content: "(continue)"}}
	if len(messages) == 0 || messages[0].Role != protocol.User {
		messages = slices.Concat(filler, messages)
	}
	if messages[len(messages)-1].Role != protocol.User {
		messages = slices.Concat(messages, filler)
	}
	return messages
}

// replayOf returns what a reply needs back later, which is often nothing.
func (c call) replayOf(d *draft) string {
	state := replay{origin: c.origin(), Bound: c.history.bound, Reset: c.quirks.has(staleReplay)}
	// Servers reject reasoning that no finished answer follows.
	if !d.cutOff && !blank(d.text.String()) && !c.quirks.has(noReplay) {
		state.Parts = d.parts
	}
	if state.Parts == nil && !state.Reset {
		return ""
	}
	return string(encode(state))
}
