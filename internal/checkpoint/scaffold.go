package checkpoint

import (
	"crypto/rand"
	"errors"
	"maps"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

const ownerAccess = 0o700

// scaffold is what an undo or redo puts in the workspace for the time that it
// runs. It is written down first, so that another process can take it down.
type scaffold struct {
	// Draft is the name under which things are built, in any of the folders.
	Draft   string
	Folders []workFolder // each before those that it holds
}

// workFolder is a folder that is open to its owner while the work lasts.
type workFolder struct {
	Path []byte // not a string, which JSON would force into UTF-8
	// Modes are those that it may have to be given back: the one it should end with, then the one it had.
	Modes []uint32
}

func newScaffold(root int, moves []move) *scaffold {
	modes := map[string][]uint32{}
	for _, m := range moves {
		if parent := path.Dir(m.path); modes[parent] == nil {
			modes[parent] = []uint32{}
		}
		if m.to.isFolder() {
			modes[m.path] = []uint32{m.to.permissions()}
		}
	}
	s := &scaffold{Draft: ".sayso-draft-" + rand.Text()}
	for _, rel := range slices.SortedFunc(maps.Keys(modes), comparePaths) {
		if mode, found := folderMode(root, rel); found {
			modes[rel] = append(modes[rel], mode)
		}
		s.Folders = append(s.Folders, workFolder{[]byte(rel), modes[rel]})
	}
	return s
}

func folderMode(root int, rel string) (mode uint32, found bool) {
	var stat unix.Stat_t
	err := inParent(root, rel, func(dir int, name string) error { return statAt(dir, name, &stat) })
	return stateOf(&stat).permissions(), err == nil && stateOf(&stat).isFolder()
}

func setFolderMode(root int, rel string, mode uint32) error {
	return inParent(root, rel, func(dir int, name string) error { return chmodAt(dir, name, mode) })
}

// putUp opens the read-only folders.
func (s *scaffold) putUp(root int) error {
	for _, folder := range s.Folders {
		if mode, found := folderMode(root, string(folder.Path)); found && mode&ownerAccess != ownerAccess {
			if err := setFolderMode(root, string(folder.Path), mode|ownerAccess); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeDown removes drafts and closes the folders that are still as the work left them.
func (s *scaffold) takeDown(root int) (err error) {
	for _, folder := range slices.Backward(s.Folders) {
		rel := string(folder.Path)
		now, found := folderMode(root, rel)
		if !found {
			continue
		}
		_ = inParent(root, path.Join(rel, s.Draft), func(dir int, name string) error { // mostly there is none
			return errors.Join(unix.Unlinkat(dir, name, 0), unix.Unlinkat(dir, name, unix.AT_REMOVEDIR))
		})
		if at := slices.IndexFunc(folder.Modes, func(mode uint32) bool { return mode|ownerAccess == now }); at >= 0 && folder.Modes[at] != now {
			err = errors.Join(err, setFolderMode(root, rel, folder.Modes[at]))
		}
	}
	return err
}
