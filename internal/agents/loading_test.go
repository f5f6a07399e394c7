package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestFirstNameWinsAndBadFilesWarn(t *testing.T) {
	dir := t.TempDir()
	for path, text := range map[string]string{
		".sayso/agents/a.md":      "\uFEFF---\r\ndescription: near\r\nmodel: m\r\ncolor: red\r\n---\r\nLook.\r\n",
		".sayso/agents/bad.md":    "no front matter",
		".sayso/agents/README.md": "about these",
		"home/agents/huge.md":     strings.Repeat("x", maxFileSize+1),
		"home/agents/x.md":        "---\nname: a\ndescription: far\n---\n",
		"home/agents/y.md":        "---\nname: b\ndescription: far\n---\nSee.",
	} {
		path = filepath.Join(dir, path)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	list, warnings := Load(dir, filepath.Join(dir, "home"))
	if want := []Agent{{"a", "near", "m", "Look.", nil}, {"b", "far", "", "See.", nil}}; !reflect.DeepEqual(list, want) {
		t.Error(list)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "bad.md") || !strings.Contains(warnings[1], "larger") {
		t.Error(warnings)
	}
}

func TestToolsInEverySpelling(t *testing.T) {
	for _, description := range []string{"valid", "Use when: not valid YAML"} {
		for _, tools := range []string{" a, b(c, d)", " [a, 'b(c, d)']", "\n- a\n- b(c, d)", "\n  - a\n  - b(c, d)", "\n  a: true\n  x: false\n  b(c, d): true"} {
			agent, err := parse("---\ndescription: "+description+"\ntools:"+tools+"\nmodel: m\n---\nx", "a")
			if err != nil || !slices.Equal(agent.Tools, []string{"a", "b(c, d)"}) {
				t.Errorf("%q: %q, %v", tools, agent.Tools, err)
			}
		}
	}
	if _, err := parse("---\ndescription: d\ntools: [a\n---\nx", "a"); err == nil {
		t.Error("a broken list was accepted")
	}
}

func TestFormatRefusesUnsafeNames(t *testing.T) {
	for _, name := range []string{"", "../a", "a/b", ".a", "A", "a b", "readme", strings.Repeat("a", 65), "code-reviewer"} {
		if _, err := Format(Agent{Name: name, Description: "d: e", Prompt: "p", Tools: []string{"read"}}); (err == nil) != (name == "code-reviewer") {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestPromptIsBounded(t *testing.T) {
	var list []Agent
	for i := range 400 {
		list = append(list, Agent{Name: fmt.Sprint("a", i), Description: strings.Repeat("é\n", 300), Prompt: "BODY"})
	}
	if text := Prompt(list); Prompt(nil) != "" || len(text) > maxPrompt || !strings.Contains(text, "- a0: é é") || !strings.Contains(text, "did not fit") || strings.Contains(text, "BODY") {
		t.Error(text)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("---\ndescription: a: b\ntools:\n- x\n---\nc", "null")
	f.Fuzz(func(t *testing.T, text, word string) {
		if agent, err := parse(text, "a"); err == nil && agent.Description == "" {
			t.Errorf("parsed as %q", agent)
		}
		if file, err := Format(Agent{"a", text, word, text, []string{word}}); err == nil {
			agent, _ := parse(string(file), "other")
			if again, err := Format(agent); err != nil || !slices.Equal(file, again) {
				t.Errorf("%q became %q: %v", file, again, err)
			}
		}
	})
}
