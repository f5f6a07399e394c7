package knowledge

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"
)

func committed(t *testing.T, files map[string]string) (dir string, git func(...string)) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir = lay(t, t.TempDir(), files)
	git = func(args ...string) {
		t.Helper()
		if out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init", "-b", "trunk")
	git("add", ".")
	git("commit", "-m", "First words")
	return dir, git
}

func TestThePackShowsTheProjectAndNothingPrivate(t *testing.T) {
	outside := lay(t, t.TempDir(), map[string]string{"far.txt": "PRIVATE"})
	dir, _ := committed(t, map[string]string{
		"README.md": "Widgets", "README.fr.md": "Bidules", "go.mod": "module widgets", "src/a/b.go": "", ".gitignore": "Makefile\nout/\n",
		"Makefile": "PRIVATE", "out/built.o": "", "package.json": "-> " + outside + "/far.txt", "away": "-> " + outside, "Dockerfile": "-> .env",
	})
	lay(t, dir, map[string]string{".env": "PRIVATE", "src/tls.pem": "PRIVATE", "src/a/b.go": "package a"})
	pack := Pack(t.Context(), dir, 8000)
	for _, want := range []string{"src/: a/\nsrc/a/: b.go\n", "branch: trunk\n M src/a/b.go\n", "First words\n", "## README.md\nWidgets\n", "module widgets"} {
		if !strings.Contains(pack, want) {
			t.Errorf("no %q in:\n%s", want, pack)
		}
	}
	for _, unwanted := range []string{"PRIVATE", ".env", "tls.pem", "Makefile", "built.o", "far.txt", "Bidules"} {
		if strings.Contains(pack, unwanted) {
			t.Errorf("%q in:\n%s", unwanted, pack)
		}
	}
}

func TestThePackRunsNoProgramOfTheRepository(t *testing.T) {
	dir, git := committed(t, map[string]string{"a.txt": "one", ".gitattributes": "*.txt filter=mark"})
	marker := t.TempDir() + "/ran"
	git("config", "core.fsmonitor", "touch "+marker)
	git("config", "filter.mark.clean", "touch "+marker)
	git("config", "filter.mark.required", "true")
	lay(t, dir, map[string]string{"a.txt": "two"})
	pack := Pack(t.Context(), dir, 8000)
	if _, err := os.Stat(marker); err == nil || !strings.Contains(pack, " M a.txt") {
		t.Errorf("marker: %v; pack:\n%s", err, pack)
	}
}

func TestThePackKeepsToItsLimit(t *testing.T) {
	dir := lay(t, t.TempDir(), map[string]string{"README": strings.Repeat("é", 99_999), "Makefile": strings.Repeat("all:\n", 999), "go.mod": "module a"})
	t.Setenv("PATH", "") // and needs no git
	for limit := -1; limit < 10_000; limit += 97 {
		pack := Pack(t.Context(), dir, limit)
		if len(pack) > max(0, limit) || !utf8.ValidString(pack) || limit > 1000 && (!strings.Contains(pack, "é\n"+packCut) || !strings.Contains(pack, "module a")) {
			t.Fatalf("limit %d gave %d bytes:\n%s", limit, len(pack), pack)
		}
	}
}
