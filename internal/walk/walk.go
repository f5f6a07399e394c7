// Package walk visits the files that belong to a project, leaving out what git
// would ignore and what a package manager fetched. It does not run git, and knows
// nothing of what the files are wanted for.
package walk

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Names such as build and target are absent: they often hold source, and where
// they do not, a .gitignore says so.
var dependencyFolders = [...]string{
	"node_modules", "bower_components", "jspm_packages", ".pnpm-store",
	"vendor", "Pods", ".gradle", ".terraform", ".stack-work", ".dart_tool",
	".venv", "venv", "site-packages", "__pycache__", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache",
}

// IsDependencyFolder reports whether a folder's name says that tools filled it.
func IsDependencyFolder(name string) bool { return slices.Contains(dependencyFolders[:], name) }

// Entry is a file, folder or link.
type Entry struct {
	// Path leads from the root to the entry.
	Path string
	fs.DirEntry
}

// Files yields what lies below dir, a folder of root: sorted by name, each folder
// before its contents, and following no links. It leaves out .git, dependency
// folders, folders for whose path skip is true (skip may be nil), and what the
// .gitignore files and .git/info/exclude name. Those are read from the top of the
// repository down, even if that is above root. If dir itself is ignored, it is
// entered all the same, and only the rules inside it count.
//
// A folder that cannot be read seems empty. The walk ends early when ctx does.
func Files(ctx context.Context, root *os.Root, dir string, skip func(rel string) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		dir := path.Clean(dir)
		top := location(root)
		w := walker{ctx: ctx, top: top, skip: skip, yield: yield}
		w.enter(root, dir, dir, inheritedRules(top, path.Join(top, dir)))
	}
}

type walker struct {
	ctx   context.Context
	top   string // the root's absolute path
	skip  func(string) bool
	yield func(Entry) bool
}

// enter walks the folder called name in parent, and reports whether to go on.
func (w walker) enter(parent *os.Root, name, dir string, outer *ruleSet) bool {
	// With the dot, a FIFO in the folder's place is refused and not waited on.
	folder, err := parent.OpenRoot(name + "/.")
	if err != nil {
		return true
	}
	defer folder.Close()
	entries := sortedEntries(folder)
	absolute := path.Join(w.top, dir)
	rules := outer
	if _, found := find(entries, ".git"); found {
		rules = repositoryRules(absolute)
	}
	if entry, found := find(entries, ".gitignore"); found && entry.Type().IsRegular() {
		rules = rules.with(absolute, readSmall(folder.OpenFile, ".gitignore"))
	}
	for _, entry := range entries {
		if w.ctx.Err() != nil {
			return false
		}
		name, isDir := entry.Name(), entry.IsDir()
		rel := path.Join(dir, name)
		if name == ".git" || rules.ignores(path.Join(absolute, name), isDir) ||
			isDir && (IsDependencyFolder(name) || w.skip != nil && w.skip(rel)) {
			continue
		}
		if !w.yield(Entry{rel, entry}) || isDir && !w.enter(folder, name, rel, rules) {
			return false
		}
	}
	return true
}

func sortedEntries(folder *os.Root) []fs.DirEntry {
	file, err := folder.OpenFile(".", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1) // what came before an error is still worth having
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

func find(entries []fs.DirEntry, name string) (fs.DirEntry, bool) {
	at, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	if !found {
		return nil, false
	}
	return entries[at], true
}
