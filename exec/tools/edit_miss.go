package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// The nearest lines are those that hold the most of a sample of short pieces of old.
	missPieceSize  = 4
	mostMissPieces = 48
	mostMissLines  = 30
)

var errNoEditMatch = errors.New("no match for old")

// explainMiss says that old is not in text, and shows what comes closest.
func explainMiss(text endedText, old string, room int) error {
	lines := strings.Split(strings.TrimSuffix(text.plain, "\n"), "\n")
	if first, last, found := findDespiteSpaces(lines, old); found {
		return fmt.Errorf("%w: only whitespace differs (check tabs against spaces). The real lines, each after its number and a tab:%s",
			errNoEditMatch, quoteLines(lines, first, last, room))
	}
	if first, found := findNearest(lines, old); found {
		return fmt.Errorf("%w. The nearest lines, each after its number and a tab:%s",
			errNoEditMatch, quoteLines(lines, max(first, 0), first+countLines(old)-1, room))
	}
	return fmt.Errorf("%w, and nothing like it; read the file and copy the text exactly, without line numbers", errNoEditMatch)
}

func findDespiteSpaces(lines []string, old string) (first, last int, found bool) {
	var dense strings.Builder
	ends := make([]int, len(lines))
	for i, line := range lines {
		dense.WriteString(withoutSpaces(line))
		ends[i] = dense.Len()
	}
	old = withoutSpaces(old)
	at := strings.Index(dense.String(), old)
	first, _ = slices.BinarySearch(ends, at+1)
	last, _ = slices.BinarySearch(ends, at+len(old))
	return first, last, at >= 0 && old != ""
}

// findNearest returns the index of the line at which old would best begin.
func findNearest(lines []string, old string) (first int, found bool) {
	type piece struct {
		text string
		line int
	}
	var pieces []piece
	for i, line := range strings.Split(old, "\n") {
		for line = strings.TrimSpace(line); len(line) >= missPieceSize; line = line[missPieceSize/2:] {
			pieces = append(pieces, piece{line[:missPieceSize], i})
		}
	}
	votes, sampled := map[int]int{}, 0
	for p := 0; p < len(pieces); p += 1 + len(pieces)/mostMissPieces {
		sampled++
		for i, line := range lines {
			if strings.Contains(line, pieces[p].text) {
				start := i - pieces[p].line
				if votes[start]++; votes[start] > votes[first] {
					first = start
				}
			}
		}
	}
	return first, 3*votes[first] > sampled
}

func quoteLines(lines []string, first, last, room int) string {
	var text strings.Builder
	for i := first; i <= min(last, len(lines)-1); i++ {
		line := fmt.Sprintf("\n%d\t%s", i+1, lineExcerpt([]byte(lines[i]), 0, min(widestReadLine, room/2)))
		if i-first == mostMissLines || text.Len()+len(line) > room {
			fmt.Fprintf(&text, "\n[go on with read, offset %d]", i+1)
			break
		}
		text.WriteString(line)
	}
	return text.String()
}
