// Package memory keeps short notes from one session to the next, in one file. It
// does not decide whether a note may be saved, and knows nothing of models or tools.
package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"sayso/internal/userfile"
)

const (
	version   = 1
	maxLength = 500
	// maxPerScope bounds the notes of one workspace, and the global ones.
	maxPerScope = 100
	// maxNotes keeps the file well below the size that can be read back.
	maxNotes = 1000
)

// Note is one thing to remember.
type Note struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
	// Workspace is the folder that the note is about, or "" for all.
	Workspace string    `json:"workspace,omitempty"`
	Saved     time.Time `json:"saved"`
}

// Store is the path of the file that holds the notes. It need not exist yet, and
// several processes may use it at once.
type Store string

type contents struct {
	Version float64 `json:"version"`
	// LastID outlives its note, so that an id on someone's screen never names another.
	LastID int    `json:"last_id"`
	Notes  []Note `json:"notes"`
}

// Check says why text cannot be a note, or returns nil.
func Check(text string) error {
	text = strings.TrimSpace(text)
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return errors.New("the note is empty; say what to remember")
	case length > maxLength:
		return fmt.Errorf("the note has %d characters; shorten it to %d", length, maxLength)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, isUnseen):
		return errors.New("the note holds a line break or an invisible character; write one line of plain text")
	}
	return nil
}

// isUnseen is true of what could hide part of a note from the user who approves it.
// The two joiners belong to ordinary writing in several scripts, and to emoji.
func isUnseen(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && r != '\u200c' && r != '\u200d'
}

// All returns every note, the oldest first.
func (s Store) All() ([]Note, error) {
	text, err := userfile.ReadText(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := s.decode(text)
	return file.Notes, err
}

// For returns the global notes and those of one workspace, the oldest first.
func (s Store) For(workspace string) ([]Note, error) {
	notes, err := s.All()
	return slices.DeleteFunc(notes, func(n Note) bool { return n.Workspace != "" && n.Workspace != workspace }), err
}

// Add saves a note for a workspace, or for all if that is "". If the same words
// already apply there, it returns that note instead.
func (s Store) Add(text, workspace string) (Note, error) {
	if err := Check(text); err != nil {
		return Note{}, err
	}
	note := Note{Text: oneLine(text), Workspace: workspace, Saved: time.Now().UTC().Truncate(time.Second)}
	err := s.update(func(file *contents) error {
		inScope := 0
		for _, old := range file.Notes {
			if old.Text == note.Text && (old.Workspace == "" || old.Workspace == workspace) {
				note = old
				return nil
			}
			if old.Workspace == workspace {
				inScope++
			}
		}
		if inScope >= maxPerScope || len(file.Notes) >= maxNotes {
			return fmt.Errorf("memory is full: it holds up to %d notes for a workspace, %[1]d global ones and %d in all; remove some with `sayso memory`", maxPerScope, maxNotes)
		}
		file.LastID++
		note.ID = file.LastID
		file.Notes = append(file.Notes, note)
		return nil
	})
	if err != nil {
		return Note{}, err
	}
	return note, nil
}

// Remove deletes notes. If an id names none, it deletes nothing.
func (s Store) Remove(ids ...int) error {
	return s.update(func(file *contents) error {
		for _, id := range ids {
			if !slices.ContainsFunc(file.Notes, func(n Note) bool { return n.ID == id }) {
				return fmt.Errorf("there is no note %d; `sayso memory list` shows the ids", id)
			}
		}
		file.Notes = slices.DeleteFunc(file.Notes, func(n Note) bool { return slices.Contains(ids, n.ID) })
		return nil
	})
}

func (s Store) update(change func(*contents) error) error {
	return userfile.Update(string(s), func(text []byte) ([]byte, error) {
		file, err := s.decode(text)
		if err != nil {
			return nil, err
		}
		if err := change(&file); err != nil {
			return nil, err
		}
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(file)
		return []byte(out.String()), err
	})
}

func (s Store) decode(text []byte) (contents, error) {
	var file contents
	// The version comes first: a later format may fail to decode for that reason alone.
	var header struct{ Version float64 }
	if err := userfile.DecodeJSON(string(s), text, &header); err != nil {
		return contents{}, err
	}
	if err := userfile.CheckVersion(string(s), header.Version, version); err != nil {
		return contents{}, err
	}
	if err := userfile.DecodeJSON(string(s), text, &file); err != nil {
		return contents{}, err
	}
	file.Version = version
	for _, note := range file.Notes {
		file.LastID = max(file.LastID, note.ID) // the file may have been edited
	}
	return file, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
