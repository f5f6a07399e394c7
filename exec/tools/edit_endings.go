package tools

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// endedText is a text that can be searched as if all its lines ended in LF, and
// changed without touching the endings that they really have.
type endedText struct {
	raw, plain string
	// breaks are the offsets in plain of every LF, and crlfs of those that lost a CR.
	breaks, crlfs []int
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func newEndedText(raw string) endedText {
	t := endedText{raw: raw, plain: withLF(raw)}
	end := 0
	for line := range strings.Lines(raw) {
		if end += len(line); strings.HasSuffix(line, "\r\n") {
			end--
			t.crlfs = append(t.crlfs, end-1)
		}
		if strings.HasSuffix(line, "\n") {
			t.breaks = append(t.breaks, end-1)
		}
	}
	return t
}

// lineAt returns the index of the line that holds an offset of plain.
func (t endedText) lineAt(offset int) int {
	line, _ := slices.BinarySearch(t.breaks, offset)
	return line
}

// ending returns how a line ends; past the last ending, that one.
func (t endedText) ending(line int) string {
	if len(t.crlfs) > 0 {
		if _, found := slices.BinarySearch(t.crlfs, t.breaks[min(line, len(t.breaks)-1)]); found {
			return "\r\n"
		}
	}
	return "\n"
}

// between returns the real bytes for plain[start:end].
func (t endedText) between(start, end int) string {
	crsToStart, _ := slices.BinarySearch(t.crlfs, start)
	crsToEnd, _ := slices.BinarySearch(t.crlfs, end)
	return t.raw[start+crsToStart : end+crsToEnd]
}

// rewrite returns the real bytes for plain[start:end] after edits, whose offsets
// count from start. A new line ends like the one it replaces, or else like the
// one before it.
func (t endedText) rewrite(start, end int, edits []udiff.Edit) string {
	var text strings.Builder
	done := start
	for _, edit := range edits {
		text.WriteString(t.between(done, start+edit.Start))
		done = start + edit.End
		last := t.lineAt(max(done-1, 0))
		line := min(t.lineAt(start+edit.Start), last)
		for fresh := range strings.Lines(edit.New) {
			body, ended := strings.CutSuffix(fresh, "\n")
			if text.WriteString(body); ended {
				text.WriteString(t.ending(line))
			}
			line = min(line+1, last)
		}
	}
	text.WriteString(t.between(done, end))
	return text.String()
}
