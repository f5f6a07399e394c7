package vetted

const systemctlFlags = "-alq -nopPt= --all --failed --full --legend= --lines= --no-legend --no-pager --output= --plain --property= " +
	"--quiet --reverse --state= --system --type= --user --value"

// serviceForms ask systemd on this machine.
var serviceForms = []form{
	{words: "systemctl", flags: systemctlFlags, pass: examples{"", "--failed", "--user status a"}, ask: examples{"restart a", "-H host status", "-t status stop a", "$x"}},
	{
		words: "systemctl status|show|is-active|is-enabled|is-failed|is-system-running|get-default|list-units|list-unit-files|" +
			"list-timers|list-sockets|list-jobs|list-dependencies",
		flags: systemctlFlags, operands: "text*", permutes: true,
		pass: examples{"nginx --no-pager -l", "--type=service"}, ask: examples{"-H host", "-M a", "--root=a", "--image=a", "$x"},
	},
	{
		// The values of -b and -n are optional, so they pass as operands or numbers.
		words: "journalctl", operands: "word*", permutes: true, check: checkJournalMatches,
		flags: "-aefkqrx# -bn? -FgopStuU= --all --boot? --catalog --disk-usage --dmesg --follow --grep= --identifier= --lines? " +
			"--list-boots --no-hostname --no-pager --output= --pager-end --priority= --quiet --reverse --since= --system --unit= " +
			"--until= --user --user-unit= --utc",
		pass: examples{"-u nginx -n 50 --no-pager", "-xe", "-b -1 -p err", "--since '1 hour ago' _PID=1"},
		ask:  examples{"--vacuum-time=1s", "--rotate", "--flush", "-n --rotate", "--cursor-file=a", "--file a", "-D a", "--setup-keys", "./script"},
	},
	{words: "timedatectl|hostnamectl|localectl", flags: "--no-pager", pass: examples{"", "status"}, ask: examples{"set-time 1", "hostname a", "-H host"}},
	{words: "timedatectl|hostnamectl|localectl status", flags: "--no-pager", pass: examples{""}, ask: examples{"-H host"}},
}

// checkJournalMatches keeps out paths, of which journalctl reads the first line.
func checkJournalMatches(c *call) error {
	return c.eachOperand(func(s string) bool { return s != "" && madeOf(s[:1], wordChars+"+") })
}
