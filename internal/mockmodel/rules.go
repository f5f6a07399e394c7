package mockmodel

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
)

// check returns what a real server would object to.
func (r *Request) check() error {
	b := r.body
	switch r.Path {
	case MessagesPath:
		if r.Header.Get("Anthropic-Version") == "" {
			return errors.New("anthropic-version: header is required")
		}
		return cmp.Or(b.checkMessages(), checkAnthropicFormat(b.OutputConfig.Format))
	case ResponsesPath:
		return cmp.Or(b.checkInput(), checkOpenAIFormat(b.Text.Format))
	}
	return checkOpenAIFormat(b.ResponseFormat.JSONSchema)
}

// seal signs thinking together with the model and everything that came before it.
func (b body) seal(earlier []message, sameTurn []block, thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", b.Model, b.System, earlier, sameTurn, thinking)))
}

// encrypt ties a reasoning item to its model alone.
func (b body) encrypt(id string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(b.Model+" "+id)))
}

func (b body) checkMessages() error {
	if b.MaxTokens < 1 {
		return errors.New("max_tokens: Field required")
	}
	if len(b.Messages)%2 == 0 {
		return errors.New("messages: the conversation must begin and end with a user message")
	}
	for i, m := range b.Messages {
		if m.Role != []string{"user", "assistant"}[i%2] || len(m.Content) == 0 {
			return fmt.Errorf("messages.%d: roles must alternate between user and assistant, each with content", i)
		}
		for j, part := range m.Content {
			switch {
			case part.Type == "text":
				if strings.TrimSpace(part.Text) == "" {
					return errors.New("messages: text content blocks must contain non-whitespace text")
				}
			case m.Role == "user" || j == len(m.Content)-1:
				return fmt.Errorf("messages.%d.content.%d: a `thinking` block must come before an assistant's text", i, j)
			case part.Signature+part.Data != b.seal(b.Messages[:i], m.Content[:j], part.Thinking):
				return fmt.Errorf("messages.%d.content.%d: Invalid `signature` in `%s` block", i, j, part.Type)
			}
		}
	}
	return nil
}

func (b body) checkInput() error {
	for i, item := range b.Input {
		switch {
		case item.Type != "reasoning":
		case item.EncryptedContent != b.encrypt(item.ID):
			return fmt.Errorf("the encrypted content for item %s could not be verified", item.ID)
		case i == len(b.Input)-1 || b.Input[i+1].Role == "user":
			return fmt.Errorf("item '%s' of type 'reasoning' was provided without its required following item", item.ID)
		}
	}
	return nil
}
