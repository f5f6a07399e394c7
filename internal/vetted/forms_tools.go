package vetted

import "strings"

const pipQuiet = "-qv --disable-pip-version-check --no-color --quiet --verbose "

// toolForms ask compilers and package managers about themselves.
//
// Some version queries are left out because a file in the project chooses code for
// them to run: pytest (conftest.py), yarn and pnpm (.yarnrc.yml, packageManager),
// cargo and rustc (rust-toolchain.toml), mvn, gradle, bundle and python -m.
var toolForms = []form{
	{
		words: "python|python2|python3|pip|pip3|uv|node|npm|deno|bun|tsc|ruby|gem|perl|php|java|javac|R|Rscript|bash|zsh|" +
			"make|cmake|ninja|gcc|g++|cc|c++|clang|clang++|gfortran|ld|as|gdb|pkg-config|protoc|git|gh|docker|podman|curl|wget|" +
			"rsync|gzip|bzip2|xz|zstd|sqlite3|psql|mysql|redis-cli|redis-server|tmux|ruff|shellcheck|apt|apt-get|dpkg|rpm --version",
		pass: examples{""}, ask: examples{"a", "--version", "$x"},
	},
	{words: "python|python2|python3|pip|pip3|ssh|tmux -V", pass: examples{""}, ask: examples{"a"}},
	{words: "node|npm|ruby|perl|php|lua|nginx -v", pass: examples{""}, ask: examples{"a"}},
	{words: "java|javac|ffmpeg -version", pass: examples{""}, ask: examples{"a"}},
	{words: "openssl version", flags: "-a", pass: examples{"", "-a"}, ask: examples{"a"}},
	{words: "go version", pass: examples{""}, ask: examples{"-m a"}},
	{
		words: "go env", flags: "-changed -json", wholeWords: true, operands: "word*",
		pass: examples{"", "-json GOPATH GOOS"}, ask: examples{"-w A=b", "-u A", "--w A=b"},
	},
	{
		words: "pip|pip3 list", permutes: true,
		flags: pipQuiet + "-el --editable --exclude= --exclude-editable --format= --local --not-required --user",
		pass:  examples{"", "--format=freeze"}, ask: examples{"--outdated", "-o", "--log a", "--python sh"},
	},
	{words: "pip|pip3 show", flags: pipQuiet + "-f --files", operands: "text*", permutes: true, pass: examples{"-f numpy"}, ask: examples{"--log a b", "$x"}},
	{words: "pip|pip3 freeze", flags: pipQuiet + "-l --all --exclude-editable --local --user", pass: examples{""}, ask: examples{"-r a"}},
	{words: "pip|pip3 check", flags: pipQuiet, pass: examples{""}, ask: examples{"--log a"}},
	{
		// npm may ask the registry whether it is out of date itself.
		words: "npm ls|list", effect: Network, operands: "word*", permutes: true,
		flags: "-ag --all --depth: --global --json --long --omit: --parseable",
		pass:  examples{"--depth=0", "-g a"}, ask: examples{"--prefix a", "--logs-dir=a"},
	},
	{
		words: "dpkg", operands: "text*", check: checkDpkg,
		flags: "-lLsS --get-selections --list --listfiles --print-architecture --print-foreign-architectures --search --status",
		pass:  examples{"-l", "-L bash", "--print-architecture"}, ask: examples{"", "-i a.deb", "-l --pre-invoke=sh", "--configure -a", "bash"},
	},
	{
		words: "dpkg-query", flags: "-lLsSW -f= --list --listfiles --search --show --showformat= --status", operands: "text*",
		pass: examples{"-W -f '${Version}' bash"}, ask: examples{"--admindir=a -l"},
	},
	{
		words: "apt list|show|search|policy", operands: "word*", permutes: true, check: namesPackages,
		flags: "-aq --all-versions --installed --manual-installed --names-only --upgradable",
		pass:  examples{"--installed", "bash"}, ask: examples{"-o Dir::Cache=a", "-c a", "./a.deb"},
	},
	{
		words: "apt-cache show|search|policy|depends|rdepends|madison|pkgnames", flags: "-nq --installed --names-only",
		operands: "word*", permutes: true, check: namesPackages,
		pass: examples{"bash"}, ask: examples{"-p a bash", "-o a=b"},
	},
	{words: "apt-mark showmanual|showauto|showhold", pass: examples{""}, ask: examples{"-o a=b"}},
	{
		// rpm expands macros, and so runs commands, in the names of files.
		words: "rpm", flags: "-q -qa -qi -ql -qf -qc --last", wholeWords: true, operands: "word*", permutes: true, check: checkRpm,
		pass: examples{"-qa", "-qi bash"}, ask: examples{"", "-i a.rpm", "-qa --pipe sh", "-q '%(sh)'", "-q http://host/a.rpm", "-q a.rpm"},
	},
}

func checkDpkg(c *call) error {
	if len(c.flags) == 0 {
		return lacks("a flag that makes it a query")
	}
	return nil
}

// namesPackages keeps out the paths of package files.
func namesPackages(c *call) error {
	return c.eachOperand(func(s string) bool { return !strings.Contains(s, "/") })
}

func checkRpm(c *call) error {
	if !c.has("-q -qa -qi -ql -qf -qc") {
		return lacks("a flag that makes it a query")
	}
	return c.eachOperand(func(s string) bool { return madeOf(s, wordChars+"-+./*") && !strings.HasSuffix(s, ".rpm") })
}
