package config

import (
	"encoding/json"
	"errors"
	"io/fs"

	"sayso/internal/userfile"
)

const fileVersion = 1

// File is the user's config.json. Keys that it does not know are left alone.
type File struct {
	Version float64 `json:"version"`
	// Mode is used when no flag names one.
	Mode string `json:"mode"`
}

// FilePath is where the config is.
func (h Home) FilePath() string { return h.Path("config.json") }

// ReadFile reads the config, which need not exist.
func ReadFile(home Home) (file File, err error) {
	if err := userfile.ReadJSON(home.FilePath(), &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	return file, userfile.CheckVersion(home.FilePath(), file.Version, fileVersion)
}

// SaveMode sets the default mode, and leaves the rest of the file as it was written.
func SaveMode(home Home, mode string) error {
	return userfile.Update(home.FilePath(), func(text []byte) ([]byte, error) {
		var file *File
		if err := userfile.DecodeJSON(home.FilePath(), text, &file); err != nil {
			return nil, err
		} else if file == nil {
			text = []byte("{\n  \"version\": 1\n}\n")
		}
		value, err := json.Marshal(mode)
		return userfile.SetMember(text, "mode", value), err
	})
}
