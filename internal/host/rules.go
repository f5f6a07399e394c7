package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sayso/internal/allowlist"
	"sayso/internal/userfile"
	"sayso/loop/gate"
)

// Permissions is what the user has said on the command line about what may run.
type Permissions struct {
	Mode gate.Mode
	// Allowlist is the absolute path of a further rule file. Naming it is trusting it.
	Allowlist  string
	Allow      []gate.Rule
	AddDirs    []string
	AllowWrite bool
	NoGitGuard bool
}

// Rules returns the user's rules, the workspace's, the named file's and the flags'.
func (w *Workspace) Rules(ctx context.Context, p Permissions) (files []allowlist.File, err error) {
	p.Mode = cmp.Or(p.Mode, gate.Mode(w.Config.File.Mode))
	for _, path := range []string{w.Home.Path(allowlist.FileName), p.Allowlist} {
		text, err := userfile.ReadText(path)
		if path == "" || path != p.Allowlist && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot read the allowlist: %w", err)
		}
		file, err := allowlist.Parse(path, text)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	local, err := w.localRules(ctx, p)
	files = append(files, local, allowlist.File{Path: "--allow", Allow: p.Allow})
	for _, file := range files {
		for _, warning := range file.Warnings {
			w.user.Warn(warning)
		}
	}
	return files, err
}

// localRules keeps an untrusted file's deny rules, since they can only narrow.
func (w *Workspace) localRules(ctx context.Context, p Permissions) (file allowlist.File, err error) {
	item, present, err := w.allowlistItem()
	if item.Path == p.Allowlist || !present && err == nil {
		return file, nil
	}
	if present {
		file, err = allowlist.Parse(item.Path, []byte(item.Content))
	}
	if err != nil {
		if w.trust.Trusts(item) {
			return file, err
		}
		return allowlist.File{Deny: file.Deny, Warnings: []string{"The workspace's allowlist is ignored: " + err.Error()}}, nil
	}
	if consulted := p.Mode == "" || p.Mode == gate.Allowlist || p.Mode == gate.Sandbox; !consulted || len(file.Allow) == 0 {
		file.Allow = nil
		return file, nil
	}
	trusted, err := w.admit(ctx, item)
	if !trusted {
		file.Allow, file.Warnings = nil, []string{item.Path + " is not trusted, so it allows nothing. To use it, read it and run: sayso trust"}
	}
	return file, err
}

// Gate loads the rules once and returns a gate for them.
func (w *Workspace) Gate(ctx context.Context, p Permissions, readDirs ...string) (*gate.Gate, error) {
	files, err := w.Rules(ctx, p)
	if err != nil {
		return nil, err
	}
	mode := cmp.Or(p.Mode, gate.Mode(w.Config.File.Mode))
	if err := mode.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", w.Config.Path, err)
	}
	config := gate.Config{
		Mode: mode, AllowWrite: p.AllowWrite, Workspace: w.Dir, AddDirs: p.AddDirs, ReadDirs: readDirs, Home: string(w.Home), OwnFiles: []string{w.Config.Path}, Protected: w.protectedBranches(p),
		Save: func(rules ...gate.Rule) error { return allowlist.Add(w.Home.Path(allowlist.FileName), rules, nil) },
	}
	for _, file := range files {
		config.Allow, config.Deny = append(config.Allow, file.Allow...), append(config.Deny, file.Deny...)
		if filepath.IsAbs(file.Path) {
			config.OwnFiles = append(config.OwnFiles, file.Path)
		}
	}
	if home, _ := filepath.EvalSymlinks(os.Getenv("HOME")); w.Dir == "/" || w.Dir == home {
		w.user.Warn("The workspace is " + w.Dir + ", so all below it may be read. Dot folders in your home still ask.")
	}
	return gate.New(config)
}

func (w *Workspace) protectedBranches(p Permissions) []string {
	if p.NoGitGuard {
		return nil
	} else if branches := w.Config.File.ProtectedBranches; branches != nil {
		return branches
	}
	return []string{"main", "master"}
}
