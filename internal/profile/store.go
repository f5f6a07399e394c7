package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"sayso/internal/userfile"
)

const version = 1

// Store is the path of the file that holds every model's counts.
type Store string

type file struct {
	Version float64           `json:"version"`
	Models  map[string]Counts `json:"models"`
}

// All returns the counts by model. A missing file has none.
func (s Store) All() (map[string]Counts, error) {
	text, err := userfile.ReadText(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading model profiles: %w", err)
	}
	return s.decode(text)
}

// Add adds one task's counts to a model's. Other processes may do so at once.
func (s Store) Add(model string, c Counts) error {
	if c == (Counts{}) {
		return nil
	}
	return userfile.Update(string(s), func(text []byte) ([]byte, error) {
		models, err := s.decode(text)
		if err != nil {
			return nil, err
		}
		models[model] = models[model].plus(c)
		text, err = json.MarshalIndent(file{version, models}, "", "  ")
		return append(text, '\n'), err
	})
}

func (s Store) decode(text []byte) (map[string]Counts, error) {
	var saved file
	broken := userfile.DecodeJSON(string(s), text, &saved)
	// A later format may well not decode, and must not be called broken.
	if err := userfile.CheckVersion(string(s), saved.Version, version); err != nil {
		return nil, err
	}
	if broken != nil {
		return nil, fmt.Errorf("%w, or delete the file to count afresh", broken)
	}
	if saved.Models == nil {
		return map[string]Counts{}, nil
	}
	return saved.Models, nil
}
