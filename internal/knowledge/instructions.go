// Package knowledge gathers what a model should know of a project before it starts:
// the AGENTS.md files and the context pack. It changes nothing, and knows nothing of
// models or of where in a request its text goes.
package knowledge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sayso/internal/secrets"
	"sayso/internal/userfile"
)

const (
	instructionsName = "AGENTS.md"
	maxInstructions  = 32 << 10
	preamble         = "Instructions from AGENTS.md files follow, the nearest to the workspace last. Where they differ the nearest wins, and the user's own words beat them all.\n"
	cutNotice        = "[cut here for lack of room; the rest is in the file]\n"
)

type instructionFile struct{ path, text string }

func (f instructionFile) heading() string { return "\n## " + printable(f.path) + "\n" }

// Instructions returns the user's AGENTS.md, then those from the repository's root
// down to the workspace, in at most 32 KiB. named holds their absolute paths, and
// warnings says which were cut or skipped, and why.
func Instructions(workspace, saysoHome string) (text string, named []string, warnings []string) {
	var files []instructionFile
	add := func(dir, boundary string) {
		path := filepath.Join(dir, instructionsName)
		text, err := readInstructions(path, boundary)
		if err != nil {
			warnings = append(warnings, "instructions skipped: "+printable(err.Error()))
		} else if text != "" {
			// A copy or a link says the same again: only the nearer one stays.
			files = slices.DeleteFunc(files, func(f instructionFile) bool { return f.text == text })
			files = append(files, instructionFile{path, text})
		}
	}
	if saysoHome != "" {
		add(resolved(saysoHome), "")
	}
	dirs := fromRepositoryRoot(resolved(workspace))
	for _, dir := range dirs {
		add(dir, dirs[0])
	}
	text, named, cuts := join(files)
	return text, named, append(warnings, cuts...)
}

// join gives room to the nearest files first. The others keep their heading, so
// that the model knows where to look.
func join(files []instructionFile) (text string, named, warnings []string) {
	room, first := maxInstructions-len(preamble), len(files)
	for ; first > 0 && room > maxInstructions/2; first-- {
		room -= len(files[first-1].heading()) + len(cutNotice)
	}
	if first > 0 {
		warnings = append(warnings, fmt.Sprintf("instructions skipped: the %d farthest %s files did not fit; merge some", first, instructionsName))
	}
	for _, file := range slices.Backward(files[first:]) {
		kept := clip(file.text, room)
		room -= len(kept)
		if kept != file.text {
			room, kept = 0, kept+cutNotice
			warnings = append(warnings, fmt.Sprintf("instructions cut: %s: all %s files together may have %d KiB; shorten them", printable(file.path), instructionsName, maxInstructions>>10))
		}
		text, named = file.heading()+kept+text, slices.Insert(named, 0, file.path)
	}
	if text == "" {
		return "", nil, warnings
	}
	return preamble + text, named, warnings
}

// readInstructions returns "" for a missing or empty file. A link must stay within
// boundary, if there is one: a cloned repository may not pick what the model is sent.
func readInstructions(path, boundary string) (string, error) {
	if _, err := os.Lstat(path); err != nil {
		return "", nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("%s: this link leads nowhere; mend or remove it", path)
	}
	if boundary != "" {
		switch rel, _ := filepath.Rel(boundary, target); {
		case !filepath.IsLocal(rel):
			return "", fmt.Errorf("%s: it links to a file outside %s; copy the text into it", path, boundary)
		case isSecret(rel):
			return "", fmt.Errorf("%s: it links to a file that may hold secrets; remove the link", path)
		}
	}
	raw, err := userfile.ReadText(target)
	if text := strings.TrimSpace(string(raw)); text != "" {
		return text + "\n", nil
	}
	return "", err
}

// isSecret includes git's own files: a remote's URL can hold a token.
func isSecret(rel string) bool {
	return secrets.IsFile(rel) || strings.Contains("/"+strings.ToLower(rel)+"/", "/.git/")
}

// fromRepositoryRoot lists the folders from the repository's root down to
// workspace. Outside a repository that is the workspace alone.
func fromRepositoryRoot(workspace string) (dirs []string) {
	for dir := workspace; ; dir = filepath.Dir(dir) {
		dirs = slices.Insert(dirs, 0, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
		if dir == filepath.Dir(dir) {
			return []string{workspace}
		}
	}
}

func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
