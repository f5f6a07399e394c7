package shape

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
	// An unfinished escape sequence swallows at most this much.
	maxSequence = 4096
)

type cleanState int

const (
	inText cleanState = iota
	afterEscape
	inControlSequence // ESC [ ... final byte
	inControlString   // ESC ] ... BEL or ESC \
)

// cleaner turns terminal output into the text that a person would be left
// looking at: no escapes, no overwritten frames, valid UTF-8.
type cleaner struct {
	text      []byte // cleaned and not yet taken
	state     cleanState
	sequence  int    // bytes swallowed by the present escape sequence
	returned  bool   // the cursor is back at the start of the line
	splitRune []byte // the start of a character that the next block finishes
}

func (c *cleaner) write(block []byte) {
	if len(c.splitRune) > 0 {
		block, c.splitRune = append(c.splitRune, block...), nil
	}
	for len(block) > 0 {
		if c.state != inText {
			if c.skipEscape(block[0]) {
				block = block[1:]
			}
			continue
		}
		n := plainPrefix(block)
		switch r, size := utf8.DecodeRune(block); {
		case n > 0:
			c.put(block[:n])
		case r < utf8.RuneSelf:
			n = 1
			c.control(block[0])
		case !utf8.FullRune(block):
			c.splitRune = bytes.Clone(block)
			return
		case r == utf8.RuneError || r < 0xa0: // the latter are the C1 controls
			n = size
			c.put([]byte("\ufffd"))
		default:
			n = size
			c.put(block[:n])
		}
		block = block[n:]
	}
}

// finish accounts for a character that the output left unfinished.
func (c *cleaner) finish() {
	if len(c.splitRune) > 0 {
		c.splitRune = nil
		c.put([]byte("\ufffd"))
	}
}

func (c *cleaner) put(text []byte) {
	if c.returned && text[0] != '\n' {
		c.eraseLine()
	}
	c.returned = false
	c.text = append(c.text, text...)
}

func (c *cleaner) eraseLine() {
	c.text = c.text[:bytes.LastIndexByte(c.text, '\n')+1]
}

func (c *cleaner) control(b byte) {
	switch b {
	case escape:
		c.state, c.sequence = afterEscape, 0
	case '\r':
		c.returned = true
	case '\b':
		if r, size := utf8.DecodeLastRune(c.text); r != '\n' && !c.returned {
			c.text = c.text[:len(c.text)-size]
		}
	case bell, 0x0e, 0x0f: // sounds and character set switches leave no trace
	default:
		c.put([]byte("\ufffd"))
	}
}

// skipEscape advances through an escape sequence and reports whether b was
// part of it. A line break never is, so a stray ESC cannot hide real output.
func (c *cleaner) skipEscape(b byte) bool {
	if c.sequence++; b == '\n' || c.sequence > maxSequence || b >= utf8.RuneSelf && c.state != inControlString {
		c.state = inText
		return false
	}
	switch {
	case b == escape:
		c.state = afterEscape
	case c.state == inControlString:
		if b == bell {
			c.state = inText
		}
	case c.state == inControlSequence:
		if b >= '@' {
			c.state = inText
			c.returned = c.returned || b == 'G'
			if b == 'K' && c.returned {
				c.eraseLine()
			}
		}
	case b == '[':
		c.state = inControlSequence
	case b == ']' || b == 'P' || b == 'X' || b == '^' || b == '_':
		c.state = inControlString
	case b < ' ' || b > '/':
		c.state = inText
	}
	return true
}

// plainPrefix measures the run of printable ASCII, tabs and line feeds at the
// start of block, eight bytes at a time where it can.
func plainPrefix(block []byte) int {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(block); n += 8 {
		// Adding 0x80-k to a byte below 0x80 sets its high bit when it is at least k.
		word := binary.LittleEndian.Uint64(block[n:])
		printable := (word + (0x80-' ')*ones) &^ (word + (0x80-0x7f)*ones)
		tabOrFeed := (word + (0x80-'\t')*ones) &^ (word + (0x80-'\n'-1)*ones)
		if word&high != 0 || (printable|tabOrFeed)&high != high {
			break
		}
	}
	for n < len(block) && (block[n] >= ' ' && block[n] < 0x7f || block[n] == '\n' || block[n] == '\t') {
		n++
	}
	return n
}
