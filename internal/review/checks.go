package review

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sayso/internal/secrets"
)

type leftover struct {
	extensions string
	call       *regexp.Regexp
}

// leftovers omits plain printing wherever that is how programs write their output.
var leftovers = sync.OnceValue(func() []leftover {
	const scripts = ".js .jsx .mjs .cjs .ts .tsx .vue .svelte"
	row := func(extensions, call string) leftover {
		return leftover{extensions, regexp.MustCompile(`^\s*(?:` + call + `)`)}
	}
	return []leftover{
		row(scripts, `debugger\s*(;|$)|console\.(log|debug|trace|dir)\(`),
		row(".py", `breakpoint\(\)|(import i?pdb;\s*)?(i?pdb|pudb)\.set_trace\(`),
		row(".go", `spew\.Dump\(|runtime\.Breakpoint\(|println\(`),
		row(".rb", `binding\.(pry|irb)\b|(byebug|debugger)\s*$`),
		row(".rs", `[^/"]*\bdbg!\(`),
		row(".php", `(var_dump|dd|xdebug_break)\(`),
		row(".java .kt", `\w+\.printStackTrace\(\)|Thread\.dumpStack\(`),
		row(".cs", `Debugger\.(Break|Launch)\(`),
		row(".ex .exs", `(\|> )?(IO\.inspect|IEx\.pry|dbg)\b`),
		row(scripts+" .py .go .rb .rs .php .java .kt .cs .c .cc .cpp .swift .sh",
			`[\w.]*(?i:print\w*!?|puts|echo|writeline)[( ]\s*f?["'](DEBUG|debug:|HERE\b|XXX)`),
	}
})

// check looks at the added lines and at the file as a whole.
func (c *change) check() (findings []Finding) {
	if c.deleted {
		return nil
	}
	add := func(number int, kind, text string, serious bool) {
		findings = append(findings, Finding{c.path, number, kind, text, serious})
	}
	if secrets.IsFile(c.path) {
		add(0, "secret", "a file whose name says that it holds credentials", true)
		return findings
	}
	if c.size > hugeFile {
		add(0, "huge file", fmt.Sprintf("%.1f MiB; its contents were not checked", float64(c.size)/(1<<20)), false)
	}
	rules := slices.DeleteFunc(slices.Clone(leftovers()), func(l leftover) bool {
		return !slices.Contains(strings.Fields(l.extensions), path.Ext(c.path))
	})
	isTest := IsTest(c.path) || path.Ext(c.path) == ".rs"
	for _, l := range c.lines {
		first, _, _ := strings.Cut(strings.TrimSuffix(l.text, "\r"), " ")
		switch {
		case l.sign != '+':
		case l.secret != "":
			add(l.number, "secret", l.secret, true)
		case first == "<<<<<<<" || first == ">>>>>>>": // ======= alone also underlines headings
			add(l.number, "conflict marker", "an unfinished merge", true)
		case isTest && skipsTests().MatchString(l.text):
			add(l.number, "skipped test", excerpt(l.text), false)
		case slices.ContainsFunc(rules, func(rule leftover) bool { return rule.call.MatchString(l.text) }):
			add(l.number, "debug leftover", excerpt(l.text), false)
		}
	}
	return findings
}

func excerpt(text string) string { return fmt.Sprintf("%.100s", strings.TrimSpace(text)) }
