package templates

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "templates.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBuiltInTemplatesRender(t *testing.T) {
	all, err := Load()
	if err != nil || len(all) == 0 {
		t.Fatalf("got %v, %v", all, err)
	}
	for _, template := range all {
		values := map[string]string{}
		for _, variable := range template.Variables {
			values[variable.Name] = "a b"
		}
		got, err := template.Render(values)
		if err != nil || strings.Count(got, "'a b'") != len(values) || template.Source != "built-in" {
			t.Errorf("%s from %s: got %q, %v", template.ID, template.Source, got, err)
		}
	}
}

func TestLaterFilesReplaceEarlierTemplates(t *testing.T) {
	builtIn, _ := Load()
	user := save(t, `[{"id": "mine", "command": "old"}, {"id": "`+builtIn[0].ID+`", "command": "replaced"}]`)
	workspace := save(t, "\uFEFF"+`{"version": 1, "templates": [ // ours`+"\r\n"+
		`{"id": "mine", "command": "new {{a}}", "variables": [{"name": "a", "default": 1.10}, {"name": "b", "default": null}]},]}`)
	all, err := Load(user, filepath.Join(t.TempDir(), "missing"), save(t, ""), workspace)
	if err != nil || len(all) != len(builtIn)+1 {
		t.Fatalf("got %v, %v", all, err)
	}
	first, last := all[0], all[len(all)-1]
	if first.Command != "replaced" || first.Source != user || last.Source != workspace {
		t.Errorf("got %+v and %+v", first, last)
	}
	const want = `{"id":"mine","name":"","description":"","command":"new {{a}}",` +
		`"variables":[{"name":"a","description":"","default":"1.10"},{"name":"b","description":""}],"tags":[]}`
	if got, err := json.Marshal(last); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadEntriesAreReportedByFileAndLine(t *testing.T) {
	const good = `{"id": "a", "command": "ls"},` + "\n"
	for content, want := range map[string]string{
		"[" + good + `{"command": "ls"}]`:                                               `:2: this entry has no "id"`,
		"[" + good + `null]`:                                                            `:2: this entry has no "id"`,
		"{\"templates\": [\n" + good + `{"id": "b"}]}`:                                  `:3: this entry has no "command"`,
		"[" + good + `{"id": "b", "command": ["ls"]}]`:                                  `:2: found a list in "command"`,
		"[" + good + `{"id": "b", "command": "x", "variables": [{}]}]`:                  `:2: a variable of this template has no "name"`,
		`[{"id": "b", "command": "x", "variables": [{"name": "v"}, {"name": "v"}]}]`:    `:1: this template declares the variable "v" twice`,
		`[{"id": "b", "command": "x", "variables": [{"name": "v", "default": ["a"]}]}]`: `:1: the default of "v"`,
		`{"templates": {"new": "shape"}, "version": 2}`:                                 `: the file has version 2`,
		`{"id": "b", "command": "x"}`:                                                   `:1: there is no list of templates`,
	} {
		path := save(t, content)
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func TestValuesKeepTheirSpelling(t *testing.T) {
	got, err := ParseValues(` {"s": "a\nb", "n": 1.10, "big": 12345678901234567890, "e": 1e3, "b": false} `)
	want := map[string]string{"s": "a\nb", "n": "1.10", "big": "12345678901234567890", "e": "1e3", "b": "false"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOtherValuesAreErrors(t *testing.T) {
	for text, want := range map[string]string{
		`null`:             "not a JSON object",
		`a=b`:              "not a JSON object",
		`{a: 1}`:           "key in double quotes",
		`{"a": 1,}`:        "trailing comma",
		`{"a": 1} x`:       "more text follows",
		`{"a": 1, "a": 2}`: "twice",
		`{"a": null}`:      `value of "a"`,
		`{"a": ["x"]}`:     `value of "a"`,
	} {
		if _, err := ParseValues(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
