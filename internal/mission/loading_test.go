package mission

import (
	"reflect"
	"strings"
	"testing"
)

func TestSpellingsMeanTheSame(t *testing.T) {
	want := []Task{{ID: "1", Task: "x"}, {"b", "y", []string{"1"}, []string{"true"}}}
	for name, text := range map[source]string{
		"full.json": `{"version":1,"name":"n","tasks":[{"id":"b","task":"y","after":["1"],"verify":["true"]},{"id":"1","task":"x"}]}`,
		"bare":      "// note\n" + `[{"id":1,"task":"x","after":null},{"id":"b","task":"y","dependsOn":1,"checks":"true"},]`,
		"m.YML":     "---\ntasks:\n- {id: &a 1, task: x}\n- id: b\n  task: y\n  depends_on: [*a]\n  checks: true\n---\n",
	} {
		if m, err := name.parse([]byte(text)); err != nil || !reflect.DeepEqual(m.Tasks, want) {
			t.Errorf("%s: %v, %v", name, m, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, row := range [][2]string{
		{"/* a\n*/\n[{\"id\":\"a\",\n\"verfy\":\n\"x\"}]", `m.json:4: a task has no key "verfy"`},
		{"", "m.json:1: there is no list"},
		{"[1]", "m.json:1: this is not a task"},
		{`[{"id":"a"}]`, "m.json:1: this task lacks"},
		{`{"version":2,"tasks":7}`, "m.json has format version 2"},
		{`[{"id":"a","task":"x","after":"a"}]`, "m.json: the dependencies form a cycle"},
		{"- id: a\n  Verify: x", "m.yaml:2: a task has no key"},
		{"- verify: x\n  checks: y", `m.yaml:2: "checks" sets`},
		{"- verify: ['']", `m.yaml:1: a value of "verify" is empty`},
		{"- verify:\n  - echo a: b", "m.yaml:2: found a list or object"},
		{"- id: é\n  verify: ! grep x y", "m.yaml:2: YAML drops a !"},
		{"tasks: [{id: a, task: x}]\nverify: y", `m.yaml:2: "verify" is outside`},
		{"- {id: a, task: x}\n---\n- {id: b, task: x}", "m.yaml:2: a second document"},
	} {
		if _, err := source(row[1][:6]).parse([]byte(row[0])); err == nil || !strings.HasPrefix(err.Error(), row[1]) {
			t.Errorf("%q: %v", row[0], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"tasks":[{"id":"a","task":"x","verify":["y"]}]}`)
	f.Add("&a\n- id: a\n  task: x\n  after: *a")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []source{"m.json", "m.yaml"} {
			if m, err := name.parse([]byte(text)); err == nil && (m.Tasks[0].Task == "" || len(m.Tasks[0].After) > 0) {
				t.Errorf("%s: %v", name, m)
			}
		}
	})
}
