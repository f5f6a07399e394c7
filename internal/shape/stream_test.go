package shape

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func shaped(options Options, text string, blockSize int) Result {
	stream := New(options)
	for block := range slices.Chunk([]byte(text), blockSize) {
		_, _ = stream.Write(block)
	}
	return stream.Finish()
}

func TestCleaningLeavesWhatAPersonWouldSee(t *testing.T) {
	for raw, want := range map[string]string{
		"1%\r50%\r\x1b[32mok\x1b[0m\r\n":             "ok\n",
		"a\r\nb\r\r\nc":                              "a\nb\nc",
		"kept\nlast frame\r":                         "kept\nlast frame",
		"spinner\r\x1b[K\n":                          "\n",
		"\x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K\n":       "match\n",
		"one\x1b[1Gtwo\n":                            "two\n",
		"\x1b]0;title\a\x1b]8;;u\x1b\\link\x1b(B\n":  "link\n",
		"\x1b]never closed\nnext\n":                  "\nnext\n",
		"N\bNé\bA\n\bb":                              "NA\nb",
		"caf\xc3\xa9 \xff \xc2\x9b \x00 \t \xe6\x97": "café \ufffd \ufffd \ufffd \t \ufffd",
	} {
		for _, size := range []int{1, 3, 1000} {
			if got := shaped(Options{}, raw, size); got.Text != want || got.Cuts != nil {
				t.Errorf("%q in blocks of %d: got %+v, want %q", raw, size, got, want)
			}
		}
	}
}

func TestShapingAgreesWithTheObviousWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.StringMatching(`[abAB é]{0,6}\n`)).Draw(t, "lines")
		filter := regexp.MustCompile("(?i)" + rapid.SampledFrom([]string{"", "ab|ba", "^a", "b$", "É"}).Draw(t, "filter"))
		tail := rapid.IntRange(0, 5).Draw(t, "tail")
		want := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !filter.MatchString(strings.TrimSuffix(line, "\n")) })
		if tail > 0 {
			want = want[max(0, len(want)-tail):]
		}
		var saved bytes.Buffer
		got := shaped(Options{Filter: filter, Tail: tail, Save: &saved}, strings.Join(lines, ""), rapid.IntRange(1, 20).Draw(t, "block"))
		if got.Text != strings.Join(want, "") || (got.Cuts != nil) != (len(want) < len(lines)) || saved.String() != strings.Join(lines, "") {
			t.Fatalf("got %+v, want %q", got, want)
		}
	})
}

func TestCapKeepsBothEnds(t *testing.T) {
	for name, middle := range map[string]string{
		"just over":      strings.Repeat("x", DefaultLimit-10),
		"lines":          strings.Repeat("a line\n", 50_000),
		"one giant line": strings.Repeat("日本", 200_000),
		"a flood":        strings.Repeat("y\n", SaveLimit),
		"a flooded line": strings.Repeat("é", SaveLimit),
	} {
		got := shaped(Options{}, "first\n"+middle+"last\n", 60_001)
		if len(got.Text) > DefaultLimit || !strings.HasPrefix(got.Text, "first\n") || !strings.HasSuffix(got.Text, "last\n") ||
			!utf8.ValidString(got.Text) || !slices.Equal(got.Cuts, []string{"the size cap"}) {
			t.Errorf("%s: got %d bytes, cuts %v", name, len(got.Text), got.Cuts)
		}
	}
	if exact := strings.Repeat("x", DefaultLimit); shaped(Options{}, exact, 100).Text != exact {
		t.Error("text of exactly the limit was cut")
	}
}

func TestFilterAndTailReachPastAFlood(t *testing.T) {
	text := strings.Repeat("yes\n", SaveLimit/3) + "FAIL here\n" + strings.Repeat("yes\n", 1<<19) + "end\n"
	if got := shaped(Options{Filter: regexp.MustCompile("(?i)fail")}, text, 1<<16); got.Text != "FAIL here\n" {
		t.Errorf("filter: %+v", got)
	}
	if got := shaped(Options{Tail: 2}, text, 1<<16); got.Text != "yes\nend\n" || len(got.Cuts) != 1 {
		t.Errorf("tail: %+v", got)
	}
}

func TestMaskSeesSecretsWholeBeforeTheFilter(t *testing.T) {
	mask := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("hunter2"), []byte("***")) }
	for pad := maxLine - 8; pad < maxLine+8; pad++ {
		var saved bytes.Buffer
		got := shaped(Options{Mask: mask, Save: &saved, Filter: regexp.MustCompile("hunter")}, strings.Repeat("x", pad)+"hun\x1b[1mter2\n", 5)
		if got.Text != "" || !strings.HasSuffix(saved.String(), "x***\n") {
			t.Fatalf("after %d bytes: the secret got through", pad)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add("1%\r\x1b[32mé\x1b]0;t\a\b\r\n\xff-----BEGIN x\n", uint8(3))
	f.Fuzz(func(t *testing.T, raw string, size uint8) {
		if len(raw) > maxLine/4 {
			t.Skip("pieces of an overlong line depend on the block size")
		}
		got, whole := shaped(Options{Limit: 256}, raw, int(size)+1), shaped(Options{Limit: 256}, raw, maxLine)
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if got.Text != whole.Text || len(got.Text) > 256 || !utf8.ValidString(got.Text) || strings.ContainsFunc(got.Text, control) {
			t.Fatalf("in blocks %q, at once %q", got.Text, whole.Text)
		}
	})
}
