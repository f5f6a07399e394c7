package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// keptSuffix ends the name of an unsaved file that had to make way.
const keptSuffix = ".sayso-kept"

// restorer carries out moves. Everything is built under a draft name and renamed
// into place, so no path is ever half written and no hard link is written through.
type restorer struct {
	root     int
	objects  *objects
	scaffold *scaffold
}

func (r restorer) restore(moves []move) error {
	if err := r.scaffold.putUp(r.root); err != nil {
		return err
	}
	for _, m := range slices.Backward(moves) {
		if m.from.exists() && (!m.to.exists() || m.from.isFolder() != m.to.isFolder() || m.displaces()) {
			if err := inParent(r.root, m.path, m.clear); err != nil {
				return err
			}
		}
	}
	for _, m := range moves {
		if m.to.exists() {
			if err := inParent(r.root, m.path, func(dir int, name string) error { return r.put(dir, name, m) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m move) clear(dir int, name string) error {
	switch {
	case m.from.isFolder():
		return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	case m.displaces():
		kept := fmt.Sprintf("%.50s", name) // at most 200 bytes, which leaves room for the rest
		if statAt(dir, kept+keptSuffix, new(unix.Stat_t)) == nil {
			kept += "." + rand.Text()
		}
		return unix.Renameat(dir, name, dir, kept+keptSuffix)
	}
	return unix.Unlinkat(dir, name, 0)
}

func (r restorer) put(dir int, name string, m move) (err error) {
	draft := r.scaffold.Draft
	switch {
	case m.from.isFolder() && m.to.isFolder():
		return chmodAt(dir, name, m.to.permissions()|ownerAccess)
	case m.to.isFolder():
		err = draftFolder(dir, draft, m.to)
	case m.to.is(unix.S_IFLNK):
		err = r.draftLink(dir, draft, m.to)
	default:
		err = r.draftFile(dir, draft, m.to)
	}
	if err != nil {
		return err
	}
	return unix.Renameat(dir, draft, dir, name)
}

func draftFolder(dir int, draft string, want state) error {
	if err := unix.Mkdirat(dir, draft, ownerAccess); err != nil {
		return err
	}
	_ = unix.Fchownat(dir, draft, int(want.UID), int(want.GID), unix.AT_SYMLINK_NOFOLLOW) // only root may give things away
	return chmodAt(dir, draft, want.permissions()|ownerAccess)
}

func (r restorer) draftLink(dir int, draft string, want state) error {
	target, err := r.objects.get(want.Content)
	if err != nil {
		return err
	}
	if err := unix.Symlinkat(string(target), dir, draft); err != nil {
		return err
	}
	_ = unix.Fchownat(dir, draft, int(want.UID), int(want.GID), unix.AT_SYMLINK_NOFOLLOW)
	_ = unix.Fchmodat(dir, draft, want.permissions(), unix.AT_SYMLINK_NOFOLLOW) // links have a mode on macOS only
	return nil
}

func (r restorer) draftFile(dir int, draft string, want state) error {
	fd, err := openAt(dir, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), draft)
	if err = r.objects.copyTo(file, want.Content); err == nil {
		mode := want.permissions()
		// With another owner, these bits would lend rights that the file never had.
		if file.Chown(int(want.UID), int(want.GID)) != nil {
			mode &^= unix.S_ISUID | unix.S_ISGID
		}
		err = unix.Fchmod(fd, mode)
	}
	return errors.Join(err, file.Close())
}

// chmodAt changes the mode of a folder that may be unreadable, and never of a link's target.
func chmodAt(dir int, name string, mode uint32) error {
	err := unix.Fchmodat(dir, name, mode, unix.AT_SYMLINK_NOFOLLOW)
	if err == nil {
		return nil
	}
	// Linux knows that flag only since 6.6.
	var stat unix.Stat_t
	if statAt(dir, name, &stat) != nil || !stateOf(&stat).isFolder() {
		return err
	}
	return unix.Fchmodat(dir, name, mode, 0)
}
