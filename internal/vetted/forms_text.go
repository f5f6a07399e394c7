package vetted

import (
	"slices"
	"strings"
)

// textForms read the files that they name and write to standard output.
var textForms = []form{
	{
		words: "cat", operands: "file*",
		flags: "-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-nonprinting --show-tabs --squeeze-blank",
		pass:  examples{"", "-n a b", "- glob:a glob:b", "-- -a"}, ask: examples{"$x", "a$x", "-- $@", "--num a"},
	},
	{
		words: "head", flags: "-qvz# -cn= --bytes= --lines= --quiet --silent --verbose", operands: "file*",
		pass: examples{"-5", "-n 20 a", "-n -2 a", "-n $x a", "-c100 a"}, ask: examples{"-n $@", "-n$x a", "a -n $x", "-n glob:1 glob:2"},
	},
	{
		words: "tail", operands: "file*",
		flags: "-fFqrvz# -cn= --bytes= --follow? --lines= --pid= --quiet --retry --silent --verbose",
		pass:  examples{"-n +2 a", "-20 a", "-f a"}, ask: examples{"$x", "--bogus"},
	},
	{
		words: "wc", flags: "-clLmw --bytes --chars --lines --max-line-length --words", operands: "file*",
		pass: examples{"-l a b"}, ask: examples{"--files0-from=a", "-l $@"},
	},
	{
		words: "nl", operands: "file*",
		flags: "-p -bdfhilnsvw= --body-numbering= --number-format= --number-separator= --number-width= --starting-line-number=",
		pass:  examples{"-ba a", "-b a -w 3 -s ': ' a"}, ask: examples{"-ba $x"},
	},
	{words: "tac", flags: "-br -s= --separator=", operands: "file*", pass: examples{"a"}, ask: examples{"$x"}},
	{words: "rev", operands: "file*", pass: examples{"a"}, ask: examples{"$x"}},
	{
		words: "sort", operands: "file*",
		flags: "-bcCdfghiMmnRrsuVz -kt= --check? --dictionary-order --field-separator= --general-numeric-sort --human-numeric-sort " +
			"--ignore-case --ignore-leading-blanks --key= --month-sort --numeric-sort --reverse --stable --unique --version-sort --zero-terminated",
		pass: examples{"-rn", "-t, -k2,2n a", "-t - -k 2 a"},
		ask:  examples{"-o b a", "-ro b a", "a -o b", "--out=b", "--compress-program=sh", "-T dir", "--files0-from=a", "-k -o b"},
	},
	{
		words: "uniq", operands: "file",
		flags: "-cdDiuz -fsw= --all-repeated? --check-chars= --count --ignore-case --repeated --skip-chars= --skip-fields= --unique",
		pass:  examples{"-c", "-f 1 a"}, ask: examples{"a b", "- b", "a -c", "glob:a glob:b"},
	},
	{
		words: "cut", operands: "file*",
		flags: "-nsz -bcdf= --bytes= --characters= --complement --delimiter= --fields= --only-delimited --output-delimiter=",
		pass:  examples{"-d: -f1 a", "-c -80", "-d ' ' -f 2-"}, ask: examples{"-f1 $x"},
	},
	{
		words: "tr", flags: "-cCdst --complement --delete --squeeze-repeats", operands: "text*", harmless: true,
		pass: examples{"a-z A-Z", "-d $x"}, ask: examples{"--bogus"},
	},
	{words: "paste", flags: "-sz -d= --delimiters= --serial", operands: "file*", pass: examples{"-sd, -", "a b"}, ask: examples{"$x"}},
	{words: "comm", flags: "-123z --nocheck-order --output-delimiter= --total", operands: "file file", pass: examples{"-12 a b"}, ask: examples{"a b c"}},
	{words: "join", flags: "-i -12aejotv= --header --nocheck-order", operands: "file file", pass: examples{"-t, -1 2 a b"}, ask: examples{"a $x"}},
	{words: "fold", flags: "-bs# -w= --spaces --width=", operands: "file*", pass: examples{"-w 80 a"}, ask: examples{"$x"}},
	{words: "fmt", flags: "-cs# -w= --width=", operands: "file*", pass: examples{"-w 72 a"}, ask: examples{"$x"}},
	{words: "expand|unexpand", flags: "-ai -t= --tabs=", operands: "file*", pass: examples{"-t 4 a"}, ask: examples{"$x"}},
	{words: "shuf", flags: "-rz -in= --head-count= --input-range=", operands: "file", pass: examples{"-n 3 a"}, ask: examples{"-o b a"}},
	{
		words: "numfmt", flags: "--field= --format= --from= --header? --padding= --suffix= --to=", operands: "text*",
		pass: examples{"--to=iec 1024"}, ask: examples{"--bogus"},
	},
	{
		words: "column", flags: "-tx -cosN= --output-separator= --separator= --table", operands: "file*",
		pass: examples{"-t -s, a"}, ask: examples{"$x"},
	},
	{
		// On macOS -i names the input, -o the output, and so did a second operand.
		words: "base64|base32", flags: "-dD -w= --decode --wrap=", operands: "file",
		pass: examples{"-d a", "-w0"}, ask: examples{"-o b", "a b"},
	},
	{
		// With -c they read the files that a list names.
		words: "md5sum|sha1sum|sha224sum|sha256sum|sha384sum|sha512sum|b2sum|cksum|sum",
		flags: "-btz --binary --tag --text", operands: "file*",
		pass: examples{"a b"}, ask: examples{"-c sums", "--check sums"},
	},
	{words: "shasum", flags: "-bt -a= --algorithm= --tag", operands: "file*", pass: examples{"-a 256 a"}, ask: examples{"-c sums"}},
	{words: "md5", flags: "-qr", operands: "file*", pass: examples{"-q a"}, ask: examples{"$x"}},
	{
		words: "od", operands: "file*",
		flags: "-abcdfhilosvx -AjNt= -w? --address-radix= --endian= --format= --read-bytes= --skip-bytes= --width?",
		pass:  examples{"-c a", "-An -tx1 -N 16 a"}, ask: examples{"$x"},
	},
	{
		words: "xxd", operands: "file", wholeWords: true,
		flags: "-a -b -e -E -i -p -ps -r -u -c= -g= -l= -o= -s= -c8 -c16 -c32 -g1 -g2 -g4",
		pass:  examples{"-l 64 a", "-r -p"}, ask: examples{"a b", "-r a b", "a -p", "-al 5 b"},
	},
	{words: "hexdump|hd", flags: "-bcCdovx -ens=", operands: "file*", pass: examples{"-C -n 64 a"}, ask: examples{"-f b a"}},
	{
		words: "strings", flags: "-af# -ent! --all --bytes! --encoding! --radix!", operands: "file*", check: noResponseFiles,
		pass: examples{"-n 8 a"}, ask: examples{"@list", "-n @list", "-n $x"},
	},
	{
		words: "readelf", operands: "file*", check: noResponseFiles,
		flags: "-aAdeghlnrsStVW --all --dyn-syms --dynamic --file-header --program-headers --section-headers --sections --symbols --wide",
		pass:  examples{"-h a"}, ask: examples{"@list", "-w a"},
	},
	{
		words: "file", flags: "-bhiILk --brief --dereference --keep-going --mime --mime-encoding --mime-type", operands: "file*",
		pass: examples{"-b --mime-type a"}, ask: examples{"-C -m a", "-f list", "-z a", "-s /dev/sda"},
	},
	{words: "zcat|gzcat|bzcat|xzcat", flags: "-fq", operands: "file*", pass: examples{"a.gz"}, ask: examples{"-r dir", "-S .x a", "--files=a"}},
	{
		words: "cmp", flags: "-bls -in= --bytes= --ignore-initial= --print-bytes --quiet --silent --verbose", operands: "file file",
		pass: examples{"-s a b"}, ask: examples{"a $x"},
	},
	{
		words: "diff", operands: "tree*",
		flags: "-abBcdeEiNpqrstTuwyZ# -CIUWx= --brief --color? --context? --exclude= --expand-tabs --ignore-all-space " +
			"--ignore-blank-lines --ignore-case --ignore-matching-lines= --ignore-space-change --ignore-trailing-space --label= " +
			"--minimal --new-file --no-dereference --recursive --report-identical-files --side-by-side --strip-trailing-cr " +
			"--suppress-common-lines --text --unified? --width=",
		pass: examples{"-u a b", "-rq a b --exclude=.git", "- a"}, ask: examples{"-l a b", "--from-file=a b", "-X list a b", "a $x"},
	},
	{
		words: "tar", operands: "text*", scan: scanTar, check: checkTar,
		flags: "-tvzjJ -f< --bzip2 --file< --full-time --gzip --list --numeric-owner --verbose --wildcards --xz",
		pass:  examples{"-tzf a.tgz", "tvf a.tar", "--list --file=a.tar"},
		ask: examples{
			"-xf a.tar", "xf a.tar", "-f a.tar", "-tf host:a.tar", "-tf a -I sh", "-tf a --checkpoint-action=exec=sh",
			"tfI a sh", "-f a b -t", "-t", "-tf a @b",
		},
	},
	{
		words: "unzip", flags: "-l -q -qq -t -v -tq -lq", operands: "file text*", wholeWords: true, check: checkUnzip,
		pass: examples{"-l a.zip", "-t a.zip"}, ask: examples{"a.zip", "a.zip -l", "-q a.zip", "-l --l a.zip", "-l '*.zip'"},
	},
}

