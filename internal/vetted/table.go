package vetted

import (
	"slices"
	"strings"
	"sync"
)

// A form is one rule of the table.
type form struct {
	// words are the program and its subcommands. A bar separates alternatives. A last
	// word with a dash, as in "make --version", passes only with no other word.
	words  string
	effect Effect
	// flags lists the vetted flags. "-abc" is three of them, and "-#" is a dash and a
	// number. A mark at the end says what follows the flag; see the constants in flags.go.
	flags string
	// operands lists the kinds of the operands, all optional; a star repeats the last.
	// The kinds are in operandOf.
	operands string
	// group marks a form that only holds the flags which come before a subcommand.
	group bool
	// permutes says that every version of the program reads flags after operands.
	// Other forms must also pass with those flags taken for operands, as on BSD.
	permutes bool
	// wholeWords says that flags are neither clustered nor joined to their values,
	// so that "-abc" in flags is one flag.
	wholeWords bool
	// harmless says that no argument at all makes the program do more than look at
	// names, so computed words may stand anywhere.
	harmless bool
	// check judges what the lists cannot say, once the words are sorted.
	check func(*call) error
	// scan replaces the usual parser for a program with a grammar of its own.
	scan func(*call, []Arg) error
	// pass and ask are arguments to put after words. The tests run them.
	pass, ask examples
}

// In examples $x is a computed word, $@ one that splits, and glob:a a match of a pattern.
type examples []string

func table() [][]form {
	return [][]form{nameForms, textForms, searchForms, scriptForms, gitForms, toolForms, systemForms, serviceForms, networkForms, containerForms, editForms}
}

// A node is one word of one or more forms.
type node struct {
	word     string
	form     *form
	children []*node
}

var tree = sync.OnceValue(func() *node {
	root := &node{}
	for _, forms := range table() {
		for i := range forms {
			root.add(strings.Fields(forms[i].words), &forms[i])
		}
	}
	return root
})

func (n *node) add(words []string, f *form) {
	if len(words) == 0 {
		n.form = f
		return
	}
	for word := range strings.SplitSeq(words[0], "|") {
		i, found := n.search(word)
		if !found {
			n.children = slices.Insert(n.children, i, &node{word: word})
		}
		n.children[i].add(words[1:], f)
	}
}

func (n *node) search(word string) (int, bool) {
	return slices.BinarySearchFunc(n.children, word, func(c *node, w string) int { return strings.Compare(c.word, w) })
}

func (n *node) child(word string) *node {
	if i, found := n.search(word); found {
		return n.children[i]
	}
	return nil
}

func (n *node) runs() bool      { return n.form != nil && !n.form.group }
func (n *node) readsOnly() bool { return n.runs() && n.form.effect == ReadsOnly }

func (n *node) hasSubcommands() bool {
	return slices.ContainsFunc(n.children, func(c *node) bool { return !isQuery(c.word) })
}

func isQuery(word string) bool { return strings.HasPrefix(word, "-") }
