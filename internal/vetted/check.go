// Package vetted knows which calls of which programs only read, and which files
// they read. It judges one argument list at a time. It must not know about shell
// syntax, the file system, the workspace or the user's rules.
//
// It trusts the installed programs, the environment and the configuration that a
// program finds by itself, such as a repository's .git/config.
package vetted

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnknown says that the program, or its subcommand, is not in the table.
var ErrUnknown = errors.New("is not a vetted read-only command")

// An incomplete call is vetted as far as it goes, and more words could make it pass.
type incomplete struct{ error }

func lacks(what string) error { return incomplete{errors.New("lacks " + what)} }

func notVetted(what, word string) error {
	return fmt.Errorf("has the %s %s, which is not vetted as read-only", what, shown(word))
}

// shown makes a word fit in a one-line reason.
func shown(word string) string {
	if len(word) > 40 || word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Sprintf("%.40q", word)
	}
	return word
}

// uncertain explains why a computed or globbed word cannot stand where it does.
func uncertain(a Arg) error {
	if a.Computed {
		return errors.New("has an argument that is only known when it runs")
	}
	return errors.New("has a file pattern where a single word belongs")
}

func (a Arg) literal() bool { return !a.Computed && !a.Globbed }

// mayBeFlag reports whether the word is, or could turn out to be, a flag.
func (a Arg) mayBeFlag() bool {
	if a.Computed {
		return a.Splits || a.Text == "" || a.Text[0] == '-'
	}
	return len(a.Text) > 1 && a.Text[0] == '-'
}

// Check says what a call does, if it is a vetted form. args[0] is a bare program
// name. An error is a clause that reads after the quoted command.
func Check(args []Arg) (Use, error) {
	use, err := judge(args)
	if err == nil {
		return use, nil
	}
	if errors.Is(err, ErrUnknown) {
		return Use{}, ErrUnknown
	}
	return Use{}, err
}

// Unwrap lets a missing subcommand be both incomplete and ErrUnknown.
func (e incomplete) Unwrap() error { return e.error }

// judge is Check, but with an error it keeps what it has learned so far.
func judge(args []Arg) (Use, error) {
	if len(args) == 0 || !args[0].literal() {
		return Use{}, ErrUnknown
	}
	at := tree().child(family(args[0].Text))
	if at == nil {
		return Use{}, ErrUnknown
	}
	c := call{Use: Use{Form: []string{args[0].Text}}, inner: Check}
	rest := args[1:]
	if len(rest) == 1 && rest[0].literal() {
		word := rest[0].Text
		if query := at.child(word); query != nil && isQuery(word) {
			return Use{Form: append(c.Form, word)}, nil
		}
		if (word == "--version" || word == "--help") && at.readsOnly() {
			return c.Use, nil
		}
	}
	for at.hasSubcommands() {
		lead := c
		lead.form = at.form
		after, err := lead.leadingFlags(rest)
		var next *node
		if err == nil && len(after) > 0 && after[0].literal() && !isQuery(after[0].Text) {
			next = at.child(after[0].Text)
		}
		switch {
		case next != nil:
			c, at, rest = lead, next, after[1:]
			c.Form = append(c.Form, next.word)
		case at.runs():
			return c.run(at.form, rest)
		case err != nil:
			return c.Use, err
		case len(after) == 0:
			return c.Use, incomplete{ErrUnknown}
		default:
			return c.Use, ErrUnknown
		}
	}
	if !at.runs() {
		return c.Use, ErrUnknown
	}
	return c.run(at.form, rest)
}

// family drops the version from names such as python3.12.
func family(program string) string {
	for _, name := range [...]string{"python3", "pip3"} {
		if minor, ok := strings.CutPrefix(program, name+"."); ok && isNumber(minor) {
			return name
		}
	}
	return program
}

// A call is an argument list on its way to becoming a Use.
type call struct {
	Use
	form     *form
	flags    []flag
	operands []Arg
	// folder is where the program goes before it looks at paths, as with git -C.
	folder string
	// inner judges a command that this one runs.
	inner func([]Arg) (Use, error)
}

// run judges the words after the form's own.
func (c call) run(f *form, args []Arg) (Use, error) {
	c.form, c.Effect = f, f.effect
	if i := slices.IndexFunc(args, func(a Arg) bool { return a.Computed }); i >= 0 && f.effect == Network {
		return c.Use, uncertain(args[i])
	}
	var err error
	if f.scan != nil {
		err = f.scan(&c, args)
	} else {
		err = c.parse(args)
	}
	return c.Use, err
}

// report records a path. A dash is standard input to a reader, but a file to a writer.
func (c *call) report(a Arg, access Access) error {
	if a.Computed {
		if access == Names {
			return nil
		}
		return errors.New("names a file that is only known when it runs")
	}
	if a.Text == "-" && access != Write {
		return nil
	}
	if c.folder != "" && access != Selects {
		a.Text = below(c.folder, a.Text)
	}
	c.Paths = append(c.Paths, Path{Text: a.Text, Access: access, Globbed: a.Globbed})
	return nil
}

func (c *call) reportAll(args []Arg, access Access) error {
	for _, a := range args {
		if err := c.report(a, access); err != nil {
			return err
		}
	}
	return nil
}

// below joins without cleaning, since link/.. is not the folder that holds link.
func below(folder, path string) string {
	if folder == "" || strings.HasPrefix(path, "/") {
		return path
	}
	return strings.TrimSuffix(folder, "/") + "/" + path
}

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

const (
	digits    = "0123456789"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	wordChars = letters + digits + "_"
)

func madeOf(s, chars string) bool { return strings.Trim(s, chars) == "" }
func isNumber(s string) bool      { return s != "" && madeOf(s, digits) }
