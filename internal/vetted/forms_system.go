package vetted

import "strings"

// systemForms report on this machine.
var systemForms = []form{
	{words: "whoami|logname|tty|arch|users|sw_vers|vm_stat|lsmod", pass: examples{""}, ask: examples{"a", "-x86_64 sh"}},
	{words: "id|groups", flags: "-gGnruZ", operands: "text*", harmless: true, pass: examples{"-un", "$x"}, ask: examples{"--bogus"}},
	{
		words: "uname", flags: "-aimnoprsv --all --kernel-name --kernel-release --machine --nodename --operating-system",
		pass: examples{"-a"}, ask: examples{"-S name"},
	},
	{words: "hostname", flags: "-dfiIs --all-ip-addresses --fqdn --short", pass: examples{"", "-I"}, ask: examples{"name", "-F a", "-b"}},
	{words: "nproc", flags: "--all", pass: examples{""}, ask: examples{"a"}},
	{words: "getconf", flags: "-a", operands: "text name", pass: examples{"LONG_BIT"}, ask: examples{"-v spec a"}},
	{words: "locale", flags: "-ackm", operands: "text*", pass: examples{"-a"}, ask: examples{"--bogus"}},
	{words: "lsb_release", flags: "-acdirs --all --codename --description --id --release --short", pass: examples{"-a"}, ask: examples{"a"}},
	{words: "uptime", flags: "-ps --pretty --since", pass: examples{"", "-p"}, ask: examples{"a"}},
	{words: "who", flags: "-abHqru", pass: examples{"-b"}, ask: examples{"a"}},
	{words: "w", flags: "-his", operands: "text", pass: examples{""}, ask: examples{"-M a"}},
	{words: "last", flags: "-aFiwx# -n=", operands: "text*", pass: examples{"-n 5 reboot"}, ask: examples{"-f a"}},
	{words: "free", flags: "-bghklmtw -cs= --giga --human --mega --si --total --wide", pass: examples{"-h"}, ask: examples{"a"}},
	{words: "vmstat", flags: "-adDnstw -S=", operands: "text text", pass: examples{"1 5"}, ask: examples{"-M a"}},
	{
		words: "df", operands: "name*", harmless: true,
		flags: "-ahHiklmPT -Btx= --all --block-size= --exclude-type= --human-readable --inodes --local --output? --print-type --total --type=",
		pass:  examples{"-hT /", "$x"}, ask: examples{"--sync"},
	},
	{
		words: "lsblk", flags: "-abdfJlmnpPrSt -eo= --all --bytes --fs --json --list --nodeps --noheadings --output= --paths", operands: "name*",
		pass: examples{"-o NAME,SIZE"}, ask: examples{"--sysroot a"},
	},
	{words: "lscpu", flags: "-abcJx -Cep? --extended? --json --parse?", pass: examples{""}, ask: examples{"-s a"}},
	{words: "lsmem", flags: "-abJ --summary?", pass: examples{""}, ask: examples{"-s a"}},
	{words: "lspci", flags: "-Dkmntv -ds=", pass: examples{"-nnk"}, ask: examples{"-q", "-i a", "-M"}},
	{words: "lsusb", flags: "-tv", pass: examples{"-t"}, ask: examples{"-D a"}},
	{words: "lsattr", flags: "-adlR", operands: "name*", pass: examples{"-d a"}, ask: examples{"--bogus"}},
	{words: "getfacl", flags: "-acdenpRt", operands: "name*", pass: examples{"-p a"}, ask: examples{"--bogus"}},
	{words: "namei", flags: "-lmovx", operands: "name*", pass: examples{"-l a"}, ask: examples{"--bogus"}},
	{
		words: "findmnt", operands: "name name",
		flags: "-AbDJlnrR -MoStT= --df --json --list --mountpoint= --noheadings --output= --source= --target= --types=",
		pass:  examples{"-T . -o FSTYPE"}, ask: examples{"-F a"},
	},
	{words: "mountpoint", flags: "-dq", operands: "name", pass: examples{"-q /"}, ask: examples{"a b"}},
	{words: "mount", flags: "-l -t=", pass: examples{"", "-t ext4"}, ask: examples{"-a", "/mnt", "-o remount /"}},
	{
		words: "sysctl", flags: "-aeNn --all", operands: "word*", check: readsKernelSettings,
		pass: examples{"-n vm.swappiness", "-a"}, ask: examples{"a.b=1", "-w a.b=1", "-p", "--system", "a$x", "../../a"},
	},
	{
		words: "ps", operands: "word*", permutes: true, check: checkPs,
		flags: "-aAcdefFHjlLmrTwx -CgGoOptuU! --cols! --forest --format! --headers --no-header --no-headers --pid! --ppid! --sort: --user! --width!",
		scan:  scanPs,
		pass:  examples{"", "aux", "-ef", "-aux", "auxww --sort=-%mem", "aux --sort -rss", "-eo pid,cmd", "-p 1 -o comm=", "axo pid,user", "-fu root", "-ef --forest"},
		ask:   examples{"e", "auxe", "-E", "-axe", "-auxe", "-efo pid,cmd", "aux -e", "-eu ww", "-o environ", "axo environ", "-p 1 eww", "$x"},
	},
	{
		words: "pgrep", flags: "-acfilnovx -dgGPstuU= --count --exact --full --ignore-case --list-full --list-name --newest --oldest", operands: "text*",
		pass: examples{"-af nginx", "-u root"}, ask: examples{"-F a", "--signal 9 a", "$x"},
	},
	{words: "pidof", flags: "-sx", operands: "text*", pass: examples{"nginx"}, ask: examples{"-k a"}},
	{words: "pstree", flags: "-aAchlnpstTu", operands: "text", pass: examples{"-ap"}, ask: examples{"-f a"}},
	{
		words: "top", flags: "-bcHi1 -dnopu= -w?", check: checkTop,
		pass: examples{"-bn1", "-b -n 1 -o %MEM"}, ask: examples{"", "-n 1"},
	},
	{
		words: "ss", operands: "word*", permutes: true, check: checkSocketFilter,
		flags: "-046aeHilmnopstuwx --all --extended --info --listening --no-header --numeric --processes --summary --tcp --udp --unix",
		pass:  examples{"-tlnp", "-t state established '( dport = :22 or sport = :ssh )'"}, ask: examples{"-K", "-D a", "-F a", "-N a", "dst example.com", "dst host"},
	},
	{
		words: "netstat", flags: "-46aeilnoprstuvwxW --all --listening --numeric --program --route --tcp --udp",
		pass: examples{"-tulpn", "-rn"}, ask: examples{"-z", "-M a"},
	},
	{
		words: "lsof", flags: "-abnlPRtUw -cdpu! -is?", operands: "word*", permutes: true, check: checkLsof,
		pass: examples{"-i :8080", "-nP -iTCP -sTCP:LISTEN", "-p 1", "+D a", "-ti:80"}, ask: examples{"-Db", "+m", "-i@host", "-i @host", "+D a +m"},
	},
	{
		words: "ip", group: true, wholeWords: true,
		flags: "-4 -6 -br -brief -c -color -d -details -j -json -o -oneline -p -pretty -s -stats",
		pass:  examples{"-br -4 addr"}, ask: examples{"", "-b a", "-batch a addr", "netns exec a sh"},
	},
	{
		words: "ip address|addr|a|link|l|route|r|neigh|n|rule", operands: "word*", wholeWords: true, check: checkIP,
		pass: examples{"", "show dev lo", "get 127.0.0.1"}, ask: examples{"add a", "s lo down", "flush all", "set lo down", "save"},
	},
	{words: "ifconfig", flags: "-a", operands: "word", pass: examples{"-a", "lo"}, ask: examples{"lo down", "lo -a"}},
	{words: "route", flags: "-46en", pass: examples{"-n"}, ask: examples{"add default", "flush"}},
	{words: "getent passwd|group|services|protocols", operands: "text*", pass: examples{"", "root"}, ask: examples{"-s a", "$x"}},
	{
		words: "dmesg", flags: "-deHkPrtTuwx -L? -fl= --color? --ctime --decode --facility= --follow --human --kernel --level= --nopager --since= --until=",
		pass: examples{"-T -l err"}, ask: examples{"-c", "-C", "-n 1", "-D", "-F a"},
	},
}

