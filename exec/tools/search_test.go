package tools

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSearchFindsLinesInTheProjectsOwnText(t *testing.T) {
	f := fileWorkspace(t, ".gitignore", "*.log", "a.go", "\ufeffhit\r\nmiss\r\nHit hit", "src/b.md", "\nhit\n", "x.log", "hit", "vendor/c.go", "hit",
		"binary", "hit\x00", ".env", "hit", "src/id_rsa", "hit", "huge", strings.Repeat("filler\n", hugeSearchFile/7+1)+"hit", "home/d", "hit")
	f.Skip = func(dir string) bool { return dir == fileAt(f, "home") }
	for in, want := range map[searchInput]string{
		{Pattern: "hit"}:                     "a.go:1:hit\na.go:3:Hit hit\nsrc/b.md:2:hit\n[skipped 2 secret files, 1 huge file; a file named as path is searched]\n",
		{Pattern: "^hit$", Glob: "*.go"}:     "a.go:1:hit\n",
		{Pattern: "(?i)MISS", Glob: "*.go"}:  "a.go:2:miss\n",
		{Pattern: "^$", Glob: "*.md"}:        "src/b.md:1:\n",
		{Pattern: `hit\smiss`, Path: "a.go"}: "[no matches]\n",
		{Pattern: "hit", Path: ".env"}:       ".env:1:hit\n",
		{Pattern: "hit", Path: "vendor"}:     "vendor/c.go:1:hit\n",
		{Pattern: "hit", Path: "huge"}:       fmt.Sprintf("huge:%d:hit\n", hugeSearchFile/7+2),
	} {
		fileEqual(t, fileRun(t, f.search(in)), want)
	}
	for in, want := range map[searchInput]string{{Pattern: "f("}: "not valid RE2", {}: "empty", {Pattern: "hit", Path: "binary"}: "binary file"} {
		fileHas(t, fileRun(t, f.search(in)), "error: ", want)
	}
}

func TestSearchIsBoundedAndKeepsItsOrder(t *testing.T) {
	f := fileWorkspace(t)
	var want strings.Builder
	for n := range 700 {
		name := fmt.Sprintf("%d/%03d", n/100, n)
		if filePut(t, f, name, "hit\n"); n < mostSearchHits {
			want.WriteString(name + ":1:hit\n")
		}
	}
	call := f.search(searchInput{Pattern: "hit"})
	for range 5 {
		fileEqual(t, fileRun(t, call), want.String()+"[cut after 200 matching lines; narrow the pattern, path or glob]\n")
	}
	f.Limit = func() int { return 500 }
	if got := fileRun(t, f.search(searchInput{Pattern: "hit"})); len(got) > 500 || !strings.Contains(got, "[cut") {
		t.Errorf("got %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := call.Run(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}

func TestSearchShowsTheMatchInAGiantLine(t *testing.T) {
	filler := strings.Repeat("word ", 100_000)
	f := fileWorkspace(t, "min.js", "\n"+filler+"needle "+filler+"\nneedle")
	got := fileRun(t, f.search(searchInput{Pattern: "needle"}))
	fileHas(t, got, "min.js:2:… word", "word needle word", "word…\nmin.js:3:needle\n")
	if len(got) > 400 {
		t.Errorf("%d bytes", len(got))
	}
}

// searchDisagreement compares the prefiltered search with the plain one.
func searchDisagreement(pattern, text string) error {
	compiled, err := compileSearch(pattern)
	if err != nil {
		return nil //nolint:nilerr // a refused pattern finds nothing either way
	}
	var got, want []int
	for start := range compiled.newFinder().matches([]byte(text)) {
		got = append(got, start)
	}
	start := 0
	for line := range strings.Lines(text) {
		if compiled.exact.Match(withoutLineEnd([]byte(line))) {
			want = append(want, start)
		}
		start += len(line)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%q in %q: lines at %v, want %v", pattern, text, got, want)
	}
	return nil
}

func TestSearchPrefiltersLoseNoLine(t *testing.T) {
	syntax := []string{"ab", "ak", "é", "k", "(ab|ké)", "(ab|k?)", "(?i)", "|", "?", "*", "+", "{0,2}", "{2}", ".", "^", "$", `\b`, `\s`, "[^a]", `\x{FFFD}`, `\n`}
	letters := []string{"ab", "AB", "a", "k", "\u212a", "é", "É", " ", "\n", "\r\n", "\xff"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(letters), 20, 80).Draw(t, "text"), "")
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(syntax), 1, 5), 30, 30).Draw(t, "patterns") {
			if err := searchDisagreement(strings.Join(parts, ""), text); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestSearchSurvivesAPatternWithTooManyStates(t *testing.T) {
	var text strings.Builder
	for n := range 1 << 13 {
		fmt.Fprintf(&text, "%b%s\n", n, strings.Repeat("x", n%2))
	}
	fileMust(t, searchDisagreement("1[01]{12}x", text.String()))
}

func FuzzSearchPrefilters(f *testing.F) {
	f.Add(`(?i)foo|ba+r$`, "FOO\nbaar\r\nbaz")
	f.Fuzz(func(t *testing.T, pattern, text string) { fileMust(t, searchDisagreement(pattern, text)) })
}

// BenchmarkSearchAgainstRipgrep runs the two in turns, so that both meet the same
// load. The patterns are rare, or search would stop early and win unfairly.
func BenchmarkSearchAgainstRipgrep(b *testing.B) {
	if _, err := exec.LookPath("rg"); err != nil {
		b.Skip("ripgrep is not installed")
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	fileMust(b, err)
	source, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	fileMust(b, err)
	f := Files{Roots: []string{source}}
	for _, c := range []struct{ name, pattern string }{
		{"literal", "ErrShortBuffer"},
		{"regexp", `func \(\w+ \*Server\) Serve\w*\(`},
		{"any case", "(?i)errshortbuffer"},
		{"alternatives", "ErrShortBuffer|ErrNoProgress|SetKeepAlivePeriod"},
		{"no literal", `[A-Z]{12}[0-9]{4}[a-z]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				got := fileRun(b, f.search(searchInput{Pattern: c.pattern}))
				ours += time.Since(start)
				start = time.Now()
				want, _ := exec.Command("rg", "--no-config", "--hidden", "-n", "-g", "!vendor", c.pattern, source).Output()
				theirs += time.Since(start)
				if strings.Contains(got, "[cut") || len(want) == 0 != strings.HasPrefix(got, "[no matches") {
					b.Fatalf("not the same work:\n%s\n%s", got, want)
				}
			}
			b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/search")
			b.ReportMetric(theirs.Seconds()*1000/float64(b.N), "ms/ripgrep")
			b.ReportMetric(float64(ours)/float64(theirs), "x-ripgrep")
		})
	}
}
