package tools

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// replace gives the file its new text in one step, provided that it is still as
// the diff showed it. On failure it leaves nothing behind. It does not use
// renameio, which works by path and so cannot be held inside a root.
func (t fileTarget) replace(shown fileVersion, text string) (err error) {
	root, err := t.open()
	if err != nil {
		return err
	}
	defer root.Close()
	dir := path.Dir(t.rel)
	temporary := path.Join(dir, ".sayso-"+rand.Text()+".tmp")
	made := append([]string{temporary}, missingFolders(root, dir)...)
	defer func() {
		if err = t.explain(err); err != nil {
			for _, name := range made {
				_ = root.Remove(name) // a folder that another has filled meanwhile stays
			}
		}
	}()
	if err := root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if shown.info != nil {
		mode = 0o600 // until it has the old file's owner and mode
	}
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	// The slow part is over, which leaves others the least time between check and rename.
	current, err := t.load(root)
	switch {
	case err != nil:
		return err
	case current.text != shown.text || (current.info == nil) != (shown.info == nil):
		return errors.New("changed since the diff was made, so nothing was written; read it and try again")
	case current.info != nil:
		if err := copyOwnerAndMode(file, current.info); err != nil {
			return err
		}
	}
	return root.Rename(temporary, t.rel)
}

// missingFolders lists dir and the folders above it that do not exist, the deepest first.
func missingFolders(root *os.Root, dir string) (missing []string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, err := root.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func copyOwnerAndMode(file *os.File, from fs.FileInfo) error {
	mode := from.Mode()
	// Only root may give a file away, but anyone may keep a group of their own.
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
		mode &^= fs.ModeSetuid | fs.ModeSetgid // they would lend out another's rights
	}
	return file.Chmod(mode)
}
