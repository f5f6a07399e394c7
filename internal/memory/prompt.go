package memory

import (
	"fmt"
	"slices"
)

const (
	maxPrompt  = 8 << 10
	preamble   = "Notes saved in earlier sessions. They may be out of date, and the user's words beat them.\n"
	noticeRoom = 64
)

// Prompt lists notes for a model, in at most 8 KiB. The oldest give way first.
func Prompt(notes []Note) string {
	if len(notes) == 0 {
		return ""
	}
	lines := ""
	for i, note := range slices.Backward(notes) {
		line := fmt.Sprintf("- [%d] %.*s\n", note.ID, maxLength, oneLine(note.Text))
		if len(preamble)+len(line)+len(lines)+noticeRoom > maxPrompt {
			return fmt.Sprintf("%s[%d older notes did not fit]\n%s", preamble, i+1, lines)
		}
		lines = line + lines
	}
	return preamble + lines
}
