package walk

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fill writes files given as "name" or "name=content".
func fill(t *testing.T, dir string, files ...string) string {
	for _, file := range files {
		name, content, _ := strings.Cut(file, "=")
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func open(t *testing.T, dir string) *os.Root {
	root, err := os.OpenRoot(dir)
	must(t, err)
	t.Cleanup(func() { root.Close() })
	return root
}

func expect(t *testing.T, top, dir, want string) {
	t.Helper()
	var got []string
	for entry := range Files(t.Context(), open(t, top), dir, func(rel string) bool { return rel == "a/skipped" }) {
		got = append(got, entry.Path)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s: got %q, want %q", dir, got, want)
	}
}

func TestWalkIsSortedAndLeavesOutWhatIsNotTheProjects(t *testing.T) {
	top := fill(t, t.TempDir(), "b", "a/z", "a/skipped/x", "a/node_modules/x", "a/vendor", ".git/HEAD")
	must(t, os.Symlink("a", filepath.Join(top, "link")))
	must(t, syscall.Mkfifo(filepath.Join(top, ".gitignore"), 0o644))
	expect(t, top, ".", ".gitignore a a/vendor a/z b link")
	expect(t, top, "a/node_modules", "a/node_modules/x")
	expect(t, top, ".gitignore", "")
	expect(t, filepath.Join(top, "a"), "..", "")
}

func TestRulesCountWithoutARepository(t *testing.T) {
	top := fill(t, t.TempDir(), ".gitignore=\ufeff*.log\r\nout/\r\n", "a/.gitignore=!keep.log", "a/keep.log", "a/x.log", "out/y.log")
	expect(t, top, ".", ".gitignore a a/.gitignore a/keep.log")
	expect(t, top, "a", "a/.gitignore a/keep.log")
	expect(t, top, "out", "out/y.log")
}

func TestRulesComeFromTheTopOfTheNearestRepository(t *testing.T) {
	top := fill(t, t.TempDir(), ".gitignore=kept", "repo/.git/info/exclude=mine", "repo/.gitignore=/sub/x", "repo/sub/x", "repo/sub/mine", "repo/sub/kept",
		"repo/.git/worktrees/w/commondir=../..\n", "second/.git=gitdir: ../repo/.git/worktrees/w\n", "second/mine", "second/kept")
	expect(t, filepath.Join(top, "repo/sub"), ".", "kept")
	expect(t, top, ".", ".gitignore repo repo/.gitignore repo/sub repo/sub/kept second second/kept")
}

func TestWalkEndsWhenToldTo(t *testing.T) {
	root := open(t, fill(t, t.TempDir(), "a/b", "c"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := 0
	for range Files(ctx, root, ".", nil) {
		if seen++; seen == 2 {
			break
		}
	}
	for range Files(ctx, root, ".", nil) {
		seen++
		cancel()
	}
	if seen != 3 {
		t.Errorf("saw %d entries", seen)
	}
}

func TestRulesAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top, home := t.TempDir(), t.TempDir()
	git := func(args ...string) string {
		command := exec.Command("git", args...)
		command.Dir, command.Env = top, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := command.Output()
		must(t, err)
		return string(output)
	}
	git("init", "-q")
	for _, dir := range []string{"", "a/", "a/b/", "b/", "b/a/"} {
		for _, name := range []string{"x", "x.log", "#x", "!x", "x ", "{x,y}", "7", "*"} {
			fill(t, top, dir+name)
		}
	}
	pieces := []string{"a", "b", "x", "x  ", `x\ `, "*", "**", "*.log", "?", "#x", `\#x`, `\!x`, "{x,y}", "[[:digit:]]", "[!a]", "[a-b]", `\*`, "[x"}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	rules := func() (text string) {
		for range random.IntN(4) {
			text += pick("", "", "!") + pick("", "", "/", "a/", "b/", "*/", "**/", "a/**/") + pick(pieces...) + pick("", "", "", "/") + pick("\n", "\r\n")
		}
		return text
	}
	root := open(t, top)
	for range 200 {
		files := []string{".gitignore=" + rules(), "a/.gitignore=" + rules(), ".git/info/exclude=" + rules()}
		fill(t, top, files...)
		want := strings.FieldsFunc(git("ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		var got []string
		for entry := range Files(t.Context(), root, ".", nil) {
			if !entry.IsDir() {
				got = append(got, entry.Path)
			}
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("with %q\ngot  %q\nwant %q", files, got, want)
		}
	}
}

func FuzzLaterNegationUndoesARule(f *testing.F) {
	f.Add("/a/**/[[:digit:]]\\ ", "a/7 ")
	f.Fuzz(func(t *testing.T, line, name string) {
		var none *ruleSet
		if !strings.ContainsAny(line, "\n\ufeff") && none.with("/", line+"\n!"+line).ignores("/"+name, true) {
			t.Errorf("%q still ignores %q", line, name)
		}
	})
}
