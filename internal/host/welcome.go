package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sayso/internal/allowlist"
	"sayso/internal/userfile"
	"sayso/loop/gate"
)

// TemplatesFile and ShortcutsFile are paths below sayso's home or a workspace.
const (
	TemplatesFile = "templates/command-templates.json"
	ShortcutsFile = "shortcuts/shortcuts.json"
)

// Welcome asks the first-run questions, while the home has neither a config nor an allowlist.
func (w *Workspace) Welcome(ctx context.Context) error {
	own, settings := w.Home.Path(allowlist.FileName), w.Home.Path("config.json")
	if !w.user.CanAsk() || exists(own) || exists(settings) {
		return nil
	}
	w.user.Warn("First run. A starter allowlist lets vetted read-only commands (ls, cat, grep, git status and their like) run in the workspace without asking. All else still asks.")
	starter, err := w.user.Confirm(ctx, "Use the starter list?", true)
	if err != nil {
		return err
	}
	// The config marks the questions as answered.
	fault := create(settings, []byte("{\n  \"version\": 1\n}\n"))
	if starter {
		fault = errors.Join(fault, allowlist.Add(own, gate.Starter(), nil))
	}
	if fault != nil {
		w.user.Warn("Your answer could not be saved: " + fault.Error())
	}
	return w.offerImport(ctx)
}

// offerImport copies an OpenAgent set-up to the user's home, for use in every workspace.
func (w *Workspace) offerImport(ctx context.Context) error {
	item, present, _ := w.allowlistItem()
	file, err := allowlist.Parse(item.Path, []byte(item.Content))
	if !present || err != nil {
		return nil // Rules reports a broken file
	}
	w.user.Warn(item.Path + " looks like an OpenAgent set-up. It " + item.Effect + ":")
	listing := ""
	for _, rule := range file.Allow {
		listing += fmt.Sprintln(rule)
	}
	w.user.Quote(listing)
	if yes, err := w.user.Confirm(ctx, "Import it, with its templates and shortcuts, for all your workspaces?", false); !yes {
		return err
	}
	fault := errors.Join(allowlist.Add(w.Home.Path(allowlist.FileName), file.Allow, file.Deny), w.trust.Grant(item))
	for _, name := range []string{TemplatesFile, ShortcutsFile} {
		if text, err := userfile.ReadText(filepath.Join(w.Dir, name)); err == nil {
			fault = errors.Join(fault, create(w.Home.Path(name), text))
		}
	}
	if fault != nil {
		w.user.Warn("The import is not complete: " + fault.Error())
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// create writes a file that must not replace one of the user's.
func create(path string, text []byte) error {
	return userfile.Update(path, func(old []byte) ([]byte, error) {
		if len(old) > 0 {
			return nil, fmt.Errorf("%s exists already, and was left as it is", path)
		}
		return text, nil
	})
}
