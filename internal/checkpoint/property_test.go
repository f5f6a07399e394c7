package checkpoint

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// scramble does random file operations, many of which fail. The root keeps them in the workspace.
func scramble(root *os.Root, random *rand.Rand) {
	name := func() string {
		names := []string{"a", "b", "a b", "-", "build"}
		path := names[random.IntN(len(names))]
		for random.IntN(5) < 2 {
			path += "/" + names[random.IntN(2)]
		}
		return path
	}
	modes := []fs.FileMode{0o755, 0o700, 0o555, 0o777, 0o755 | fs.ModeSetuid, 0o770 | fs.ModeSticky}
	for range 1 + random.IntN(12) {
		switch random.IntN(9) {
		case 0, 1:
			_ = root.WriteFile(name(), []byte("xyz")[random.IntN(3):][:random.IntN(2)], 0o644)
		case 2, 3:
			_ = root.MkdirAll(name(), 0o755)
		case 4:
			_ = root.RemoveAll(name())
		case 5:
			_ = root.Rename(name(), name())
		case 6:
			_ = root.Symlink(name(), name())
		case 7:
			_ = root.Link(name(), name())
		case 8:
			_ = root.Chmod(name(), modes[random.IntN(len(modes))])
		}
	}
}

func TestAnyOperationsAreUndoneAndRedone(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random := newFixture(t, ""), rand.New(rand.NewPCG(seed, 1))
			root, err := os.OpenRoot(f.work)
			f.check(err)
			defer root.Close()
			scramble(root, random)
			pictures := []map[string]string{f.picture()}
			for len(pictures) < 6 {
				if step := f.around(Label{}, func() { scramble(root, random) }); len(step.Changes) > 0 {
					pictures = append(pictures, f.picture())
				}
				f.looksLike(pictures[len(pictures)-1])
			}
			f.Store = f.another()
			for _, earlier := range slices.Backward(pictures[:5]) {
				f.undo()
				f.looksLike(earlier)
			}
			for _, later := range pictures[1:] {
				f.redo()
				f.looksLike(later)
			}
			f.apply(f.PlanUndo(true))
			f.looksLike(pictures[0])
			f.redo()
			f.looksLike(pictures[5])
		})
	}
}
