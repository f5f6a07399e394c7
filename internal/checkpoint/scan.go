package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// errUnreadable says that one folder cannot be listed. The scan goes on without it.
var errUnreadable = errors.New("cannot be listed")

// scan is one pass over the workspace.
type scan struct {
	ctx context.Context
	*Store
	reader
	meter *meter
	// keepCoverage leaves each folder covered or left out as it was. A step that
	// edits .gitignore would else seem to add or delete all that the folder holds.
	keepCoverage bool
	countOnly    bool
	excluded     []unix.Stat_t
	used         int64
	dirents      [8 << 10]byte
}

// run returns a snapshot, reading only the files that differ from base. If ctx
// ends, what it returns has holes and serves only as the base of another scan.
func (s *scan) run(base *tree) (*tree, error) {
	if s.workspace == "/" {
		return nil, fmt.Errorf("%w; start in a project's folder", ErrTooLarge)
	}
	for _, folder := range s.exclude {
		if stat := new(unix.Stat_t); unix.Stat(folder, stat) == nil {
			s.excluded = append(s.excluded, *stat)
		}
	}
	s.used = base.savedBytes()
	s.seen.Store(0)
	top, err := s.entry(unix.AT_FDCWD, s.workspace, "", base.find("."))
	if err != nil {
		return nil, err
	}
	if !top.hasListing() {
		return nil, fmt.Errorf("the workspace %s is missing, unreadable or sayso's own folder", s.workspace)
	}
	top.name = "."
	return s.treeOf([]entry{top}, base)
}

// treeOf stores a listing, unless it is the old one.
func (s *scan) treeOf(entries []entry, old *tree) (*tree, error) {
	switch {
	case s.countOnly:
		return &tree{}, nil
	case old != nil && slices.Equal(entries, old.entries):
		return old, nil
	}
	return s.objects.putTree(slices.Clone(entries))
}

// entry looks at one name in dir, whose path is parent, or "" above the workspace.
func (s *scan) entry(dir int, name, parent string, old entry) (entry, error) {
	if s.seen.Add(1) > s.limits.entries {
		return old, fmt.Errorf("%w (over %d); start in a smaller folder", ErrTooLarge, s.limits.entries)
	}
	var stat unix.Stat_t
	if err := statAt(dir, name, &stat); errors.Is(err, unix.ENOENT) {
		return entry{}, nil
	} else if err != nil {
		return old, fmt.Errorf("%s %w: %w", name, errUnreadable, err)
	}
	now := entry{name: name, state: stateOf(&stat)}
	switch {
	case strings.EqualFold(name, ".git") || now.isFolder() && s.isExcluded(&stat):
		now.state = state{Mode: now.Mode & unix.S_IFMT, Coverage: hidden}
		return now, nil
	case now.isFolder() && parent == "":
		return s.folder(dir, ".", now, old)
	case now.isFolder():
		return s.folder(dir, path.Join(parent, name), now, old)
	case s.countOnly || old.Settled && old.Stamp == now.Stamp && old.Mode == now.Mode:
		return old, nil
	}
	return s.file(dir, now, old)
}

func (s *scan) isExcluded(folder *unix.Stat_t) bool {
	return slices.ContainsFunc(s.excluded, func(e unix.Stat_t) bool { return e.Ino == folder.Ino && e.Dev == folder.Dev })
}

func (s *scan) file(dir int, now, old entry) (_ entry, err error) {
	s.meter.tick()
	var held int64
	if old.hasContent() {
		held = old.Stamp.Size
	}
	s.used -= held
	// The last quarter is kept for small files, so that data does not crowd out source.
	room := s.limits.snapshotBytes - s.used
	room = max(held, min(room, s.limits.fileBytes/32), room-s.limits.snapshotBytes/4)
	if now.state, err = s.capture(dir, now.name, now.state, min(room, s.limits.fileBytes)); err != nil {
		return old, err
	}
	// A chmod that makes a file unreadable leaves its content as it was saved.
	before := old.Stamp
	before.Changed = now.Stamp.Changed
	if now.Coverage == unsaved && now.Mode&unix.S_IRUSR == 0 && old.hasContent() && before == now.Stamp {
		now.Content, now.Coverage = old.Content, saved
	}
	if now.hasContent() {
		s.used += now.Stamp.Size
	}
	return now, nil
}

func (s *scan) folder(parent int, rel string, now, old entry) (entry, error) {
	s.meter.tick()
	dir, err := openAt(parent, now.name, folderFlags)
	switch {
	case errors.Is(err, unix.ENOENT):
		return entry{}, nil
	case isOurFault(err):
		return old, os.NewSyscallError("open "+rel, err)
	case err != nil:
		now.Coverage = unsaved
		return now, nil
	}
	defer unix.Close(dir)
	decided := s.keepCoverage && old.isFolder()
	if decided && old.Coverage == leftOut || !decided && isGenerated(s.workspace, dir, rel) {
		now.Coverage = leftOut
		return now, nil
	}
	switch now.below, err = s.list(dir, rel, old.below); {
	case errors.Is(err, errUnreadable) && !isOurFault(err):
		now.Coverage = unsaved
	case err != nil:
		return old, err
	default:
		now.Content = now.below.id
	}
	return now, nil
}

// list reads the names each time: not every file system moves a folder's times when they change.
func (s *scan) list(dir int, rel string, old *tree) (*tree, error) {
	known := old.list()
	names, err := sortedNames(dir, s.dirents[:], len(known))
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", rel, errUnreadable, err)
	}
	// While nothing differs, entries is a prefix of the old ones and costs no memory.
	entries, shared := known[:0:0], true
	for _, name := range names {
		for len(known) > 0 && known[0].name < name {
			known = known[1:]
		}
		var e entry
		if len(known) > 0 && known[0].name == name {
			e = known[0]
		}
		if s.ctx.Err() == nil {
			if e, err = s.entry(dir, name, rel, e); err != nil {
				return nil, err
			}
		}
		switch n := len(entries); {
		case !e.exists():
		case shared && n < len(old.list()) && e == old.entries[n]:
			entries = old.entries[: n+1 : n+1]
		default:
			entries, shared = append(entries, e), false
		}
	}
	return s.treeOf(entries, old)
}
