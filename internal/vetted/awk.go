package vetted

import (
	"errors"
	"strconv"
	"strings"
)

var (
	errAwkWrites = errors.New("has an awk program that may write a file")
	errAwkRuns   = errors.New("has an awk program that runs a command or loads code")
	errAwkReads  = errors.New("has an awk program that may read another file")
	errAwkUnsure = errors.New("has an awk program that is not understood")
)

// awkReserved are the words after which versions may disagree on what a slash starts.
const awkReserved = "BEGIN END BEGINFILE ENDFILE break case continue default delete do else exit for func function getline if in " +
	"length next nextfile return switch while atan2 close cos exp fflush gsub index int log match rand sin split sprintf " +
	"sqrt srand sub substr tolower toupper and asort asorti compl gensub isarray lshift mktime or patsplit rshift " +
	"strftime strtonum systime typeof xor"

// A slash is what a slash would mean after the token just read.
type slash int

const (
	startsRegexp slash = iota
	divides
	ambiguous
)

type awkScanner struct {
	cursor
	slash slash
	// parens has, for each open parenthesis, the meaning of a slash after its close.
	parens []slash
	// lastWord is the token just read, if it was a word.
	lastWord string
	// printing is whether this is a print statement, begun inside printDepth parentheses.
	printing   bool
	printDepth int
	// A getline reads from a file only by a less-than sign.
	getline, less bool
}

// scanAwk passes a program that reads only its operands and writes only to standard output.
func scanAwk(program string) error {
	s := awkScanner{cursor: cursor{program}}
	for s.span(blanks); s.rest != ""; s.span(blanks) {
		word := s.span(wordChars + ".")
		var err error
		if word != "" {
			err = s.word(word)
		} else {
			err = s.symbol()
		}
		if err != nil {
			return err
		}
		s.lastWord = word
	}
	if s.getline && s.less {
		return errAwkReads
	}
	return nil
}

func (s *awkScanner) word(word string) error {
	s.slash = divides
	switch {
	case isNumber(word[:1]) || strings.Contains(word, "."):
		// A number ends where it can, so 1system would be two tokens.
		if _, err := strconv.ParseFloat(word, 64); err != nil || !madeOf(word, digits+".eE") {
			return errAwkUnsure
		}
	case among(word, "system extension"):
		return errAwkRuns
	case among(word, "ARGV ARGC SYMTAB FUNCTAB bindtextdomain dcgettext dcngettext"):
		return errAwkReads
	case word == "print" || word == "printf":
		if s.printing {
			return errAwkUnsure
		}
		s.printing, s.printDepth, s.slash = true, len(s.parens), startsRegexp
	case among(word, awkReserved):
		s.getline = s.getline || word == "getline"
		s.slash = ambiguous
	}
	return nil
}

func (s *awkScanner) symbol() error {
	before := s.slash
	s.slash = startsRegexp
	switch b := s.next(); b {
	case '#':
		s.line()
		s.slash = before
	case '\n':
		// After a comma or an operator, the statement goes on.
		if s.printing && (before == divides || s.lastWord == "print") && len(s.parens) == 0 {
			s.printing = false
		}
		if len(s.parens) > 0 && before != startsRegexp {
			return errAwkUnsure
		}
	case ';', '}':
		s.printing = false
	case '"':
		s.slash = divides
		return s.quoted('"')
	case '/':
		if before == ambiguous {
			return errAwkUnsure
		}
		if before == startsRegexp {
			s.slash = ambiguous
			return s.quoted('/')
		}
		if s.at("=") { // some versions take /= for the start of a regular expression
			return errAwkUnsure
		}
	case '(':
		after := divides
		if among(s.lastWord, "if while for switch") {
			after = ambiguous
		}
		s.parens = append(s.parens, after)
	case ')':
		if len(s.parens) == 0 || s.printing && len(s.parens) == s.printDepth {
			return errAwkUnsure
		}
		s.slash, s.parens = s.parens[len(s.parens)-1], s.parens[:len(s.parens)-1]
	case ']':
		s.slash = divides
	case '+', '-':
		if s.take(string(b)) {
			s.slash = ambiguous
		}
	case '$':
		s.slash = ambiguous
	case '>':
		if s.at(">") || s.printing && len(s.parens) == s.printDepth {
			return errAwkWrites
		}
	case '<':
		s.less = true
	case '|':
		if !s.take("|") {
			return errAwkRuns
		}
	case '@':
		return errAwkRuns
	case '{', '[', ',', '=', '!', '~', '&', '*', '%', '^', '?', ':':
	default:
		return errAwkUnsure
	}
	return nil
}

// quoted takes the rest of a string or a regular expression.
func (s *awkScanner) quoted(end byte) error {
	for {
		switch s.next() {
		case 0, '\n':
			return errAwkUnsure
		case end:
			return nil
		case '\\':
			if s.next() == '\n' {
				return errAwkUnsure
			}
		case '[':
			if end == '/' && !s.plainBracket() {
				return errAwkUnsure
			}
		}
	}
}

// plainBracket takes a bracket expression that every awk ends at the same place.
func (s *awkScanner) plainBracket() bool {
	inside, ok := s.bracket()
	return ok && strings.Count(inside, "/") == strings.Count(strings.ReplaceAll(inside, `\\`, ""), `\/`) &&
		strings.Count(inside, "[") == strings.Count(inside, "[:")
}
