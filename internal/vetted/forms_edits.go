package vetted

import "strings"

// editForms change only the paths that they name. So does sed -i, among scriptForms.
var editForms = []form{
	{
		words: "tee", effect: Edits, flags: "-ai --append --ignore-interrupts", operands: "write*",
		pass: examples{"a", "-a a b", "-"}, ask: examples{"$x", "a$x", "--app a"},
	},
	{
		words: "mkdir", effect: Edits, flags: "-pv --parents --verbose", operands: "write*", check: checkMkdir,
		pass: examples{"-p a/b ../c"}, ask: examples{"-m 777 a", "-p /new/../work/a", "$x"},
	},
	{
		words: "touch", effect: Edits, flags: "-acm -dt= --date= --no-create", operands: "write*",
		pass: examples{"a b", "-d yesterday a"}, ask: examples{"-h a", "$x"},
	},
}

// checkMkdir minds that mkdir -p new/../a creates new too, which the path does not lead to.
func checkMkdir(c *call) error {
	return c.eachOperand(func(path string) bool {
		named := false
		for part := range strings.SplitSeq(path, "/") {
			if part == ".." && named {
				return false
			}
			named = named || !madeOf(part, ".") || len(part) > 2
		}
		return true
	})
}
