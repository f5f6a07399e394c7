// Package shortcuts loads fixed shell commands that are known by a short id.
// It runs nothing and does not know where a host keeps its files.
package shortcuts

import (
	_ "embed"

	"sayso/internal/catalog"
)

//go:embed shortcuts.json
var defaults []byte

// Shortcut is a command that is used exactly as written.
type Shortcut struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Command     string   `json:"command"`
	Tags        []string `json:"tags"`
	// Source is "built-in" or the path of the file that holds the shortcut.
	Source string `json:"-"`
}

// Load returns the built-in shortcuts and then those of each file. Missing files
// are skipped, and a shortcut takes the place of an earlier one with its id.
func Load(paths ...string) ([]Shortcut, error) {
	return catalog.Kind[Shortcut]{Key: "shortcuts", Defaults: defaults, Convert: fromEntry}.Load(paths)
}

func fromEntry(e catalog.Entry) (Shortcut, error) {
	return Shortcut{ID: e.ID, Name: e.Name, Description: e.Description, Command: e.Command, Tags: e.Tags, Source: e.Source}, nil
}
