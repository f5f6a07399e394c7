package readable

import (
	"strings"
	"unicode"
)

// maxText bounds the result: margins and link targets can make it outgrow the page.
const maxText = 8 << 20

// writer lays out words. Breaks, spaces and markers wait for the next word, so an
// element without text leaves no trace.
type writer struct {
	out     strings.Builder
	margins []margin
	breaks  int
	space   bool
	openers string
	// inCell keeps everything on one line.
	inCell bool
}

// A margin starts the lines of a block.
type margin struct{ next, rest string }

func (w *writer) String() string {
	text := strings.ToValidUTF8(w.out.String(), "\uFFFD")
	if w.out.Len() > maxText {
		return text + "\n[the page is too long; the rest is left out]"
	}
	return text
}

func (w *writer) breakLines(count int) {
	if w.inCell {
		w.space = true
	} else {
		w.breaks = max(w.breaks, count)
	}
}

// text writes running text, with each run of white space as one space.
func (w *writer) text(text string) {
	if w.inCell {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	w.space = w.space || strings.TrimLeftFunc(text, unicode.IsSpace) != text
	if words := strings.Join(strings.Fields(text), " "); words != "" {
		w.write(words)
		w.space = strings.TrimRightFunc(text, unicode.IsSpace) != text
	}
}

// lines writes text as it is, within the margins.
func (w *writer) lines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		w.write(line)
		w.breaks = 1
	}
}

func (w *writer) write(text string) {
	switch {
	case w.out.Len() > maxText:
		return
	case w.out.Len() == 0 || w.breaks > 0:
		if w.out.Len() > 0 {
			w.out.WriteString(strings.Repeat("\n", w.breaks))
		}
		for i, m := range w.margins {
			w.out.WriteString(m.next)
			w.margins[i].next = m.rest
		}
	case w.space:
		w.out.WriteByte(' ')
	}
	w.out.WriteString(w.openers + text)
	w.breaks, w.space, w.openers = 0, false, ""
}

func (w *writer) indented(first, rest string, content func()) {
	w.margins = append(w.margins, margin{first, rest})
	content()
	w.margins = w.margins[:len(w.margins)-1]
}

// between puts markers around what content writes, if it writes anything.
func (w *writer) between(opener, closer string, content func()) {
	openers, length := w.openers, w.out.Len()
	w.openers += opener
	content()
	if w.out.Len() == length {
		w.openers = openers
	} else {
		w.out.WriteString(closer)
	}
}
