package templates

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// In a frame, p prints each argument in <>, and V in want is the value.
var frames = []struct {
	command, want string
	mayRefuse     bool
}{
	{`p {{v}} x`, `<V><x>`, false},
	{`p a{{v}}b {{v}}{{v}}. {{v}}~ {{v}}#`, `<aVb><VV.><V~><V#>`, false},
	{`p "{{v}}" '{{v}}' $'{{v}}' $"{{v}}"`, `<V><V><V><V>`, false},
	{`p "a {{ v }} '{{v}}'" 'b "{{v}}"'`, `<a V 'V'><b "V">`, false},
	{`p $n{{v}} "$n{{v}}{{v}}" "${{v}}" ${{v}}.`, `<NV><NVV><$V><$V.>`, false},
	{`p \{{v}} "\{{v}}" '\{{v}}' $'\{{v}}' $'\x9{{v}}'`, "<\\V><\\V><\\V><\\V><\tV>", false},
	{`p "$(p .{{v}} "{{v}}" '{{v}}')"`, `<<.V><V><V>>`, false},
	{"p \"`p .{{v}} \"{{v}}\" '{{v}}'`\"", `<<.V><V><V>>`, true},
	{"x=`p .{{v}} \"{{v}}\" '{{v}}'`; p \"$x\"", `<<.V><V><V>>`, true},
	{`cat <(p .{{v}})`, `<.V>`, false},
	{`x={{v}} y=a:{{v}}; export z={{v}}; p "$x" "$y" "$z"`, `<V><a:V><V>`, false},
	{`a=(.{{v}} "{{v}}"); for x in "${a[@]}" {{v}}.; do p "$x"; done`, `<.V><V><V.>`, false},
	{`p {a,{{v}}}. .{{{v}}} ~{{v}}.`, `<a.><V.><.{V}><~V.>`, false},
	{`p ${none:-{{v}}} "${none:-{{v}}}" "${none:-"{{v}}"}" ${none:-'{{v}}'}`, `<V><V><V><V>`, true},
	{`p "${none:-${none:-{{v}}}}" "${none:-$(p .{{v}})}" "${n:+a{{v}}b}"`, `<V><<.V>><aVb>`, true},
	{"p \"`cat <<END\n{{v}}.\nEND\n`\"", "<V.>", true},
	{"p \"`p x # {{v}}\np y`\" \"$(p x # {{v}}\np y)\"", "<<x><y>><<x><y>>", true},
	{`x={{v}}.; p "${x#{{v}}}" "${n/N/{{v}}}"`, `<.><V>`, true},
	{`case {{v}} in {{v}}) p y;; esac; case other in {{v}}) p n;; esac`, `<y>`, false},
	{`[[ {{v}} == {{v}} && .{{v}} =~ ^.{{v}}$ && other != {{v}} ]] && p y`, `<y>`, false},
	{`cat <<< {{v}}`, "V\n", false},
	{"cat <<END\n{{v}}\n\"{{v}}\" $n{{v}} \\{{v}}\nEND", "V\n\"V\" NV \\V\n", true},
	{"cat <<'END'\n{{v}}\n$n{{v}}\\{{v}}\nEND", "V\n$nV\\V\n", true},
	{"cat <<-END\n\t{{v}}\n\tEND", "V\n", true},
	{"cat <<END\n$(p .{{v}} \"{{v}}\")\nEND", "<.V><V>\n", true},
	{"p \"$(cat <<'END'\n{{v}}.\nEND\n)\"", "<V.>", true},
	{"p \"$(cat <<END\n{{v}}.\nEND\n)\"", "<V.>", true},
	{"cat <<END; p .{{v}}\nx\nEND", "x\n<.V>", false},
	{"p x # {{v}}\np y", "<x><y>", true},
}

// Joined in any order, these pieces can run nothing but p and names that do not exist.
func randomValue(random *rand.Rand) string {
	pieces := append(strings.Split("'\"`\\$ \t\n\r;&|(){}[]*?!#~=,.:-+%^@/<é\x1b", ""),
		"q", "7", "$n", "${n}", "$(p q)", "`p q`", "; p q", "END", "\nEND\n", "\\\n", "{{v}}", "..", "esac", "-z",
		"{q,7}", "{1..2}", "<(p q)", `"{q,7}"`, "'{q,7}'")
	var value string
	for range random.IntN(6) {
		value += pieces[random.IntN(len(pieces))]
	}
	return value
}

func TestBashReadsEveryValueBackUnchanged(t *testing.T) {
	const valuesPerFrame = 60
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "globbed"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, frame := range frames {
		var commands, wants []string
		for range valuesPerFrame {
			value := randomValue(random)
			command, err := renderV(frame.command, value)
			if err != nil {
				if !frame.mayRefuse {
					t.Errorf("%s with %q: %v", frame.command, value, err)
				}
				continue
			}
			want := strings.ReplaceAll(frame.want, "V", value)
			if value == "" && strings.HasPrefix(frame.command, "p {{v}} ") {
				want = strings.TrimPrefix(want, "<>")
			}
			commands, wants = append(commands, command), append(wants, want)
		}
		if len(commands) < valuesPerFrame/4 {
			t.Errorf("%s: only %d values were accepted", frame.command, len(commands))
		}
		for i, got := range runEach(t, dir, commands) {
			if got != wants[i] {
				t.Errorf("%q printed %q, want %q", commands[i], got, wants[i])
			}
		}
	}
}

// runEach returns what each command prints. One bash serves all, for speed.
func runEach(t *testing.T, dir string, commands []string) []string {
	t.Helper()
	const script = `p() { printf '<%s>' "$@"; }; n=N; for c; do eval "$c" 2>&1; printf '\0'; done`
	bash := exec.Command("bash", append([]string{"-c", script, "bash"}, commands...)...)
	bash.Dir, bash.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	out, err := bash.Output()
	outputs := strings.Split(string(out), "\x00")
	if err != nil || len(outputs) != len(commands)+1 {
		t.Fatalf("bash: %v after %d of %d commands", err, len(outputs)-1, len(commands))
	}
	return outputs[:len(commands)]
}

// FuzzRender runs nothing: a fuzzer's commands are not known to be harmless.
func FuzzRender(f *testing.F) {
	for _, frame := range frames {
		f.Add(frame.command, "it's \"$n\" `p`\\")
		f.Add(frame.command, "")
	}
	f.Fuzz(func(t *testing.T, command, value string) {
		if rendered, err := renderV(command, value); err == nil {
			if _, err := parse(rendered); err != nil {
				t.Fatalf("%q is not valid bash: %v", rendered, err)
			}
		}
		if value == "" || strings.Contains(value, "\r") { // the parser, unlike bash, drops CR before LF
			return
		}
		rendered, err := renderV(`p {{v}} "{{v}}" '{{v}}'`, value)
		if err != nil {
			return
		}
		file, err := parse(rendered)
		if err != nil {
			t.Fatal(err)
		}
		fields, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args[1:]...)
		if err != nil || len(fields) != 3 || fields[0] != value || fields[1] != value || fields[2] != value {
			t.Fatalf("%q expands to %q, %v", rendered, fields, err)
		}
	})
}
