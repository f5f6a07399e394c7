package checkpoint

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// coverage says whether an entry's content is in the store, or why not.
type coverage uint8

const (
	saved   coverage = iota
	unsaved          // too large, unreadable, never at rest, or a special file
	leftOut          // a dependency or build folder
	hidden           // a .git or an excluded folder
)

// stamp is the metadata that moves when a file's content does.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// state is what stands at a path. The zero state is that of a missing path.
type state struct {
	Content  digest // of the bytes, the link's target or the folder's listing
	Stamp    stamp  // zero for folders
	UID, GID uint32
	Mode     uint16 // as stat gives it
	Coverage coverage
	Settled  bool // the stamp was old enough, when read, that any later write must move it
}

func stateOf(stat *unix.Stat_t) state {
	s := state{Mode: uint16(stat.Mode), UID: stat.Uid, GID: stat.Gid}
	if s.is(unix.S_IFREG) || s.is(unix.S_IFLNK) {
		s.Stamp = stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}
	}
	return s
}

func (s state) exists() bool        { return s.Mode != 0 }
func (s state) is(kind uint16) bool { return s.Mode&unix.S_IFMT == kind }
func (s state) isFolder() bool      { return s.is(unix.S_IFDIR) }
func (s state) permissions() uint32 { return uint32(s.Mode &^ unix.S_IFMT) }
func (s state) hasContent() bool    { return s.exists() && !s.isFolder() && s.Coverage == saved }
func (s state) hasListing() bool    { return s.isFolder() && s.Coverage == saved }

// same compares what undo restores: type, mode and content, but not what a folder holds.
func (s state) same(other state) bool {
	switch {
	case s.Mode != other.Mode:
		return false
	case s.hasContent() && other.hasContent():
		return s.Content == other.Content
	}
	return s.Stamp == other.Stamp
}

func (s state) fileMode() fs.FileMode {
	mode := fs.FileMode(s.Mode).Perm()
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if s.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= special
		}
	}
	switch {
	case s.isFolder():
		mode |= fs.ModeDir
	case s.is(unix.S_IFLNK):
		mode |= fs.ModeSymlink
	case s.exists() && !s.is(unix.S_IFREG):
		mode |= fs.ModeIrregular
	}
	return mode
}

type entry struct {
	name string
	state
	below *tree // a folder's listing, if it is in memory
}

// tree is a folder's listing, sorted by name. It never changes, so snapshots share
// the trees of unchanged folders. A snapshot is a tree with one entry, ".".
type tree struct {
	id      digest
	entries []entry
}

func (t *tree) list() []entry {
	if t == nil {
		return nil
	}
	return t.entries
}

// find returns the zero entry if there is none of that name.
func (t *tree) find(name string) entry {
	at, found := slices.BinarySearchFunc(t.list(), name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return entry{}
	}
	return t.entries[at]
}

func (t *tree) savedBytes() (total int64) {
	for i := range t.list() {
		if e := &t.entries[i]; e.Coverage == saved {
			total += e.Stamp.Size + e.below.savedBytes()
		}
	}
	return total
}

func (t *tree) addGaps(dir string, gaps *Gaps) {
	for i := range t.list() {
		switch e := &t.entries[i]; {
		case e.Coverage == leftOut:
			gaps.Folders = append(gaps.Folders, path.Join(dir, e.name))
		case e.Coverage == unsaved && (e.isFolder() || e.is(unix.S_IFREG)):
			gaps.Files = append(gaps.Files, path.Join(dir, e.name))
		case e.below != nil:
			e.below.addGaps(path.Join(dir, e.name), gaps)
		}
	}
}

func (t *tree) gaps() (gaps Gaps) {
	t.addGaps("", &gaps)
	return gaps
}

// putTree stores each entry as its name, a zero byte and its state.
func (o *objects) putTree(entries []entry) (*tree, error) {
	var listing []byte
	var err error
	for i := range entries {
		listing = append(append(listing, entries[i].name...), 0)
		if listing, err = binary.Append(listing, binary.LittleEndian, &entries[i].state); err != nil {
			return nil, err
		}
	}
	id, err := o.put(listing)
	return &tree{id, entries}, err
}

// getTree reads one listing, without those below it.
func (o *objects) getTree(id digest) (*tree, error) {
	listing, err := o.get(id)
	if err != nil {
		return nil, err
	}
	t := &tree{id: id}
	for len(listing) > 0 {
		name, rest, _ := bytes.Cut(listing, []byte{0})
		e := entry{name: string(name)}
		n, err := binary.Decode(rest, binary.LittleEndian, &e.state)
		if err != nil {
			return nil, errDamaged
		}
		t.entries, listing = append(t.entries, e), rest[n:]
	}
	t.entries = slices.Clone(t.entries) // drops the spare capacity
	return t, nil
}

// getWholeTree reads a listing and all below it, taking from known what is the same.
func (o *objects) getWholeTree(id digest, known *tree) (*tree, error) {
	if known != nil && known.id == id {
		return known, nil
	}
	t, err := o.getTree(id)
	for i := range t.list() {
		if e := &t.entries[i]; e.hasListing() {
			if e.below, err = o.getWholeTree(e.Content, known.find(e.name).below); err != nil {
				return nil, err
			}
		}
	}
	return t, err
}

// listing returns what a folder holds, and nothing for any other entry.
func (o *objects) listing(e entry) (*tree, error) {
	if e.below != nil || !e.hasListing() {
		return e.below, nil
	}
	return o.getTree(e.Content)
}
