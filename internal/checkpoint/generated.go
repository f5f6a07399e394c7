package checkpoint

import (
	"context"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"sayso/internal/walk"
)

// ambiguousFolders hold source in some projects and generated files in others.
var ambiguousFolders = [...]string{
	"build", "_build", ".build", "dist", "target", "out", "obj", "coverage", "vendor", "deps", "venv", "env", ".env",
	".cache", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".angular", ".zig-cache", "zig-out",
	"DerivedData", "dist-newstyle", "cmake-build-debug", "cmake-build-release",
}

// generatedMarks are files that tools put at the top of a folder that they fill.
var generatedMarks = [...]string{
	"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "meson-private", ".rustc_info.json",
	"modules.txt", "autoload.php", "project.assets.json",
}

// isGenerated reports whether the open folder dir, at rel in the workspace, is left out.
func isGenerated(workspace string, dir int, rel string) bool {
	name := path.Base(rel)
	if !slices.Contains(ambiguousFolders[:], name) {
		return walk.IsDependencyFolder(name)
	}
	marked := slices.ContainsFunc(generatedMarks[:], func(mark string) bool { return statAt(dir, mark, new(unix.Stat_t)) == nil })
	// The walk passes over vendor and venv whether or not git ignores them.
	return marked || !walk.IsDependencyFolder(name) && isIgnored(workspace, rel)
}

// isIgnored reports whether a walk of a folder's parent passes over the folder.
func isIgnored(workspace, rel string) bool {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return false
	}
	defer root.Close()
	offered := false
	skip := func(folder string) bool {
		offered = offered || folder == rel
		return true
	}
	for range walk.Files(context.Background(), root, path.Dir(rel), skip) {
		if offered {
			break
		}
	}
	return !offered
}