// noResponseFiles keeps binutils from reading more arguments from @file.
func noResponseFiles(c *call) error {
	for _, f := range c.flags {
		if strings.HasPrefix(f.value.Text, "@") {
			return notVetted("value", f.value.Text)
		}
	}
	return c.eachOperand(func(s string) bool { return !strings.HasPrefix(s, "@") })
}

// scanTar gives the dash to a first word such as tzf, where that keeps its meaning.
func scanTar(c *call, args []Arg) error {
	if len(args) > 0 && !args[0].mayBeFlag() {
		if !args[0].literal() || args[0].Text == "" || !madeOf(strings.TrimSuffix(args[0].Text, "f"), "tvzjJ") {
			return notVetted("mode", args[0].Text)
		}
		args = slices.Concat([]Arg{{Text: "-" + args[0].Text}}, args[1:])
	}
	return c.parse(args)
}

func checkTar(c *call) error {
	if !c.has("-t --list") || !c.has("-f --file") {
		return lacks("-t or -f, so it does not just list an archive")
	}
	// To GNU tar, host:file is on another machine.
	if err := c.eachValue("-f --file", func(s string) bool { return !strings.Contains(s, ":") }); err != nil {
		return err
	}
	return noResponseFiles(c)
}

func checkUnzip(c *call) error {
	if len(c.operands) == 0 {
		return lacks("an archive")
	}
	// unzip expands patterns in the archive's name itself.
	if archive := c.operands[0].Text; strings.ContainsAny(archive, `*?[\`) || !c.has("-l -t -v -tq -lq") {
		return notVetted("operand", archive)
	}
	return nil
}
