package vetted

import (
	"slices"
	"strings"
)

var searchForms = []form{
	{
		words: "grep|egrep|fgrep", operands: "text*", permutes: true, check: checkGrep,
		flags: "-abcEFGhHiIlLnoPqrRsTUvwxzZ0123456789 -ABCm= -e~ -f< --after-context= --basic-regexp --before-context= " +
			"--binary-files= --byte-offset --color? --colour? --context: --count --dereference-recursive --exclude= --exclude-dir= " +
			"--extended-regexp --file< --files-with-matches --files-without-match --fixed-strings --group-separator: --ignore-case " +
			"--include* --initial-tab --invert-match --label: --line-buffered --line-number --line-regexp --max-count= --no-filename " +
			"--no-group-separator --no-messages --null --null-data --only-matching --perl-regexp --quiet --recursive --regexp~ " +
			"--silent --text --with-filename --word-regexp",
		pass: examples{"-rn 'a|b' . --include='*.go'", "-nC 3 x a", "-e -x -e $x a", "-- $x a", "a$x b", "-A5 x glob:a glob:b"},
		ask:  examples{"$x a", "x $x", "-l x $@", "glob:a glob:b", "-d recurse x", "--inc=a x", "--context 3 x", "-f $x a", "-r --include=$x a"},
	},
	{
		words: "rg", operands: "text*", permutes: true, check: checkRipgrep,
		flags: "-0abcFHiIlLnNopPqsSuUvwx. -ABCdjmMrtT= -e~ -f< -g! --after-context= --before-context= --byte-offset " +
			"--case-sensitive --color= --column --context= --count --count-matches --file< --files --files-with-matches " +
			"--files-without-match --fixed-strings --follow --glob! --heading --hidden --ignore-case --invert-match --json " +
			"--line-number --line-regexp --max-columns= --max-columns-preview --max-count= --max-depth= --max-filesize= --multiline " +
			"--multiline-dotall --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages " +
			"--null --only-matching --passthru --pcre2 --pretty --quiet --regexp~ --replace= --smart-case --sort= --sortr= --stats " +
			"--text --threads= --trim --type= --type-list --type-not= --unrestricted --vimgrep --with-filename --word-regexp",
		pass: examples{"-n x", "--files -g '*.go' src", "-tpy -C2 x a b"},
		ask:  examples{"--pre sh x", "--pre=sh x", "-z x", "--hostname-bin=sh x", "-f=/etc/a", "--ignore-file a x", "$x"},
	},
}

// searched returns the operands that are not the pattern.
func (c *call) searched() ([]Arg, error) {
	if c.has("-e -f --regexp --file --files --type-list") {
		return c.operands, nil
	}
	if len(c.operands) == 0 {
		return nil, lacks("a pattern")
	}
	if c.operands[0].Globbed {
		return nil, uncertain(c.operands[0])
	}
	return c.operands[1:], nil
}

func (c *call) search(access Access) error {
	paths, err := c.searched()
	if err != nil {
		return err
	}
	if len(paths) == 0 && access != Contents {
		paths = []Arg{{Text: "."}}
	}
	return c.reportAll(paths, access)
}

func checkGrep(c *call) error {
	switch {
	case c.has("-R --dereference-recursive"):
		return c.search(LinkedTree)
	case c.has("-r --recursive"):
		return c.search(Tree)
	}
	return c.search(Contents)
}

func checkRipgrep(c *call) error {
	if c.has("--files --type-list") {
		return c.search(Names)
	}
	globs := slices.DeleteFunc(c.values("-g --glob"), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	for _, glob := range globs {
		c.Paths = append(c.Paths, Path{Text: strings.TrimPrefix(glob, "="), Access: Selects})
	}
	switch {
	case c.has("-L --follow"):
		return c.search(LinkedTree)
	// A glob or a type that matches a dot file brings it into the search.
	case c.has("-. --hidden -t --type") || len(globs) > 0 || len(c.values("-u --unrestricted")) > 1:
		return c.search(Tree)
	}
	return c.search(VisibleTree)
}
