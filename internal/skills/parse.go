package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The limits of the format, in characters.
const (
	maxName        = 64
	maxDescription = 1024
)

// parse reads a SKILL.md as leniently as other agents do. Its errors quote
// nothing, because a link can make any file a candidate.
func parse(text, folder string) (Skill, error) {
	head, body, err := cutFrontMatter(text)
	if err != nil {
		return Skill{}, err
	}
	name, nameErr := field(head, "name")
	description, descriptionErr := field(head, "description")
	name = cmp.Or(name, oneLine(folder))
	switch err := cmp.Or(nameErr, descriptionErr); {
	case err != nil:
		return Skill{}, err
	case description == "":
		return Skill{}, errors.New("the front matter has no description; add one that says when to use the skill")
	case name == "" || utf8.RuneCountInString(name) > 2*maxName:
		return Skill{}, fmt.Errorf("the name is empty or too long; use 1 to %d characters", maxName)
	}
	return Skill{Name: name, Description: shorten(description, utf8.UTFMax*maxDescription), Body: trimBody(body)}, nil
}

func cutFrontMatter(text string) (head, body string, err error) {
	isFence := func(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !isFence(first) {
		return "", "", errors.New("there is no front matter; start the file with a name and a description between two lines of ---")
	}
	at := 0
	for line := range strings.Lines(rest) {
		if isFence(line) {
			return rest[:at], rest[at+len(line):], nil
		}
		at += len(line)
	}
	return "", "", errors.New("the front matter never ends; close it with a line of ---")
}

// field returns the text under a key. Much front matter in use is not valid YAML,
// so failing that it reads the key's own lines: as YAML, and then as they stand.
func field(head, key string) (string, error) {
	if value, ok := yamlField(head, key); ok {
		return value, nil
	}
	entry := linesOf(head, key)
	if value, ok := yamlField(entry, key); ok {
		return value, nil
	}
	_, value, _ := strings.Cut(entry, ":")
	if value = oneLine(value); !isProse(value) {
		return "", fmt.Errorf("the %s in the front matter is not valid YAML text; put it in double quotes", key)
	}
	return value, nil
}

func yamlField(document, key string) (value string, ok bool) {
	var fields map[string]yaml.Node // nodes leave aliases under other keys unexpanded
	if yaml.Unmarshal([]byte(document), &fields) != nil {
		return "", false
	}
	if node, found := fields[key]; found && node.Decode(&value) != nil {
		return "", false
	}
	return oneLine(value), true
}

// linesOf returns the line that sets key, and the indented ones after it.
func linesOf(head, key string) string {
	var entry strings.Builder
	for line := range strings.Lines(head) {
		started := entry.Len() > 0
		if started && !unicode.IsSpace(rune(line[0])) {
			break
		}
		if started || strings.HasPrefix(line, key+":") {
			entry.WriteString(line)
		}
	}
	return entry.String()
}

// isProse tells a sentence such as "[beta] Use when: x" from a list, or from a
// bracket or quote that was left open.
func isProse(value string) bool {
	for _, pair := range [...]string{"[]", "{}", `""`, "''"} {
		if inner, opens := strings.CutPrefix(value, pair[:1]); opens {
			_, after, _ := strings.Cut(inner, pair[1:])
			return after != ""
		}
	}
	return true
}

func trimBody(body string) string {
	return strings.TrimRightFunc(strings.TrimLeft(body, "\n"), unicode.IsSpace)
}

// oneLine turns each run of white space and control characters into a space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// shorten cuts text to limit bytes, and marks the cut.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, limit-len("…"))], "") + "…"
}
