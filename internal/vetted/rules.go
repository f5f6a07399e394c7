package vetted

import (
	"errors"
	"slices"
)

// interpreters run whatever program they are given.
const interpreters = "python python2 python3 pypy pypy3 ipython node nodejs deno bun perl ruby irb php lua luajit " +
	"java R Rscript julia tclsh expect osascript pwsh sh bash dash zsh ksh fish csh tcsh ash busybox"

// Governs reports whether an allowlist rule with these words allows only the forms
// that Check passes as ReadsOnly or Network. It is false when the words name
// something beyond the table, such as git fetch, sed -i or make.
func Governs(words []string) bool {
	if len(words) == 1 && among(family(words[0]), interpreters) {
		return true
	}
	args := make([]Arg, len(words))
	for i, word := range words {
		args[i].Text = word
	}
	use, err := judge(args)
	return use.Effect != Edits && (err == nil || errors.As(err, &incomplete{}))
}

// Starter returns the words of every ReadsOnly form, in sorted order.
func Starter() [][]string {
	var all [][]string
	var walk func(*node, []string)
	walk = func(n *node, words []string) {
		if n.readsOnly() {
			all = append(all, words)
		}
		for _, c := range n.children {
			walk(c, append(slices.Clone(words), c.word))
		}
	}
	walk(tree(), nil)
	return all
}
