package templates

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A heredoc is a here-document. bash cuts its body out line by line before it
// looks at any quoting, so some values cannot be written in one at all.
type heredoc struct {
	delimiter   string // without quote characters
	quoted      bool
	stripsTabs  bool
	substituted bool // it is inside $(...)
}

func newHeredoc(redirect *syntax.Redirect) *heredoc {
	var word strings.Builder
	_ = syntax.NewPrinter().Print(&word, redirect.Word) // a Builder cannot fail
	name := withoutQuotes(word.String())
	return &heredoc{delimiter: name, quoted: name != word.String(), stripsTabs: redirect.Op == syntax.DashHdoc}
}

func withoutQuotes(text string) string {
	return strings.NewReplacer(`$'`, "", `$"`, "", `'`, "", `"`, "", `\`, "").Replace(text)
}

// check looks at the lines that the value at command[start:end] touches.
func (h *heredoc) check(command string, start, end int) error {
	before, value, after := command[:start], command[start:end], command[end:]
	if !h.quoted {
		before, after = joinContinued(before), joinContinued(after)
	}
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	if h.stripsTabs && strings.Contains("\n"+strings.TrimLeft(before, "\t")+value, "\n\t") {
		return errors.New("<<- would strip the tab that starts one of its lines; use << in the template")
	}
	for line := range strings.SplitSeq(before+value+after, "\n") {
		if h.stripsTabs {
			line = strings.TrimLeft(line, "\t")
		}
		// Inside $(...), bash also stops at a line such as "END)".
		rest, starts := strings.CutPrefix(withoutQuotes(line), h.delimiter)
		if starts && (rest == "" || h.substituted && strings.Contains(rest, ")")) {
			return errors.New("one of its lines would end the here-document; change that line, or the template's delimiter")
		}
	}
	return nil
}

// joinContinued removes each line break that a backslash escapes.
func joinContinued(text string) string {
	return strings.NewReplacer(`\\`, `\\`, "\\\n", "").Replace(text)
}