func readsKernelSettings(c *call) error {
	return c.eachOperand(func(s string) bool { return madeOf(s, wordChars+".-") && !strings.Contains(s, "..") })
}

// checkTop wants batch mode, since keys typed at top kill processes.
func checkTop(c *call) error {
	if !c.has("-b") {
		return lacks("-b")
	}
	return nil
}

// checkSocketFilter passes states, ports and numeric addresses, but no name to look up.
func checkSocketFilter(c *call) error {
	const keywords = "state exclude all connected established listening time-wait close-wait syn-sent syn-recv closed " +
		"sport dport src dst and or not eq ne gt lt ge le"
	return c.eachOperand(func(filter string) bool {
		for word := range strings.FieldsSeq(filter) {
			port := word[0] == ':' && madeOf(word[1:], wordChars)
			if !port && !among(word, keywords) && !madeOf(word, digits+".:/*()=!<>") {
				return false
			}
		}
		return true
	})
}

// checkLsof minds that flags may start with a plus, and that @host is looked up.
func checkLsof(c *call) error {
	plain := func(s string) bool {
		return !strings.Contains(s, "@") && (!hasAnyPrefix(s, "+ -") || among(s, "+d +D +L1"))
	}
	if err := c.eachValue("-c -d -i -p -s -u", plain); err != nil {
		return err
	}
	return c.eachOperand(plain)
}

// checkIP takes no abbreviation: s is show for an address, but set for a link.
func checkIP(c *call) error {
	if len(c.operands) > 0 && !among(c.operands[0].Text, "show list ls get") {
		return notVetted("operand", c.operands[0].Text)
	}
	return nil
}
