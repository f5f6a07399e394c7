package tools

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"sayso/internal/filediff"
)

func TestWriteCreatesAFileAndItsFolders(t *testing.T) {
	f := fileWorkspace(t)
	call := f.write(writeInput{"a/b/c", "one\n"})
	fileEqual(t, call.Preview, "--- /dev/null\n+++ a/b/c\n@@ -0,0 +1 @@\n+one\n")
	fileHas(t, fileRun(t, f.list(listInput{})), "no files")
	fileEqual(t, fileRun(t, call), "Created a/b/c with 1 line.\n")
	fileEqual(t, fileContent(t, f, "a/b/c"), "one\n")
	call = f.write(writeInput{"empty", ""})
	fileHas(t, call.Preview+fileRun(t, call), "--- /dev/null", "Created empty")
	fileHas(t, f.write(writeInput{"a/b/c", "one"}).Preview, "-one\n+one\n\\ No newline at end of file\n")
}

func TestWriteKeepsTheStyleOfTheFile(t *testing.T) {
	for _, c := range []struct{ before, content, after string }{
		{"\ufeffa\r\n", "x\ny\n", "\ufeffx\r\ny\r\n"},
		{"\ufeffa", "\ufeffb", "\ufeffb"},
		{"a\r\nb\r\nc\n", "a\nB\nc\nd\n", "a\r\nB\r\nc\nd\n"},
		{"a\n", "a\r\n", "a\r\n"},
		{"a\r\n", "", ""},
	} {
		f := fileWorkspace(t, "f", c.before)
		fileRun(t, f.write(writeInput{"f", c.content}))
		fileEqual(t, fileContent(t, f, "f"), c.after)
	}
}

func TestWriteKeepsModeAndOwner(t *testing.T) {
	f := fileWorkspace(t, "f", "a")
	owner := os.Getuid()
	if owner == 0 {
		owner = 4321
	}
	fileMust(t, os.Chown(fileAt(f, "f"), owner, -1))
	fileMust(t, os.Chmod(fileAt(f, "f"), 0o775))
	fileHas(t, fileRun(t, f.write(writeInput{"f", "b"})), "Changed")
	info, err := os.Stat(fileAt(f, "f"))
	fileMust(t, err)
	if got := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o775 || got != owner {
		t.Errorf("mode %v, owner %d", info.Mode(), got)
	}
}

func TestWriteSaysWhyItCannotSucceed(t *testing.T) {
	f := fileWorkspace(t, "locked", "a", "same", "x", "dir/f", "", "huge", "")
	fileMust(t, os.Chmod(fileAt(f, "locked"), 0o444))
	fileMust(t, os.Truncate(fileAt(f, "huge"), largestChangedFile+1))
	for path, want := range map[string]string{"locked": "read-only", "same": "no change", "dir": "is a folder", "new/": "ends in a slash", "huge": "too large"} {
		fileHas(t, fmt.Sprint(f.write(writeInput{path, "x"}).Failure), want)
	}
}

func TestWriteRefusesAFileThatChangedSinceTheDiff(t *testing.T) {
	f := fileWorkspace(t, "changed", "a", "sub/gone", "a")
	changed, appeared, gone := f.edit(editInput{Path: "changed", Old: "a", New: "x"}), f.write(writeInput{"appeared", "x"}), f.write(writeInput{"sub/gone", "x"})
	filePut(t, f, "changed", "b")
	filePut(t, f, "appeared", "")
	fileMust(t, os.RemoveAll(fileAt(f, "sub")))
	for _, got := range []string{fileRun(t, changed), fileRun(t, appeared), fileRun(t, gone)} {
		fileHas(t, got, "changed since the diff")
	}
	fileEqual(t, fileContent(t, f, "changed")+fileContent(t, f, "appeared"), "b")
	fileEqual(t, fileRun(t, f.list(listInput{})), "appeared\nchanged\n")
}

func TestWriteDiffsLeadFromBeforeToAfter(t *testing.T) {
	text := rapid.StringMatching(`([a-h]?\n){0,25}[a-h]?`)
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		if got, err := udiff.Apply(before, filediff.LineEdits(before, after)); err != nil || got != after {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

// fileOfLines has a word to replace on every tenth line.
func fileOfLines(count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, "line %d of the file has the digit <%d>\n", n, n%10)
	}
	return text.String()
}

func TestWriteDiffsStaySmallWithManyChanges(t *testing.T) {
	f := fileWorkspace(t, "f", fileOfLines(5000))
	preview := f.edit(editInput{Path: "f", Old: "<5>", New: "five", All: true}).Preview
	if removed := strings.Count(preview, "\n-line"); removed != 500 {
		t.Errorf("the diff removes %d lines", removed)
	}
	before := fileOfLines(30_000)
	after := strings.ReplaceAll(before, "<5>", "five")
	if got, err := udiff.Apply(before, filediff.FewerEdits(before, filediff.LineEdits(before, after))); err != nil || got != after {
		t.Errorf("joined edits lead elsewhere: %v", err)
	}
}

func BenchmarkWritePreview(b *testing.B) {
	before := fileOfLines(100_000)
	f := fileWorkspace(b, "f", before)
	for _, word := range []string{"<5>", "line"} {
		b.Run(word, func(b *testing.B) {
			for b.Loop() {
				fileMust(b, f.write(writeInput{"f", strings.ReplaceAll(before, word, "other")}).Failure)
			}
		})
	}
}
