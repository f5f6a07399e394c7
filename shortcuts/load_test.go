package shortcuts

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shortcuts.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesExtendAndReplaceTheBuiltInShortcuts(t *testing.T) {
	builtIn, err := Load()
	if err != nil || len(builtIn) == 0 || builtIn[0].Source != "built-in" {
		t.Fatalf("got %v, %v", builtIn, err)
	}
	user := save(t, `[{"id": "ps", "name": "N", "description": "D", "command": "echo {{x}}", "tags": ["t"]}]`)
	workspace := save(t, `{"version": "1.0", "shortcuts": [{"id": "`+builtIn[0].ID+`", "command": "pwd"}]}`)
	got, err := Load(user, filepath.Join(t.TempDir(), "missing"), workspace)
	want := append([]Shortcut{{ID: builtIn[0].ID, Command: "pwd", Tags: []string{}, Source: workspace}}, builtIn[1:]...)
	want = append(want, Shortcut{ID: "ps", Name: "N", Description: "D", Command: "echo {{x}}", Tags: []string{"t"}, Source: user})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadFilesAreReportedByLine(t *testing.T) {
	for content, want := range map[string]string{
		"[\n\n{\"id\": \"a\"}]":                `:3: this entry has no "command"`,
		`{"version": "next"}`:                  `: "version" is not a number`,
		`[{"id": "a", "command": "ls\u0000"}]`: `:1: this entry's "command" holds a NUL`,
		`{"templates": []}`:                    ":1: there is no list of shortcuts",
	} {
		path := save(t, content)
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}
