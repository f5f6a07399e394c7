package protocol

import (
	"bytes"
	"encoding/json"
	"time"
)

// Observation is the host's answer to an envelope. Its JSON form is the whole
// content of one user message.
type Observation struct {
	Report   Report   `json:"observation_for_llm"`
	Metadata Metadata `json:"observation_metadata"`
}

// Report says what came of a command. Exactly one field is set.
type Report struct {
	*Output
	// NotRun is the reason why nothing ran, with the human's words.
	NotRun string `json:"not_run,omitempty"`
	// ProtocolError tells the model what to correct in its reply.
	ProtocolError string `json:"protocol_error,omitempty"`
}

// Output is what a command printed and how it ended.
type Output struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
	// Truncated reports that a filter, a tail or the size cap dropped text.
	Truncated bool `json:"truncated"`
	// Note says what was cut and where the rest is, and what still runs.
	Note string `json:"note,omitempty"`
}

// AddNote appends a sentence to the note.
func (o *Output) AddNote(sentence string) {
	if o.Note != "" && sentence != "" {
		o.Note += " "
	}
	o.Note += sentence
}

// Metadata describes the run itself.
type Metadata struct {
	RuntimeMS int64 `json:"runtime_ms"`
	// Killed reports that the host ended the command.
	Killed    bool      `json:"killed"`
	Timestamp time.Time `json:"timestamp"`
}

// Observe returns an observation of report, stamped with the present time.
func Observe(report Report) Observation {
	return Observation{Report: report, Metadata: Metadata{Timestamp: time.Now().UTC().Truncate(time.Second)}}
}

// String returns the observation as the model reads it.
func (o Observation) String() string { return encode(o) }

// String returns the envelope as a model should write it, with all three keys.
func (e Envelope) String() string { return encode(e) }

// encode leaves <, > and & alone: their escapes cost tokens, and models copy them.
func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data always encodes
	return string(bytes.TrimSpace(text.Bytes()))
}

// Chunk is live output of a running command: whole lines, cleaned and masked.
type Chunk struct {
	Text   string `json:"text"`
	Stderr bool   `json:"stderr,omitempty"`
	// Skipped counts the lines left out before Text, to keep up with a flood.
	Skipped int `json:"skipped_lines,omitempty"`
}
