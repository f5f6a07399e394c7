package agents

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sayso/internal/frontmatter"
	"sayso/internal/userfile"
)

const maxPrompt = 4 << 10

// Format returns the file to save as a.Name + ".md". It is stricter than [Load],
// which reads back the same agent but for tidied white space.
func Format(a Agent) ([]byte, error) {
	text, err := userfile.DecodeText([]byte("\n\n" + a.Prompt)) // the line breaks rule out UTF-16
	a.Description, a.Model, a.Prompt = frontmatter.OneLine(a.Description), frontmatter.OneLine(a.Model), frontmatter.TrimBody(string(text))
	if len(a.Tools) == 0 {
		a.Tools = nil
	}
	switch length := utf8.RuneCountInString(a.Description); {
	case !frontmatter.IsName(a.Name, maxName) || a.Name == "readme": // Load passes over a README.md
		return nil, fmt.Errorf("the name %.80q is not valid; use 1 to %d lower-case letters, digits and single inner hyphens, as in code-reviewer, and not readme", a.Name, maxName)
	case length == 0 || length > maxDescription:
		return nil, fmt.Errorf("the description has %d characters; say in 1 to %d what the agent does and when to use it", length, maxDescription)
	case err != nil || !utf8.ValidString(a.Description+a.Model):
		return nil, errors.New("the agent is not plain text of a usable size; write it in UTF-8, without NUL bytes")
	case a.Prompt == "":
		return nil, errors.New("the prompt is empty; write the agent's instructions in Markdown")
	}
	for _, tool := range a.Tools {
		if tool == "" || strings.ContainsAny(tool, ", ") || tool != frontmatter.OneLine(tool) {
			return nil, fmt.Errorf("%.80q is not the name of a tool; give each name as an item of its own", tool)
		}
	}
	head, err := yaml.Marshal(struct {
		Name, Description string
		Model             string   `yaml:",omitempty"`
		Tools             []string `yaml:",omitempty,flow"`
	}{a.Name, a.Description, a.Model, a.Tools})
	if err != nil {
		return nil, err
	}
	file := fmt.Sprintf("---\n%s---\n\n%s\n", head, a.Prompt)
	if len(file) > maxFileSize {
		return nil, fmt.Errorf("the agent is larger than %d KiB; shorten its prompt", maxFileSize>>10)
	}
	if back, err := parse(file, a.Name); err != nil || !reflect.DeepEqual(back, a) {
		return nil, errors.New("the agent would not read back as written; remove unusual characters from its description, model and tools")
	}
	return []byte(file), nil
}

// Prompt lists the agents for a model, in at most 4 KiB, or is "" for none.
func Prompt(list []Agent) string {
	entries := make([]frontmatter.Entry, len(list))
	for i, agent := range list {
		entries[i] = frontmatter.Entry{Name: agent.Name, Description: agent.Description}
	}
	return frontmatter.Listing(`Named subagents. When one fits, give its name as "agent" in the delegate tool.`, entries, maxPrompt)
}
