package knowledge

import (
	"strings"
	"unicode"
)

// clip returns as much of text, which ends a line, as fits in limit bytes. It cuts
// between lines unless that would waste most of the room.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if limit < 2 {
		return ""
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end >= limit/2 {
		return text[:end+1]
	}
	return strings.ToValidUTF8(text[:limit-1], "") + "\n"
}

// printable keeps a name on its line.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, name)
}
