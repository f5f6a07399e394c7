package userfile

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type settings struct {
	Name  string   `json:"name"`
	Count int      `json:"count"`
	Tags  []string `json:"tags"`
}

func TestJSONToleratesCommentsAndTrailingCommas(t *testing.T) {
	path := save(t, byteOrderMark+"// top\r\n"+`{"name": "a//b /*c*/ \",]", /* "x" */ "other": 1e999, "tags": ["t", /**/ ], // end`+"\r\n}//")
	var got settings
	if err := ReadJSON(path, &got); err != nil || !reflect.DeepEqual(got, settings{Name: `a//b /*c*/ ",]`, Tags: []string{"t"}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEmptyJSONChangesNothing(t *testing.T) {
	for _, text := range []string{"", " \n", "// nothing yet\n"} {
		got := settings{Count: 7}
		if err := DecodeJSON("f", []byte(text), &got); err != nil || got.Count != 7 {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestJSONFaultsNameTheLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"name\": \"SECRET\"\n\"count\": 1}":  "f:3: a comma or } is missing",
		"{\n\"name\": SECRET}":                    "f:2: a value is missing",
		"{\n\"name\": 'SECRET'}":                  "f:2: single or curly quotes",
		"{\n“name”: 1}":                           "f:2: single or curly quotes",
		"{\n\u00a0\"name\": 1}":                   "f:2: there is an invisible character",
		"{\nname: 1}":                             "f:2: a key in double quotes",
		"{\n\"name\": \"SECRET\n}":                "f:2: text in quotes holds a line break",
		"{\n\"name\": \"C:\\SECRET\"}":            "f:2: a backslash",
		"{\n\"name\": \"SECRET\"\n\n":             "f:2: the JSON ends too early",
		"{}\n\n{}":                                "f:3: more text follows",
		"{\n/* SECRET\n}":                         "f:2: a comment is never closed",
		"```json\n{}\n```":                        "f:1: backquotes are not JSON",
		"# SECRET\n{}":                            "f:1: JSON has no # comments",
		"{\"tags\": [,]}":                         "f:1: a value is missing",
		"{\"x\": [{\"a\": 1,\n\"\\u0061\": 2}]}":  `f:2: the key "a" appears twice`,
		"/*\n*/{\n\"count\": \"SECRET\"\n}":       `f:3: found text in "count"; write a whole number`,
		"{\"count\":\n 4242.5\n}":                 `f:2: found a number that does not fit in "count"`,
		"{\"tags\": [\n\"a\",\n4242\n]}":          `f:3: found a number in "tags"; write text`,
		"{\n\"name\": [\n\"SECRET\"]}":            `f:2: found a list in "name"`,
		"\n[]":                                    "f:2: found a list here; write an object",
		strings.Repeat("[", 20000) + "\"SECRET\"": "f:1: brackets are nested too deeply",
	} {
		err := DecodeJSON("f", []byte(text), new(settings))
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "SECRET") || strings.Contains(err.Error(), "4242") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestElementLines(t *testing.T) {
	const object = "{\"x\": {\"rules\": [0]},\n\"Rules\": [ // [\n 1, \"a\",\n\n {\"b\":\n [2]},\n null,\n]}"
	for _, c := range []struct {
		text, key string
		want      []int
	}{
		{"/*\n*/[1,\n[2,\n3],\n4]", "", []int{2, 3, 5}},
		{object, "rules", []int{3, 3, 5, 7}},
		{object, "x", nil},
		{object, "absent", nil},
		{object, "", nil},
	} {
		if got := ElementLines([]byte(c.text), c.key); !slices.Equal(got, c.want) {
			t.Errorf("%q under %q: got %v, want %v", c.text, c.key, got, c.want)
		}
	}
}

func FuzzDecodeJSON(f *testing.F) {
	for _, seed := range []string{`[1, "a//", {"b": [],},] // c`, `[/*`, `["\`, `{"a":1,"a":2}`} {
		f.Add([]byte(seed))
	}
	located := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text []byte) {
		var got, want []json.RawMessage
		lines := ElementLines(text, "")
		if err := DecodeJSON("f", text, &got); err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("no line in %q", err)
			}
			return
		}
		if len(lines) != len(got) {
			t.Fatalf("%d lines for %d elements", len(lines), len(got))
		}
		if json.Unmarshal(text, &want) == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("strict JSON changed: got %s, want %s", got, want)
		}
	})
}
