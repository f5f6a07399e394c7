package templates

import (
	"strings"
	"testing"
)

func renderV(command, value string) (string, error) {
	return Template{ID: "t", Command: command}.Render(map[string]string{"v": value})
}

func TestValuesAreQuotedOnlyWhenTheyNeedIt(t *testing.T) {
	for _, c := range []struct{ command, value, want string }{
		{"npm install {{v}}", "lodash", "npm install lodash"},
		{"npm install {{ v }}", "@types/node@^20", "npm install @types/node@^20"},
		{"npm install {{v}}", "a b", "npm install 'a b'"},
		{"git show {{v}}", "HEAD~2", "git show HEAD~2"},
		{"ls {{v}}", "café/日本", "ls café/日本"},
		{"ls {{v}}", "~/*", "ls '~/*'"},
		{"ls ~/{{v}}", "src", "ls ~/src"},
		{"env {{v}}", "A=1", "env A=1"},
		{"{{v}} x", "A=1", "'A=1' x"},
		{"{{v}} x", "time", "'time' x"},
		{"echo {{v}}>f", "2", "echo '2'>f"},
		{`echo "{{v}}" '{{v}}'`, "it's $5", `echo "it's \$5" 'it'\''s $5'`},
		{"echo $HOME{{v}}", "x", "echo ${HOME}x"},
		{`echo "${{v}}"`, "5", `echo "\$5"`},
		{"echo $(( {{v}} + 1 ))", "41", "echo $(( 41 + 1 ))"},
		{"export {{v}}=1", "NAME", "export NAME=1"},
		{"ls # {{v}}", "it's", "ls # it's"},
		{"echo {{v}}", "{{v}} {{x}}", "echo '{{v}} {{x}}'"},
		{"echo Hole_0_ {{v}} {{v}}", "Holex_1_", "echo Hole_0_ Holex_1_ Holex_1_"},
		{"docker ps --format '{{.Names}} {{json .}}' {{v}}", "-a", "docker ps --format '{{.Names}} {{json .}}' -a"},
		{"go list -f '{{range .Deps}}{{.}}{{end}}' {{v}}", ".", "go list -f '{{range .Deps}}{{.}}{{end}}' ."},

		{"npm install {{v}}", "", "npm install"},
		{"npm install {{v}} --save", "", "npm install --save"},
		{"a {{v}} {{v}}{{v}} b {{v}}; c {{v}} | d {{v}} {{v}}", "", "a b; c | d"},
		{"{{v}} make", "", "make"},
		{"echo 2 {{v}}>f", "", "echo 2 >f"},
		{"echo --x={{v}} \"{{v}}\"", "", `echo --x= ""`},
		{"cat < {{v}} x", "", "cat < '' x"},
		{"echo {{v}}#x", "", "echo ''#x"},
	} {
		if got, err := renderV(c.command, c.value); err != nil || got != c.want {
			t.Errorf("%s with %q: got %q, %v; want %q", c.command, c.value, got, err, c.want)
		}
	}
}

func TestValuesThatCannotStayTextAreRefused(t *testing.T) {
	for _, c := range []struct{ command, value, want string }{
		{"echo $(( {{v}} ))", "1+1", "arithmetic"},
		{`(( "{{v}}" ))`, "x", "arithmetic"},
		{"let x={{v}}", "x", "arithmetic"},
		{"echo ${a[{{v}}]}", "x", "arithmetic"},
		{"echo ${a:{{v}}}", "-1", "arithmetic"},
		{"a[{{v}}]=1", "x", "arithmetic"},
		{"a=([{{v}}]=1)", "x", "arithmetic"},
		{"[[ '{{v}}' -gt 1 ]]", "x", "arithmetic"},
		{"declare -i n={{v}}", "x", "arithmetic"},
		{"echo >&{{v}}", "x", "file descriptor"},
		{"declare -a n={{v}}", "(x)", "only letters"},
		{"[[ -v {{v}} ]]", "a[1]", "only letters"},
		{"{{v}}=1", "a b", "only letters"},
		{"echo `echo \\`echo {{v}}\\``", "a b", "only letters"},
		{"ls # {{v}}", "a\nb", "comment"},
		{"cat <<{{v}}\n{{v}}", "x", "delimiter"},
		{"cat <<E\n{{v}}\nE", "a\nE\nb", "end the here-document"},
		{"cat <<'END'\nE{{v}}\nEND", "ND", "end the here-document"},
		{"cat <<END\nE\\\n{{v}}\nEND", "ND", "end the here-document"},
		{"echo $(cat <<E\n{{v}}\nE\n)", "E x)", "end the here-document"},
		{"cat <<-E\n\t{{v}}\nE", "\ta", "strip the tab"},
		{"true && {{v}}\nls", "", "no command"},
		{"echo {{v}}", "a\x00", "NUL"},
		{`a=("{{v}}")`, "a\x7f", "0x7F"},
		{"cat <<E\n$(ls # {{v}}\nls\n)\nE", `a\`, "can misread"},
		{`echo "${x#{{v}}}"`, "{a,b}", "can misread"},
		{`echo "${x:-{{v}}}"`, "<(a)", "can misread"},
	} {
		got, err := renderV(c.command, c.value)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), `"v"`) {
			t.Errorf("%q with %q: got %q, %v; want %q", c.command, c.value, got, err, c.want)
		}
	}
}

func TestVariablesAreCheckedByName(t *testing.T) {
	ten := "10"
	template := Template{ID: "t", Command: "seq {{start}} {{end}} {{step.size}}", Variables: []Variable{
		{Name: "start"}, {Name: "step.size", Default: &ten}, {Name: "unused"},
	}}
	for values, want := range map[string]string{
		`{"start": 1, "end": 2}`:                  "seq 1 2 10",
		`{"start": 1, "end": 2, "step.size": ""}`: "seq 1 2",
		`{}`:                     `template "t": missing variable "end", "start"; give a value, as in '{"end": "..."}'`,
		`{"first": 1, "end": 2}`: `template "t": unknown variable "first"; this template takes "end", "start", "step.size", "unused"`,
	} {
		parsed, err := ParseValues(values)
		if err != nil {
			t.Fatal(err)
		}
		got, err := template.Render(parsed)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

func TestBrokenCommandIsNotRendered(t *testing.T) {
	if got, err := renderV(`echo "{{v}}`, `"`); err == nil || !strings.Contains(err.Error(), "not valid bash") {
		t.Errorf("got %q, %v", got, err)
	}
}
