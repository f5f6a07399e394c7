package shape

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// lineFilter keeps the lines that match a pattern.
type lineFilter struct {
	pattern *regexp.Regexp
	// words is set for the usual kind of pattern, such as fail|error. Searching a
	// block for them is some hundred times quicker than matching each line.
	words [][]byte
}

func newLineFilter(pattern *regexp.Regexp) *lineFilter {
	filter := &lineFilter{pattern: pattern}
	for word := range strings.SplitSeq(strings.TrimPrefix(pattern.String(), "(?i)"), "|") {
		if regexp.QuoteMeta(word) != word || plainPrefix([]byte(word)) < len(word) {
			return &lineFilter{pattern: pattern}
		}
		filter.words = append(filter.words, bytes.ToLower([]byte(word)))
	}
	return filter
}

func (f *lineFilter) apply(block []byte, keep func(line []byte)) {
	if f.words != nil {
		lower := bytes.ToLower(block)
		if !slices.ContainsFunc(f.words, func(word []byte) bool { return bytes.Contains(lower, word) }) {
			return
		}
	}
	var previous []byte
	matched := false
	for line := range bytes.Lines(block) {
		if !bytes.Equal(line, previous) {
			previous, matched = line, f.pattern.Match(bytes.TrimSuffix(line, newline))
		}
		if matched {
			keep(line)
		}
	}
}
