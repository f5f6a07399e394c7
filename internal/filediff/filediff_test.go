package filediff

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func file(content string) Version {
	return Version{Exists: true, Mode: 0o644, Content: []byte(content)}
}

func TestEveryKindOfChangeIsSaid(t *testing.T) {
	link := func(target string) Version {
		return Version{Exists: true, Mode: fs.ModeSymlink | 0o777, Content: []byte(target)}
	}
	folder := Version{Exists: true, Mode: fs.ModeDir | 0o755}
	const both = "--- f\n+++ f\n"
	for _, c := range []struct {
		before, after Version
		want          string
	}{
		{file("a\n"), file("a\n"), ""},
		{Version{}, Version{}, ""},
		{file("a\n"), file("b\n"), both + "@@ -1 +1 @@\n-a\n+b\n"},
		{Version{}, file("a\n"), "--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+a\n"},
		{Version{}, file(""), "--- /dev/null\n+++ f\n(new empty file)\n"},
		{folder, Version{}, "--- f\n+++ /dev/null\n(deleted folder)\n"},
		{file("a"), file("a\x00"), both + "(binary file, from 1 to 2 bytes)\n"},
		{file("a"), Version{Exists: true, Mode: 0o644, Omitted: true}, both + "(too large to show)\n"},
		{file(""), Version{Exists: true, Mode: fs.ModeSetuid | 0o755}, both + "(mode changed from 0644 to 4755)\n"},
		{link("a"), link("b"), both + "(was: link to \"a\"; now: link to \"b\")\n"},
		{folder, file("a\n"), both + "(was: folder; now: file)\n@@ -0,0 +1 @@\n+a\n"},
	} {
		if got := Unified("f", c.before, c.after); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestANameCannotForgeLines(t *testing.T) {
	if got := Unified("a\n+b", file(""), Version{}); !strings.HasPrefix(got, `--- "a\n+b"`) {
		t.Error(got)
	}
}

func TestEditsLeadFromBeforeToAfter(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("abc\n\n")))
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		if got, err := udiff.Apply(before, FewerEdits(before, LineEdits(before, after))); err != nil || got != after {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func BenchmarkRewriteOfEveryOtherLine(b *testing.B) {
	var before, after strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&before, "line number %d\n", i)
		fmt.Fprintf(&after, "line number %d\n", i*(1-i%2*2))
	}
	for b.Loop() {
		Unified("f", file(before.String()), file(after.String()))
	}
}
