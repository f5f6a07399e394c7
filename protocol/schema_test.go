package protocol

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestStrictSchemaRequiresEveryKeyInOrder(t *testing.T) {
	text := string(Schema())
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	walk(&schema, func(s *jsonschema.Schema) {
		if len(s.Required) != len(s.Properties) || s.Properties != nil && s.AdditionalProperties == nil {
			t.Errorf("not strict: %v", s.Required)
		}
	})
	message, plan, command := strings.Index(text, `"message":`), strings.Index(text, `"plan":`), strings.Index(text, `"command":`)
	if message < 0 || message > plan || plan > command {
		t.Errorf("keys out of order: %s", text)
	}
	if text != string(Schema()) {
		t.Error("the schema changes between calls, which defeats caches")
	}
}

func TestPromptExamplesAreValidEnvelopes(t *testing.T) {
	prompt := SystemPrompt("/srv/app", time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
	examples := 0
	for line := range strings.Lines(prompt) {
		if strings.HasPrefix(line, `{"message"`) {
			examples++
			if _, err := Parse(Reply{Text: line}); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
	if examples == 0 || !strings.Contains(prompt, "2026-01-02") || !strings.Contains(prompt, "/srv/app") {
		t.Errorf("prompt lacks examples, the date or the workspace:\n%s", prompt)
	}
}
