package readable

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPagesKeepTheirContentAndStructure(t *testing.T) {
	base := &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/a"}
	for _, c := range [][2]string{
		{"<title>A &amp; B</title><h2>Use</h2><p>one\n <b>tw</b>o<br>three", "Title: A & B\n\n## Use\n\none two\nthree"},
		{"<nav>x</nav><script>x</script><style>x</style><p hidden>x</p><div role=navigation>x</div>kept<footer>x</footer>", "kept"},
		{"<article>a<footer>note</footer></article>", "a\nnote"},
		{"<ul><li>a<ol start=3><li>b<li><p>c</ol><li><li>d</ul>", "- a\n  3. b\n\n  4. c\n\n- d"},
		{"<p>Run <code>x</code>:<pre><code>if a {\n\t<i>b</i>\n\n}\n</code></pre>", "Run `x`:\n\n```\nif a {\n\tb\n\n}\n```"},
		{"<table><tr><th>k<th>v<tr><td><p>a|b<td></table>", "| k | v |\n|---|---|\n| a\\|b | |"},
		{"<table><tr><td><h1>Laid out</h1><td>text</table>", "# Laid out\n\ntext"},
		{"<a href=../b> see </a><a href=#top>up</a> <a href=javascript:x>go</a><a href=/empty></a>", "[see](https://example.com/b) up go"},
		{"<base href=/v2/><a href=c><img alt=Logo></a>", "[[image: Logo]](https://example.com/v2/c)"},
		{"<blockquote>a<br>b</blockquote>", "> a\n> b"},
		{strings.Repeat("<div>", 5000) + "deep<script>x</script>", "deep"},
	} {
		if got := Page(c[0], base); got != c[1] {
			t.Errorf("%.80s\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestTextCannotGrowWithoutBound(t *testing.T) {
	if text := Page(strings.Repeat("<blockquote>", 400)+strings.Repeat("a<br>", 30_000), nil); len(text) > maxText+2000 || !strings.HasSuffix(text, "left out]") {
		t.Errorf("%d bytes", len(text))
	}
}

func FuzzPage(f *testing.F) {
	f.Add("<title>a</title><table><tr><td><a href=b><ol><li><pre>```</table>\xff")
	f.Fuzz(func(t *testing.T, source string) {
		if text, line := Page(source, nil), Line(source); !utf8.ValidString(text+line) || strings.Contains(line, "\n") {
			t.Errorf("%q, %q", text, line)
		}
	})
}
