package vetted

import (
	"errors"
	"slices"
	"strings"
)

var errShowsEnvironments = errors.New("may show the environment of other processes")

// scanPs mends two common spellings for the parser.
func scanPs(c *call, args []Arg) error {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		switch a := args[i]; {
		case !a.literal():
			return uncertain(a)
		case i == 0 && strings.HasPrefix(a.Text, "-a") && madeOf(a.Text[1:], "afuwx"):
			args[i].Text = a.Text[1:]
		case a.Text == "--sort" && i+1 < len(args) && args[i+1].literal():
			args[i].Text = "--sort=" + args[i+1].Text
			args = slices.Delete(args, i+1, i+2)
		}
	}
	return c.parse(args)
}

// checkPs keeps other processes' environments, and the keys in them, out of the
// output. In BSD syntax e shows them, and procps falls back to that syntax for -e
// whenever the other flags conflict.
func checkPs(c *call) error {
	columns := c.values("-o -O --format -C -g -G -u")
	for i := 0; i < len(c.operands); i++ {
		word := c.operands[i].Text
		switch {
		case madeOf(word, digits+","):
		case !madeOf(strings.TrimSuffix(word, "o"), "acfhjlmruvwx"):
			return notVetted("operand", word)
		case strings.HasSuffix(word, "o") && i+1 < len(c.operands):
			i++
			columns = append(columns, c.operands[i].Text)
		}
	}
	if strings.Contains(strings.ToLower(strings.Join(columns, ",")), "env") {
		return errShowsEnvironments
	}
	if !c.has("-e") {
		// Where the fallback takes no value for a flag, the value is more letters.
		return c.eachValue("-C -g -G -u", func(s string) bool {
			return !strings.HasPrefix(strings.TrimLeft(s, bsdSwitches), "e") || !madeOf(s, bsdSwitches+"ekopqtOU") && !strings.ContainsAny(s, "kopqtOU")
		})
	}
	only := func(names string) bool {
		return !slices.ContainsFunc(c.flags, func(f flag) bool {
			return !among(f.name, names) && !among(f.name, "-e -w --no-header --no-headers --sort")
		})
	}
	if len(c.operands) > 0 || len(c.values("--sort")) > 1 || !only("-o --forest") && !only("-f -l -L") && !only("-F") && !only("-f -H") && !only("-f --forest") {
		return errShowsEnvironments
	}
	return nil
}

// bsdSwitches are the letters, but for e, that procps accepts with no dash and no value.
const bsdSwitches = "acfghjlmnrsuvwxHLMSTVXZ"
