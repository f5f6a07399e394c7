package vetted

// nameForms read no file's contents.
var nameForms = []form{
	{
		words: "ls", operands: "name*", harmless: true, check: hereByDefault,
		flags: "-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ@eO -ITw= --all --almost-all --author --classify? --color? " +
			"--dereference --directory --escape --file-type --format= --full-time --group-directories-first --hide= " +
			"--human-readable --ignore= --indicator-style= --inode --literal --no-group --numeric-uid-gid --quote-name " +
			"--quoting-style= --recursive --reverse --si --size --sort= --time= --time-style= --width= --block-size= --context",
		pass: examples{"", "-la sub", "sub -R", "$@", "--color=auto glob:a glob:b"}, ask: examples{"--rec", "--all=x"},
	},
	{
		words: "stat", operands: "name*", harmless: true,
		flags: "-Lftx -c= --dereference --file-system --terse --format= --printf=",
		pass:  examples{"-c %s a", "$@"}, ask: examples{"--form=%s a"},
	},
	{
		words: "readlink|realpath", operands: "name*", harmless: true,
		flags: "-efmnqsvzLP --canonicalize --canonicalize-existing --canonicalize-missing --no-symlinks --relative-to= --relative-base=",
		pass:  examples{"-e a", "$x"}, ask: examples{"--bogus"},
	},
	{
		words: "basename|dirname", flags: "-az -s= --multiple --suffix= --zero", operands: "text*", harmless: true,
		pass: examples{"a/b.txt", "$@"}, ask: examples{"--bogus"},
	},
	{words: "pwd", flags: "-LP", harmless: true, pass: examples{"", "-P"}, ask: examples{"-x"}},
	{
		words: "du", operands: "name*", check: hereByDefault,
		flags: "-0abcDhHkLlmPsSx -Bdt= --all --apparent-size --block-size= --bytes --exclude= --human-readable --inodes " +
			"--max-depth= --one-file-system --separate-dirs --si --summarize --threshold= --time? --total",
		pass: examples{"-sh glob:a glob:b", "-h . --max-depth=1", "-s ./$x"}, ask: examples{"--files0-from=a", "-X a", "$x"},
	},
	{
		words: "tree", operands: "name*", wholeWords: true, permutes: true, check: hereByDefault,
		flags: "-a -d -f -F -h -i -l -p -s -u -g -D -C -n -t -r -v -x -J -ad -af -ah -aF -fi -if -L= -aL= -dL= -I= -P= " +
			"--charset= --dirsfirst --du --filelimit= --gitignore --matchdirs --noreport --prune --sort=",
		pass: examples{"", "-L 2 -I node_modules src"}, ask: examples{"-o out", "-Lo 2 out", "-R -L 1", "--fromfile a"},
	},
	{
		words: "find", scan: scanFind,
		pass: examples{
			"", ". -name '*.go' -type f", "-L a b ( -mtime -1 -o ! -empty ) -print0", ". -name $x", ". -name -delete",
			". -exec ls -l {} +", ". -exec echo found {} ; -print", "glob:a glob:b -maxdepth 1",
		},
		ask: examples{
			". -delete", ". -fprint out", ". -fprintf out %p", ". -fls out", "-files0-from a", ". -exec rm {} +",
			". -execdir ls ;", ". -ok ls ;", ". -exec cat {} ;", ". -exec {} ;", ". -exec ./ls ;", ". -exec ls",
			". -exec echo $x -delete -name ;", ". -exec echo a{} + -delete -name ;", ". -exec touch a ;",
			". -exec echo {} + -delete", "$x", ". -name $@", ". -name glob:a glob:b", ". -exec ;",
		},
	},
	{words: "echo", scan: anyWords, pass: examples{"-n a", "--anything $@"}},
	{
		words: "printf", scan: scanPrintf,
		pass: examples{`'%-5s %d%%\n' $x $@`, "-- '-%s' a"}, ask: examples{"-v x a", "%n x", "%5ln x", "$x", "a$x", "glob:a glob:b"},
	},
	{
		words: "test", scan: scanTest,
		pass: examples{"-f a", "-n $x", "$x = $x", "! -d $x", "$x", "-f a -a -d b", "! $x = a"},
		ask:  examples{"-v a", "! -v a", "$x a", "-n $@", "$x $x a", "! $x a", "-f a -a $x b", "-f glob:a glob:b"},
	},
	{words: "[", scan: scanBracket, pass: examples{"-f a ]", "$x -gt 1 ]"}, ask: examples{"-v a ]", "-f a", "-n a $x"}},
	{words: "sleep", operands: "text*", harmless: true, pass: examples{"1", "$x"}, ask: examples{"-x"}},
	{
		words: "seq", flags: "-w# -fs= --equal-width --format= --separator=", operands: "text*", harmless: true,
		pass: examples{"1 10", "-s , 5 -1 $x"}, ask: examples{"--bogus"},
	},
	{words: "expr", scan: anyWords, pass: examples{"1 + $x"}},
	{
		words: "date", operands: "text", check: checkDate,
		flags: "-uR -dr= -I? --date= --iso-8601? --reference= --rfc-3339= --rfc-email --universal --utc",
		pass:  examples{"", "-u +%F", "-d yesterday +%s", "-Iseconds", "+$x"},
		ask:   examples{"-s now", "--set=now", "010100002030", "-f a", "-I 0101", "$x", "-- $x"},
	},
	{words: "which", flags: "-as --all", operands: "text*", harmless: true, pass: examples{"-a go", "$x"}, ask: examples{"-i"}},
	{words: "type", flags: "-afptP", operands: "text*", harmless: true, pass: examples{"-t ls"}, ask: examples{"-x"}},
	{words: "whereis", flags: "-bms", operands: "text*", pass: examples{"go"}, ask: examples{"-B x"}},
	{words: "env", flags: "-0 --null", pass: examples{""}, ask: examples{"ls", "A=b", "-S ls", "$@"}},
	{words: "printenv", flags: "-0 --null", operands: "text*", harmless: true, pass: examples{"", "PATH"}, ask: examples{"-x"}},
}

func anyWords(*call, []Arg) error { return nil }

func hereByDefault(c *call) error {
	if len(c.operands) > 0 {
		return nil
	}
	return c.report(Arg{Text: "."}, Names)
}

// checkDate passes only a format, since any other operand sets the clock.
func checkDate(c *call) error {
	return c.eachOperand(func(s string) bool { return s != "" && s[0] == '+' })
}
