package provider

import (
	"bytes"
	"encoding/json"
)

// outputItem is one item of a reply on Responses.
type outputItem struct {
	ID, Type, Phase  string
	Content          content
	EncryptedContent string `json:"encrypted_content"`

	raw json.RawMessage
}

func (item *outputItem) UnmarshalJSON(data []byte) error {
	type fields outputItem
	item.raw = bytes.Clone(data)
	return json.Unmarshal(data, (*fields)(item))
}

// replayable returns the items to send back as they came, or nil if the plain
// text says as much. Reasoning goes only if it is encrypted, as the server
// stores nothing, and only if a message follows it.
func replayable(items []outputItem) []json.RawMessage {
	var parts []json.RawMessage
	answered, needed := 0, false
	for _, item := range items {
		switch {
		case item.Type == "reasoning" && item.EncryptedContent != "":
			parts, needed = append(parts, item.raw), true
		case item.Type == "message" && item.Content.text != "":
			parts, needed = append(parts, item.raw), needed || item.Phase != ""
			answered = len(parts)
		}
	}
	if !needed || answered == 0 {
		return nil
	}
	return parts[:answered]
}
