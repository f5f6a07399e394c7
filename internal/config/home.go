package config

import (
	"errors"
	"os"
	"path/filepath"
)

// Home is the folder that holds the user's settings and sessions. It may not
// exist yet: whoever writes there creates it, with mode 0700.
type Home string

// FindHome returns SAYSO_HOME, or ~/.sayso.
func FindHome() (Home, error) {
	dir := os.Getenv("SAYSO_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("neither HOME nor SAYSO_HOME is set; set SAYSO_HOME to a folder for sayso's files")
		}
		dir = filepath.Join(user, ".sayso")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Path returns the path of a file in the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}
