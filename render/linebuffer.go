package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

type specialKey int

const (
	noKey specialKey = iota
	keyEnter
	keyEscape
	keyEOF
)

const (
	ctrlC, ctrlD, ctrlU, ctrlW = 0x03, 0x04, 0x15, 0x17
	escape, rubout             = 0x1b, 0x7f
)

// lineBuffer collects a line with the editing that a plain terminal offers.
type lineBuffer struct {
	text []byte
	// pasting is set between the marks of a bracketed paste.
	pasting bool
}

// feed takes keys up to the first one that is not text, and returns the rest.
func (l *lineBuffer) feed(keys []byte) (key specialKey, rest []byte) {
	for i := 0; i < len(keys); i++ {
		switch b := keys[i]; {
		case l.pasting && (b == '\r' || b == '\n'):
			l.text = append(l.text, '\n')
		case b == '\r' || b == '\n':
			return keyEnter, keys[i+1:]
		case b == ctrlD:
			return keyEOF, keys[i+1:]
		case b == escape && (i+1 == len(keys) || keys[i+1] == escape):
			return keyEscape, keys[i+1:]
		case b == escape:
			sequence := string(keys[i : i+sequenceLength(keys[i:])])
			l.pasting = sequence == "\x1b[200~" || l.pasting && sequence != "\x1b[201~"
			i += len(sequence) - 1
		case b == rubout || b == '\b':
			_, size := utf8.DecodeLastRune(l.text)
			l.text = l.text[:len(l.text)-size]
		case b == ctrlU:
			l.text = nil
		case b == ctrlW:
			l.text = bytes.TrimRightFunc(bytes.TrimRight(l.text, " "), func(r rune) bool { return !unicode.IsSpace(r) })
		case b >= ' ' || b == '\t':
			l.text = append(l.text, b)
		}
	}
	return noKey, nil
}

// sequenceLength measures what an arrow, function or Alt key sent.
func sequenceLength(keys []byte) int {
	if keys[1] != '[' && keys[1] != 'O' {
		return 2
	}
	final := bytes.IndexFunc(keys[2:], func(r rune) bool { return r >= '@' })
	if final < 0 {
		return len(keys)
	}
	return final + 3
}

func (l *lineBuffer) take() string {
	text := strings.ToValidUTF8(string(l.text), "")
	*l = lineBuffer{}
	return text
}
