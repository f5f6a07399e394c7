package vetted

import (
	"errors"
	"strings"
)

// scanPrintf keeps out -v and %n, with which bash assigns to a variable.
func scanPrintf(_ *call, args []Arg) error {
	if len(args) > 0 && args[0] == (Arg{Text: "--"}) {
		args = args[1:]
	} else if len(args) > 0 && args[0].literal() && args[0].mayBeFlag() {
		return notVetted("flag", args[0].Text)
	}
	if len(args) == 0 {
		return lacks("a format")
	}
	if !args[0].literal() {
		return uncertain(args[0])
	}
	for format := args[0].Text; ; format = format[1:] {
		_, directive, found := strings.Cut(format, "%")
		if !found {
			return nil
		}
		format = strings.TrimLeft(directive, digits+"-+ #'.*")
		// A backslash may or may not hide the first of two percent signs.
		if format == "" || !madeOf(format[:1], "%aAbcdeEfFgGioqsuxX") || strings.Contains(args[0].Text, `\%`) {
			return notVetted("format", args[0].Text)
		}
	}
}

const (
	fileTests       = "-a -b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S"
	comparisonTests = "= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef"
)

func scanBracket(c *call, args []Arg) error {
	if len(args) == 0 || args[len(args)-1] != (Arg{Text: "]"}) {
		if err := scanTest(c, args); err != nil {
			return err
		}
		return lacks("its closing bracket")
	}
	return scanTest(c, args[:len(args)-1])
}

// scanTest keeps out -v, with which bash evaluates a subscript and so runs commands.
func scanTest(c *call, args []Arg) error {
	computed := false
	for i, a := range args {
		switch {
		case a.Splits || a.Globbed:
			return uncertain(a)
		case a.Computed:
			computed = true
		case a.Text == "-v" || a.Text == "-R":
			return notVetted("operator", a.Text)
		case i > 0 && among(args[i-1].Text, fileTests) && !a.mayBeFlag():
			c.Paths = append(c.Paths, Path{Text: a.Text, Access: Names})
		}
	}
	if computed && !operatorsAreCertain(args) {
		return errors.New("has a computed word that could become an operator")
	}
	return nil
}

// operatorsAreCertain follows POSIX, which fixes the meaning of up to four words by their count.
func operatorsAreCertain(args []Arg) bool {
	switch {
	case len(args) == 1:
		return true
	case len(args) == 2:
		return args[0].literal()
	case len(args) == 3 && args[1].literal() && among(args[1].Text, comparisonTests):
		return true
	}
	return len(args) <= 4 && args[0] == Arg{Text: "!"} && operatorsAreCertain(args[1:])
}
