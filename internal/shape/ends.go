package shape

import (
	"bytes"
	"unicode/utf8"
)

var newline = []byte{'\n'}

// window keeps at least the last size bytes written to it, and at most about twice that.
type window struct {
	size         int
	text         []byte
	droppedBytes int
	droppedLines int
}

func (w *window) write(text []byte) {
	if len(w.text)+len(text) > 2*w.size {
		fromNew := max(0, len(text)-w.size)
		fromOld := min(len(w.text), len(w.text)+len(text)-w.size)
		w.drop(w.text[:fromOld])
		w.drop(text[:fromNew])
		w.text, text = append(w.text[:0], w.text[fromOld:]...), text[fromNew:]
	}
	w.text = append(w.text, text...)
}

func (w *window) drop(text []byte) {
	w.droppedBytes += len(text)
	w.droppedLines += bytes.Count(text, newline)
}

func (w *window) reset() { *w = window{size: w.size, text: w.text[:0]} }

// ends keeps the start and the end of a text of any length.
type ends struct {
	limit int
	head  []byte
	rest  window
}

func newEnds(limit int) *ends { return &ends{limit: limit, rest: window{size: limit}} }

func (e *ends) write(text []byte) {
	n := min(len(text), e.limit/2-len(e.head))
	e.head = append(e.head, text[:n]...)
	e.rest.write(text[n:])
}

// gap describes what lies between a head and a tail.
type gap struct{ bytes, lines int }

// split returns the text whole as head if it fits the limit. Otherwise it leaves
// spare bytes of the limit unused, and cuts between lines where one is near.
func (e *ends) split(spare int) (head []byte, between gap, tail []byte) {
	rest := e.rest.text
	if e.rest.droppedBytes == 0 && len(e.head)+len(rest) <= e.limit {
		return append(e.head, rest...), gap{}, nil
	}
	near := e.limit / 16
	headEnd := len(e.head)
	if i := bytes.LastIndexByte(e.head, '\n'); i >= 0 && i >= headEnd-near {
		headEnd = i + 1
	}
	tailStart := max(0, len(rest)-max(0, e.limit/2-spare))
	if i := bytes.IndexByte(rest[tailStart:], '\n'); i >= 0 && i < near && tailStart+i+1 < len(rest) {
		tailStart += i + 1
	}
	head = bytes.ToValidUTF8(e.head[:headEnd], nil)
	tailStart = runeStart(rest, tailStart)
	return head, gap{
		bytes: len(e.head) - len(head) + e.rest.droppedBytes + tailStart,
		lines: bytes.Count(e.head[headEnd:], newline) + e.rest.droppedLines + bytes.Count(rest[:tailStart], newline),
	}, rest[tailStart:]
}

// runeStart moves i forward to the start of a character.
func runeStart(text []byte, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return i
}

// lastLines returns the last n lines of text.
func lastLines(text []byte, n int) []byte {
	start := len(bytes.TrimSuffix(text, newline))
	for ; n > 0 && start >= 0; n-- {
		start = bytes.LastIndexByte(text[:start], '\n')
	}
	return text[start+1:]
}
