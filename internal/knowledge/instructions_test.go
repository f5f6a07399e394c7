package knowledge

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// lay writes files into dir. A text that starts with "-> " makes a link.
func lay(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return resolved(dir)
}

func TestInstructionsRunFromTheUserToTheWorkspace(t *testing.T) {
	base := lay(t, t.TempDir(), map[string]string{
		"AGENTS.md": "ABOVE", "dotfiles/a.md": "USER", "home/AGENTS.md": "-> ../dotfiles/a.md", "plain/x": "",
		"repo/.git": "gitdir: elsewhere", "repo/CLAUDE.md": "\uFEFFROOT\r\n", "repo/AGENTS.md": "-> CLAUDE.md",
		"repo/a/AGENTS.md": " \n", "repo/a/b/AGENTS.md": "NEAR", "repo/a/b/c/AGENTS.md": "BELOW",
	})
	text, named, warnings := Instructions(base+"/repo/a/b", base+"/home")
	paths := []string{base + "/home/AGENTS.md", base + "/repo/AGENTS.md", base + "/repo/a/b/AGENTS.md"}
	want := preamble + "\n## " + paths[0] + "\nUSER\n\n## " + paths[1] + "\nROOT\n\n## " + paths[2] + "\nNEAR\n"
	if text != want || !slices.Equal(named, paths) || warnings != nil {
		t.Errorf("got %q, %q, %q", text, named, warnings)
	}
	if text, named, _ := Instructions(base+"/plain", ""); text != "" || named != nil {
		t.Errorf("outside a repository: %q, %q", text, named)
	}
}

func TestInstructionsDoNotFollowLinksOutOrToSecrets(t *testing.T) {
	for target, cause := range map[string]string{"../notes.md": "outside", "out/notes.md": "outside", ".env": "secrets", ".git/config": "secrets", "gone": "nowhere", "docs": "folder"} {
		base := lay(t, t.TempDir(), map[string]string{
			"notes.md": "PRIVATE", "repo/.env": "PRIVATE", "repo/.git/config": "PRIVATE", "repo/docs/a": "", "repo/out": "-> ..", "repo/AGENTS.md": "-> " + target,
		})
		if text, _, warnings := Instructions(base+"/repo", ""); text != "" || len(warnings) != 1 || !strings.Contains(warnings[0], cause) {
			t.Errorf("%s: %q, %q", target, text, warnings)
		}
	}
}

func TestTheNearestInstructionsKeepTheirRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		near, far := strings.Repeat("near é\n", 1+random.IntN(3900)), strings.Repeat("é", 1+random.IntN(20_000))
		base := lay(t, t.TempDir(), map[string]string{".git/HEAD": "", "AGENTS.md": far, "a/AGENTS.md": near})
		text, named, warnings := Instructions(base+"/a", "")
		isCut := !strings.Contains(text, far)
		if len(text) > maxInstructions || !utf8.ValidString(text) || !strings.HasSuffix(text, near) || len(named) != 2 ||
			isCut != strings.Contains(text, cutNotice) || isCut != (len(warnings) == 1) {
			t.Errorf("%d and %d bytes gave %d, with %q", len(far), len(near), len(text), warnings)
		}
	}
}
