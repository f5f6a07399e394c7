package tools

import (
	"fmt"
	"testing"
)

func TestListShowsTheProjectsOwnFiles(t *testing.T) {
	f := fileWorkspace(t, ".gitignore", "out/\n", "a.go", "", "src/b.go", "", "src/deep/c.md", "", "out/d.go", "", "node_modules/e.go", "", "home/f.go", "", "two\nlines", "")
	f.Skip = func(dir string) bool { return dir == fileAt(f, "home") }
	for in, want := range map[listInput]string{
		{}:                               ".gitignore\na.go\nsrc/\nsrc/b.go\nsrc/deep/\nsrc/deep/c.md\n\"two\\nlines\"\n",
		{Glob: "*.go"}:                   "a.go\nsrc/b.go\n",
		{Glob: "./*.go"}:                 "a.go\n",
		{Glob: "src/**/*.{go,md}"}:       "src/b.go\nsrc/deep/c.md\n",
		{Path: "src", Glob: "deep/*.md"}: "src/deep/c.md\n",
		{Path: "src", Glob: "src/*.go"}:  "src/b.go\n",
		{Path: "out"}:                    "out/d.go\n",
		{Path: "node_modules"}:           "node_modules/e.go\n",
		{Path: "a.go"}:                   "a.go\n",
	} {
		fileEqual(t, fileRun(t, f.list(in)), want)
	}
	fileHas(t, fileRun(t, f.list(listInput{Glob: "*.rs"})), "no files")
	fileHas(t, fileRun(t, f.list(listInput{Glob: "[a"})), "malformed")
	fileHas(t, fileRun(t, f.list(listInput{Path: "absent"})), "no such file")
}

func TestListCutsTheDeepestEntriesFirst(t *testing.T) {
	f := fileWorkspace(t, "z/last", "", "top", "")
	for n := range 200 {
		filePut(t, f, fmt.Sprintf("a/deep/%03d", n), "")
	}
	f.Limit = func() int { return 600 }
	got := fileRun(t, f.list(listInput{}))
	fileHas(t, got, "a/\na/deep/\na/deep/000\n", "top\nz/\nz/last\n[cut")
	if len(got) > 600 {
		t.Errorf("%d bytes", len(got))
	}
}
