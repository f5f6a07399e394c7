// Package shell reads a command as the shell would and lists everything that it
// may do: each call, redirect and piece of syntax that is not understood. It runs
// nothing, and leaves it to the gate to say what is allowed.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sayso/internal/vetted"
)

// Limits on the work for one command. Past them it is Unreadable.
const (
	maxBytes   = 64 << 10
	maxNesting = 100
	maxSteps   = 4000
	maxStates  = 16
)

// Kind is what a Part does.
type Kind int

// The kinds of Part.
const (
	// Call runs the program in Args.
	Call Kind = iota
	// Seen is a call that matters to deny rules only: a wrapper whose inside is
	// listed apart, or the inside of a call that is judged as a whole.
	Seen
	// Read and Write are redirects from and to Path.
	Read
	Write
	// Pattern is a glob, which was matched against the files as they are now.
	Pattern
	// Unclear is syntax whose effect is not known.
	Unclear
	// Unreadable is text that was not even searched for calls.
	Unreadable
)

// Part is one thing that a command may do.
type Part struct {
	Kind Kind
	// Text is the part as it was written.
	Text string
	// Dir is the folder that it happens in.
	Dir  string
	Args []vetted.Arg
	Path string
	// Why is a clause that says what is Unclear or Unreadable.
	Why string
	// Wrappers are the calls that it is inside of, such as env or sh -c.
	Wrappers [][]vetted.Arg
	// Repeats marks a Pattern in a loop, which is matched again after the later parts.
	Repeats bool
	// Input is the here-document that a call gets, as written.
	Input string
}

// Start is where a command begins.
type Start struct {
	Dir, UserHome string
	// POSIX is set for sh, which may be dash or bash.
	POSIX bool
	// Exported reports whether a variable is in the command's environment.
	Exported func(name string) bool
}

// Analyse lists the parts of a command, on every path that it could take.
func Analyse(command string, start Start) []Part {
	a := &analyser{Start: start, shared: new(shared)}
	a.script(command, state{dir: start.Dir})
	return a.parts
}

// shared spans the scripts inside a script.
type shared struct {
	parts        []Part
	steps, depth int
}

// analyser reads one script.
type analyser struct {
	Start
	*shared
	source   string
	wrappers [][]vetted.Arg
	// seenOnly is set inside a call that is judged as a whole.
	seenOnly bool
	// looping is set in a loop; ownShell if a subshell has begun since.
	looping, ownShell bool
}

func (a *analyser) script(source string, in state) {
	a.source = source
	whole := Part{Kind: Unreadable, Text: source}
	if len(source) > maxBytes || nesting(source) > maxNesting {
		whole.Why = "is too long or too deeply nested to check"
		a.add(whole)
		return
	}
	variant := syntax.LangBash
	if a.POSIX {
		variant = syntax.LangPOSIX
	}
	file, err := syntax.NewParser(syntax.Variant(variant), syntax.KeepComments(true)).Parse(strings.NewReader(source), "")
	if err != nil {
		whole.Why = "does not parse (" + err.Error() + ")"
		a.add(whole)
	} else if why := a.ambiguity(file); why != "" {
		a.add(Part{Kind: Unclear, Text: source, Why: why})
	}
	// The shell runs the lines before a syntax error.
	if file != nil && (err == nil || len(file.Stmts) > 0) {
		a.list(file.Stmts, []state{in})
	}
}

// ambiguity finds text that the parser and some shell might read differently.
func (a *analyser) ambiguity(file *syntax.File) string {
	source := a.source
	if strings.ContainsFunc(source, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r == 0x7f }) {
		return "holds a control character"
	}
	for line := range strings.Lines(a.withoutVerbatim(file)) {
		if joined, found := strings.CutSuffix(line, "\\\n"); found && (strings.Contains(joined, "#") || joined != "" && !strings.HasSuffix(joined, " ")) {
			return "joins two lines inside a word or after a #"
		}
	}
	if a.POSIX && slices.ContainsFunc([]string{"$'", `$"`, "$[", "&>", "((", "[["}, func(bashism string) bool { return strings.Contains(source, bashism) }) {
		return "holds syntax that one sh reads differently from another"
	}
	return ""
}

// withoutVerbatim blanks the text in which a backslash means nothing: single
// quotes and quoted here-documents.
func (a *analyser) withoutVerbatim(file *syntax.File) string {
	text := []byte(a.source)
	blank := func(node syntax.Node) {
		for i := int(node.Pos().Offset()); i < min(int(node.End().Offset()), len(text)); i++ {
			text[i] = 'x'
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			blank(node)
		case *syntax.Redirect:
			if node.Hdoc != nil && node.Word.Lit() == "" {
				blank(node.Hdoc)
			}
		case *syntax.CmdSubst:
			return false // old shells join lines in here whatever the quotes
		}
		return true
	})
	return string(text)
}

// nesting is a quick bound on how deep the parser would have to go.
func nesting(source string) (deepest int) {
	depth := 0
	for _, b := range []byte(source) {
		switch b {
		case '(', '{', '[':
			depth++
		case ')', '}', ']':
			depth = max(0, depth-1)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

func (a *analyser) add(part Part) {
	if a.seenOnly && part.Kind == Call {
		part.Kind = Seen
	} else if a.seenOnly && part.Kind != Seen {
		return
	}
	part.Wrappers = a.wrappers
	a.parts = append(a.parts, part)
}

func (a *analyser) text(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(a.source) {
		return a.source
	}
	return a.source[start:end]
}

func (a *analyser) unclear(node syntax.Node, why string) {
	a.add(Part{Kind: Unclear, Text: a.text(node), Why: why})
}

// giveUp marks a node as unclear, and still lists the calls in it for deny rules.
func (a *analyser) giveUp(node syntax.Node, in state, why string) {
	a.unclear(node, why)
	syntax.Walk(node, func(inner syntax.Node) bool {
		statement, ok := inner.(*syntax.Stmt)
		if ok {
			a.subshell().statement(statement, in)
		}
		return !ok
	})
}

// spend reports whether there is budget for one more step of work.
func (a *analyser) spend() bool {
	if a.depth > 4*maxNesting {
		a.steps = max(a.steps, maxSteps)
	}
	if a.steps++; a.steps == maxSteps+1 {
		a.parts = append(a.parts, Part{Kind: Unreadable, Text: a.source, Why: "is too long or too deeply nested to check"})
	}
	return a.steps <= maxSteps
}

func (a *analyser) subshell() *analyser {
	inner := *a
	inner.ownShell = true
	return &inner
}
