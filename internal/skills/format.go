package skills

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sayso/internal/frontmatter"
	"sayso/internal/userfile"
)

// Format returns a new SKILL.md, for a folder called name. Unlike [Load] it holds
// to the format's rules, so that any agent can read the result.
func Format(name, description, body string) ([]byte, error) {
	text, err := userfile.DecodeText([]byte("\n\n" + body)) // the line breaks rule out UTF-16
	description, body = frontmatter.OneLine(description), frontmatter.TrimBody(string(text))
	switch length := utf8.RuneCountInString(description); {
	case !frontmatter.IsName(name, maxName):
		return nil, fmt.Errorf("the name %.80q is not valid; use 1 to %d lower-case letters, digits and single inner hyphens, as in release-notes", name, maxName)
	case length == 0 || length > maxDescription:
		return nil, fmt.Errorf("the description has %d characters; say in 1 to %d what the skill does and when to use it", length, maxDescription)
	case err != nil || !utf8.ValidString(description):
		return nil, errors.New("the skill is not plain text of a usable size; write it in UTF-8, without NUL bytes")
	case body == "":
		return nil, errors.New("the body is empty; write the skill's instructions in Markdown")
	}
	head, err := yaml.Marshal(struct{ Name, Description string }{name, description})
	if err != nil {
		return nil, err
	}
	file := fmt.Sprintf("---\n%s---\n\n%s\n", head, body)
	if len(file) > maxFileSize {
		return nil, fmt.Errorf("the skill is larger than %d KiB; shorten its body", maxFileSize>>10)
	}
	if skill, err := parse(file, name); err != nil || skill != (Skill{Name: name, Description: description, Body: body}) {
		return nil, errors.New("the skill would not read back as written; remove unusual characters from its description")
	}
	return []byte(file), nil
}

const maxPrompt = 8 << 10

// Prompt lists the skills for a model, in at most 8 KiB. Descriptions are
// shortened before any skill is left out.
func Prompt(list []Skill) string {
	entries := make([]frontmatter.Entry, len(list))
	for i, skill := range list {
		entries[i] = frontmatter.Entry{Name: skill.Name, Description: skill.Description}
	}
	return frontmatter.Listing("Skills. When one fits the task, load it with the skill tool first.", entries, maxPrompt)
}
