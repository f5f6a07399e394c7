// Package shape turns a command's output into text fit for a model, while it
// streams and in constant memory: clean, mask, filter, tail, cap. It knows
// nothing of processes or of what a secret looks like.
package shape

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"
)

const (
	// DefaultLimit is the size of the text that a model gets from one stream.
	DefaultLimit = 16 << 10
	// SaveLimit is how much of a command's output is saved.
	SaveLimit = 16 << 20

	// A longer line is passed on in pieces, less an overlap in which a secret
	// that is still arriving can be completed.
	maxLine     = 64 << 10
	lineOverlap = 4 << 10
	// A tail of lines is taken from the last tailWindow bytes at least.
	tailWindow = 512 << 10
	liveLimit  = 16 << 10
	// How often the newest part of a flood is looked at.
	floodInterval = 250 * time.Millisecond
)

// Options says how to shape one stream. The zero value only cleans and caps.
type Options struct {
	// Mask hides secrets. It gets whole lines, and must be idempotent.
	Mask   func(text []byte) []byte
	Filter *regexp.Regexp
	Tail   int
	Limit  int
	// Save gets the cleaned and masked text, before anything is dropped.
	Save io.Writer
}

// Stream shapes what is written to it. Live may be called during a Write.
type Stream struct {
	options Options
	cleaner cleaner
	filter  *lineFilter
	kept    *ends
	tail    window

	cleaned, matched int

	// Past SaveLimit only the end of an unfiltered stream can matter, so it
	// waits here raw, and what scrolls out is never shaped.
	flood      window
	lastLooked time.Time

	liveMu sync.Mutex
	live   *ends
}

// New returns an empty Stream.
func New(options Options) *Stream {
	if options.Limit <= 0 {
		options.Limit = DefaultLimit
	}
	s := &Stream{
		options: options, kept: newEnds(options.Limit), live: newEnds(liveLimit),
		tail: window{size: tailWindow}, flood: window{size: max(maxLine, options.Limit)},
	}
	if options.Tail > 0 {
		s.flood.size = tailWindow
	}
	if options.Filter != nil {
		s.filter = newLineFilter(options.Filter)
	}
	return s
}

// Write never fails.
func (s *Stream) Write(block []byte) (int, error) {
	if s.cleaned <= SaveLimit || s.filter != nil {
		s.shape(block)
		return len(block), nil
	}
	s.flood.write(block)
	if time.Since(s.lastLooked) > floodInterval {
		s.catchUp()
	}
	return len(block), nil
}

func (s *Stream) catchUp() {
	text := s.flood.text
	if s.flood.droppedBytes > 0 {
		// Start afresh on a whole line: half of one could hold half a secret.
		if start := bytes.IndexByte(text, '\n') + 1; start < len(text)/2 {
			s.flood.drop(text[:start])
			text = text[start:]
		}
		s.flood.drop(s.cleaner.text)
		s.cleaner = cleaner{text: s.cleaner.text[:0]}
		s.cleaned += s.flood.droppedBytes
		s.liveMu.Lock()
		for _, w := range []*window{&s.kept.rest, &s.live.rest, &s.tail} {
			w.droppedBytes += s.flood.droppedBytes
			w.droppedLines += s.flood.droppedLines
		}
		s.liveMu.Unlock()
	}
	for ; len(text) > 0; text = text[min(len(text), maxLine):] {
		s.shape(text[:min(len(text), maxLine)])
	}
	s.flood.reset()
	s.lastLooked = time.Now()
}

// shape passes on the lines that block completes.
func (s *Stream) shape(block []byte) {
	s.cleaner.write(block)
	text := s.cleaner.text
	end := completeLines(text)
	s.pass(s.mask(text[:end]))
	rest := text[end:]
	if len(rest) > maxLine {
		rest = s.mask(rest)
		end = runeStart(rest, max(0, len(rest)-lineOverlap))
		s.pass(rest[:end])
		rest = rest[end:]
	}
	s.cleaner.text = append(s.cleaner.text[:0], rest...)
}

// completeLines returns where the whole lines of text end. A private key
// counts as one line, so that Mask sees all of it.
func completeLines(text []byte) int {
	end := bytes.LastIndexByte(text, '\n') + 1
	for from := 0; ; {
		begin := bytes.Index(text[from:end], []byte("-----BEGIN "))
		if begin < 0 {
			return end
		}
		from += begin + 1
		if header, _, _ := bytes.Cut(text[from:], newline); !bytes.Contains(header, []byte("PRIVATE KEY")) {
			continue
		}
		length := bytes.Index(text[from:end], []byte("-----END "))
		if length < 0 {
			return bytes.LastIndexByte(text[:from], '\n') + 1
		}
		from += length
	}
}

func (s *Stream) mask(text []byte) []byte {
	if s.options.Mask == nil || len(text) == 0 {
		return text
	}
	return s.options.Mask(text)
}

func (s *Stream) pass(text []byte) {
	if len(text) == 0 {
		return
	}
	s.cleaned += len(text)
	if s.options.Save != nil {
		_, _ = s.options.Save.Write(text) // failing to save is its owner's to report
	}
	s.liveMu.Lock()
	s.live.write(text)
	s.liveMu.Unlock()
	if s.filter != nil {
		s.filter.apply(text, s.keep)
	} else {
		s.keep(text)
	}
}

func (s *Stream) keep(text []byte) {
	s.matched += len(text)
	if s.options.Tail > 0 {
		s.tail.write(text)
	} else {
		s.kept.write(text)
	}
}

// Live takes the unfiltered text that has come since the last call. Of a flood
// it returns the two ends, and the number of lines between them.
func (s *Stream) Live() (head string, skipped int, tail string) {
	s.liveMu.Lock()
	defer s.liveMu.Unlock()
	first, between, last := s.live.split(0)
	head, tail = string(first), string(last)
	s.live.head = s.live.head[:0]
	s.live.rest.reset()
	return head, between.lines, tail
}

// Result is a shaped stream.
type Result struct {
	Text string
	// Cuts names each stage that dropped something.
	Cuts []string
}

// Finish ends the stream.
func (s *Stream) Finish() Result {
	s.catchUp()
	s.cleaner.finish()
	s.pass(s.mask(s.cleaner.text))

	var result Result
	if s.filter != nil && s.matched < s.cleaned {
		result.Cuts = append(result.Cuts, "filter_regex")
	}
	if s.options.Tail > 0 {
		text := lastLines(s.tail.text[runeStart(s.tail.text, 0):], s.options.Tail)
		if len(text) < len(s.tail.text)+s.tail.droppedBytes {
			result.Cuts = append(result.Cuts, "tail_lines")
		}
		s.kept = newEnds(s.options.Limit)
		s.kept.write(text)
	}
	const roomForMark = 64
	head, between, tail := s.kept.split(roomForMark)
	result.Text = string(head)
	if between.bytes > 0 {
		result.Text += fmt.Sprintf("\n[… %d bytes, %d lines cut …]\n%s", between.bytes, between.lines, tail)
		result.Cuts = append(result.Cuts, "the size cap")
	}
	return result
}
