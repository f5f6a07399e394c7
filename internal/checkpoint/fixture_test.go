package checkpoint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// fixture is a workspace with a store beside it.
type fixture struct {
	testing.TB
	*Store
	base, work string
}

func newFixture(t testing.TB, setup string) *fixture {
	f := &fixture{TB: t, base: t.TempDir()}
	f.work = filepath.Join(f.base, "work")
	f.check(os.Mkdir(f.work, 0o755))
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", f.base).Run() })
	f.Store = f.another()
	f.sh(setup)
	return f
}

// another opens the store as a second process would.
func (f *fixture) another() *Store {
	s := Open(filepath.Join(f.base, "store"), f.work)
	f.Cleanup(s.Close)
	return s
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func (f *fixture) fails(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got %v, want %v", err, want)
	}
}

func (f *fixture) contains(text, part string) {
	f.Helper()
	if !strings.Contains(text, part) {
		f.Fatalf("%q lacks %q", text, part)
	}
}

func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = f.work, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.base, "LC_ALL=C"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

func (f *fixture) step(script string) string { return f.stepOf("task", script) }

func (f *fixture) stepOf(task, script string) string {
	f.Helper()
	return summary(f.around(Label{"session", task, script}, func() { f.sh(script) }).Changes)
}

func (f *fixture) around(label Label, work func()) Step {
	f.Helper()
	pending, err := f.Begin(f.Context(), label, nil)
	f.check(err)
	work()
	step, err := pending.End()
	f.check(err)
	return step
}

func summary(changes []Change) string {
	var parts []string
	for _, c := range changes {
		part := fmt.Sprint(c.Kind, " ", c.Path)
		if c.Lost {
			part += " (lost)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func (f *fixture) planned(plan *Plan, err error) *Plan {
	f.Helper()
	f.check(err)
	return plan
}

func (f *fixture) apply(plan *Plan, err error) *Plan {
	f.Helper()
	f.check(f.planned(plan, err).Apply())
	return plan
}

func (f *fixture) undo() *Plan { f.Helper(); return f.apply(f.PlanUndo(false)) }
func (f *fixture) redo() *Plan { f.Helper(); return f.apply(f.PlanRedo()) }

// picture describes every path in the workspace, by means that the store does not use.
func (f *fixture) picture() map[string]string {
	f.Helper()
	picture := map[string]string{}
	f.check(filepath.Walk(f.work, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target, _ := os.Readlink(name)
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(name)
		}
		picture[strings.TrimPrefix(name, f.work)] = fmt.Sprintf("%v %q %.6x", info.Mode(), target, sha256.Sum256(content))
		return err
	}))
	return picture
}

func (f *fixture) looksLike(want map[string]string) {
	f.Helper()
	got := f.picture()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for name := range all {
		if got[name] != want[name] {
			f.Fatalf("%q is %q, want %q", name, got[name], want[name])
		}
	}
}

func (f *fixture) objectOf(content string) string {
	return f.objects.path(sha256.Sum256([]byte(content)))
}

func (f *fixture) holds(content string) bool {
	_, err := os.Stat(f.objectOf(content))
	return err == nil
}
