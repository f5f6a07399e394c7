package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadShowsNumberedLines(t *testing.T) {
	f := fileWorkspace(t, "abc", "\ufeffa\r\nb\xe9\nc", "empty", "", "binary", "a\x00b", "wide", "\xff\xfea\x00")
	for in, want := range map[readInput]string{
		{Path: "abc"}:                      "1\ta\n2\tb?\n3\tc\n",
		{Path: "abc", Offset: 2, Limit: 1}: "2\tb?\n[1 more line of 3; go on with offset 3]\n",
		{Path: "abc", Offset: 3, Limit: 1}: "3\tc\n",
		{Path: "empty"}:                    "[the file is empty]\n",
	} {
		fileEqual(t, fileRun(t, f.read(in)), want)
	}
	for in, want := range map[readInput]string{
		{Path: "abc", Offset: 4}: "the file has 3 lines",
		{Path: "abc", Limit: -1}: "negative",
		{Path: "binary"}:         "binary file",
		{Path: "wide"}:           "UTF-16",
		{Path: "."}:              "is a folder",
		{Path: "absent"}:         "absent: no such file",
	} {
		fileHas(t, fileRun(t, f.read(in)), "error: ", want)
	}
}

func TestReadPagesThroughAFileWithinTheLimit(t *testing.T) {
	var content, want, got strings.Builder
	for n := 1; n <= 500; n++ {
		line := strings.Repeat("word ", n%40) + "\n"
		content.WriteString(line)
		fmt.Fprintf(&want, "%d\t%s", n, line)
	}
	f := fileWorkspace(t, "long", content.String())
	f.Limit = func() int { return 1024 }
	for offset := 1; ; {
		page := fileRun(t, f.read(readInput{Path: "long", Offset: offset}))
		if len(page) > 1024 {
			t.Fatalf("a page of %d bytes", len(page))
		}
		lines, note, more := strings.Cut(page, "[")
		if got.WriteString(lines); !more {
			break
		}
		_, next, _ := strings.Cut(note, "offset ")
		_, err := fmt.Sscanf(next, "%d", &offset)
		fileMust(t, err)
	}
	fileEqual(t, got.String(), want.String())
}

func TestReadClipsAGiantLine(t *testing.T) {
	f := fileWorkspace(t, "min.js", strings.Repeat("word ", 200_000)+"\nnext\n")
	got := fileRun(t, f.read(readInput{Path: "min.js"}))
	fileHas(t, got, "word… [line clipped; it has 1000001 bytes]\n2\tnext\n")
	if len(got) > 2100 {
		t.Errorf("%d bytes", len(got))
	}
}
