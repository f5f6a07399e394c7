package vetted

import (
	"errors"
	"runtime"
	"slices"
	"strings"
)

// scriptForms take a program in a language of their own.
var scriptForms = []form{
	{
		words: "sed", operands: "text*", scan: scanSedWords, check: checkSed,
		flags: "-Enrsuz -e! -i? --expression! --in-place? --null-data --quiet --regexp-extended --sandbox --separate --silent --unbuffered",
		pass: examples{
			"-n 10,20p a", "-n '/^func/,/^}/p' a", "-E -e 's/w/e/g' -e '$d' a", "'s|[^/]*$||'", "':a;N;$!ba;s/\\n/ /g' a",
			"-n '/x/{p;q}' glob:a glob:b", "'1i write this' a", "'s/[^/]*$//'", "-n '2,+3p;0~4=' a", "y/ab/cd/",
		},
		ask: examples{
			"-n 'w m' a", "'1W m'", "'1e ls'", "'r /etc/a'", "'R a'", "s/a/b/e", "'s/a/b/gw m'", "'s/a/b/ w m'", "-f script a",
			"-e p -e 'w m'", "p a -e 'w m'", "'w m' -e p", "$x a", "-n 1,$x a", "p $x", "glob:p glob:q", "--in-pl s/a/b/ a",
			"'s/[/]/w m/'", "'/x/{p;w m\n}'", "'-ibak/*' s/a/b/ a", "-i.bak 'w m' a", "':a;s/x/\\\nw m/'",
		},
	},
	{
		words: "awk|gawk|mawk|nawk", flags: "-Fv=", operands: "word file*", check: checkAwk,
		pass: examples{
			"'{print $1}' a", "-F: '$3 > 999 {print $1}' a", "-v n=$x 'NR>=n && /a|b/' a", "'{s+=$1} END {print s/NR}'",
			`'{ if (length($0) > 80) printf "%d > 80\n", NR }'`, "'{print ($1 > 2)}'", "'{print\nx = $1 > 2}'",
		},
		ask: examples{
			`'BEGIN{system("ls")}'`, `'{print > "m"}'`, `'{print 1,` + "\n" + `2 > "m"}'`, `'{printf("a") >> "m"}'`, `'{print | "sh"}'`,
			`'BEGIN{"ls" | getline}'`, `'BEGIN{getline x < "a"}'`, `'BEGIN{ARGV[1]="a";ARGC=2}1'`, `'@load "x"'`, "-f prog", "-i inplace 1 a",
			`'{x = a / 1; system("ls"); y = b / 1}'`, `'{if (1) /"/; system("ls") #"` + "\n}'", `'/[/"]/{system("ls")} #"'`,
			"1 /inet/tcp/0/host/80", "$x a", "1 $x", "-W exec a",
		},
	},
	{
		words: "jq", operands: "word file*", permutes: true, check: checkJq,
		flags: "-acCejMnrRsS --arg=~ --argjson=~ --ascii-output --color-output --compact-output --exit-status --indent= --join-output " +
			"--monochrome-output --null-input --raw-input --raw-output --rawfile=< --seq --slurp --slurpfile=< --sort-keys --stream --tab",
		pass: examples{"-r .name a.json", "--arg n $x '.[$n]'", ".include tsconfig.json", "--slurpfile a b ."},
		ask:  examples{`'import "a" as $a; .'`, `'include "a"; .'`, `'"a"|modulemeta'`, "-f prog", "-L dir .", "$x", "--rawfile a $x ."},
	},
}

// scanSedWords minds that BSD sed takes the word after a bare -i for the backup
// suffix, and so the first file for the script.
func scanSedWords(c *call, args []Arg) error {
	if runtime.GOOS == "linux" {
		return c.parse(args)
	}
	return c.parseEitherSed(args)
}

func (c *call) parseEitherSed(args []Arg) error {
	bsd := *c
	if err := c.parse(args); err != nil || !slices.Contains(c.values("-i"), "") {
		return err
	}
	i := slices.Index(args, Arg{Text: "-i"})
	if i < 0 || i+1 == len(args) || args[i+1] != (Arg{}) || len(c.values("-i")) > 1 {
		return errors.New("has -i without a suffix, which BSD sed reads in another way")
	}
	err := bsd.parse(slices.Concat(args[:i+1], args[i+2:]))
	c.Paths = distinct(append(c.Paths, bsd.Paths...))
	return err
}

func checkSed(c *call) error {
	suffixes := c.values("-i --in-place")
	if len(suffixes) > 0 {
		c.Effect = Edits
	}
	scripts, files := c.values("-e --expression"), c.operands
	if len(scripts) == 0 {
		if len(files) == 0 {
			return lacks("a script")
		}
		if !files[0].literal() {
			return uncertain(files[0])
		}
		scripts, files = []string{files[0].Text}, files[1:]
	}
	// Versions differ on what carries over from one -e to the next.
	if len(scripts) > 1 {
		scripts = append(scripts, strings.Join(scripts, "\n"))
	}
	for _, script := range scripts {
		if err := scanSed(script); err != nil {
			return err
		}
	}
	if err := c.reportAll(files, Contents); err != nil || len(suffixes) == 0 {
		return err
	}
	// With a star or a slash, GNU sed puts the backup somewhere else.
	if len(suffixes) > 1 || !madeOf(suffixes[0], wordChars+".~-") {
		return notVetted("backup suffix", suffixes[len(suffixes)-1])
	}
	for _, file := range files {
		c.Paths = append(c.Paths, Path{Text: file.Text, Access: Write, Globbed: file.Globbed})
		if suffixes[0] != "" {
			c.Paths = append(c.Paths, Path{Text: file.Text + suffixes[0], Access: Write, Globbed: file.Globbed})
		}
	}
	return nil
}

func checkAwk(c *call) error {
	if len(c.operands) == 0 {
		return lacks("a program")
	}
	for _, file := range c.operands[1:] {
		if strings.HasPrefix(file.Text, "/inet") { // to gawk, a socket
			return notVetted("operand", file.Text)
		}
	}
	return scanAwk(c.operands[0].Text)
}

// checkJq keeps out the ways in which a filter reads a file. A directive starts a
// statement, so a word that follows a dot or a quote is not one.
func checkJq(c *call) error {
	if len(c.operands) == 0 {
		return nil
	}
	filter := c.operands[0].Text
	loads := strings.Contains(filter, "modulemeta")
	for _, directive := range [...]string{"import", "include"} {
		parts := strings.Split(filter, directive)
		for _, before := range parts[:len(parts)-1] {
			loads = loads || before == "" || !madeOf(before[len(before)-1:], wordChars+`."`)
		}
	}
	if loads {
		return errors.New("has a jq filter that may load a file")
	}
	return nil
}
