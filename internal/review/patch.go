package review

import (
	"fmt"
	"strconv"
	"strings"

	"sayso/internal/secrets"
)

// change is the diff of one file.
type change struct {
	path, oldPath    string
	created, deleted bool
	// stagedOnly marks the index's version, which a commit takes even where the
	// file has since been cleaned up.
	stagedOnly bool
	// omitted says why there are no lines.
	omitted string
	size    int64
	lines   []line
}

type line struct {
	sign   byte
	number int // in the new file
	text   string
	// secret says what kind of secret was taken out of text.
	secret string
}

func parsePatch(patch string) (changes []*change) {
	var c *change
	number := 0
	for text := range strings.SplitSeq(patch, "\n") {
		if names, found := strings.CutPrefix(text, "diff --git "); found {
			// The two names are the same, unless rename lines follow.
			name := strings.TrimPrefix(unquote(names[min(len(names), len(names)/2+1):]), "b/")
			c = &change{path: name, oldPath: name}
			changes = append(changes, c)
			continue
		}
		switch {
		case c == nil || text == "" || text[0] == '*':
		case text[0] == '@':
			_, added, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(added, "%d", &number)
			ranges, _, _ := strings.Cut(text[1:], " @@") // the heading after it is unchecked text
			c.lines = append(c.lines, line{sign: '@', text: ranges + " @@"})
		case len(c.lines) > 0:
			c.lines = append(c.lines, line{sign: text[0], number: number, text: text[1:]})
			if text[0] == '+' || text[0] == ' ' {
				number++
			}
		default:
			c.readHeader(text)
		}
	}
	return changes
}

func (c *change) readHeader(text string) {
	if name, found := strings.CutPrefix(text, "rename from "); found {
		c.oldPath = unquote(name)
	}
	if name, found := strings.CutPrefix(text, "rename to "); found {
		c.path = unquote(name)
	}
	if strings.HasPrefix(text, "Binary files ") {
		c.omitted = "binary or huge file"
	}
	c.created = c.created || strings.HasPrefix(text, "new file")
	c.deleted = c.deleted || strings.HasPrefix(text, "deleted file")
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func (c *change) unified() string {
	var b strings.Builder
	from, to := printable("a/"+c.oldPath), printable("b/"+c.path)
	fmt.Fprintf(&b, "diff --git %s %s\n", from, to)
	if c.created {
		from = "/dev/null"
	}
	if c.deleted {
		to = "/dev/null"
	}
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
	switch {
	case secrets.IsFile(c.path) || secrets.IsFile(c.oldPath):
		return b.String() + "[secret file: contents left out]\n"
	case c.omitted != "":
		return b.String() + "[" + c.omitted + "]\n"
	}
	for i, l := range c.lines {
		if b.Len()+len(l.text) > longestFileDiff {
			fmt.Fprintf(&b, "[lines left out for length: %d]\n", len(c.lines)-i)
			break
		}
		fmt.Fprintf(&b, "%c%s\n", l.sign, l.text)
	}
	return strings.ToValidUTF8(b.String(), "\uFFFD")
}
