package userfile

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEnvValuesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		byteOrderMark + "A=x\r\n":          "x",
		"B=1\n" + byteOrderMark + "A=x":    "x",
		"  export  A = x y \t":             "x y",
		"A=x\nexport A":                    "x",
		"A: x":                             "x",
		"A=":                               "",
		"A= # note":                        "",
		"A=x # one # two":                  "x",
		"A=#x#y":                           "#x#y",
		"A=a=b==":                          "a=b==",
		`A="x # y" # it's "z"`:             "x # y",
		`A="say \"hi\""`:                   `say "hi"`,
		`A="a\nb\\"`:                       "a\nb\\",
		`A='C:\new\'`:                      `C:\new\`,
		`A=C:\new\\dir`:                    `C:\new\\dir`,
		"A=\"one\r\nB=two\r\n\"":           "one\nB=two\n",
		"A=sk-$ABC9$$x${NONE}$(id)$":       "sk-$ABC9$$x${NONE}$(id)$",
		`A="sk-$ABC9"`:                     "sk-$ABC9",
		"B='$C'\nC=no\nA=\"${B}/$B/\\$B\"": "$C/$C/$B",
		"B=1\nA='$B'":                      "$B",
		"other-app.key=1\nA=x":             "x",
		"# caf\xe9\nA=x":                   "x",
		"A=old\nA=new":                     "new",
	} {
		values, err := ReadEnv(save(t, text))
		if got, set := values["A"]; err != nil || !set || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestBrokenEnvLineIsLocatedAndTheRestSurvives(t *testing.T) {
	for broken, want := range map[string]error{
		"SECRET":                    errNotSetting,
		"set X=SECRET":              errNotSetting,
		"https://SECRET":            errNotSetting,
		"=SECRET":                   errNotSetting,
		"X='SECRET":                 errOpenQuote,
		`X="SECRET`:                 errAfterQuote,
		`X="SECRET" and more`:       errAfterQuote,
		"X=\"SECRET\"x\nSECRET too": errAfterQuote,
	} {
		path := save(t, "A=\"1\n2\"\n"+broken+"\nB=\"3\"\n")
		values, err := ReadEnv(path)
		if err == nil || err.Error() != path+":3: "+want.Error() {
			t.Errorf("%q: got %v, want %v", broken, err, want)
		}
		if !maps.Equal(values, map[string]string{"A": "1\n2", "B": "3"}) {
			t.Errorf("%q: got %q", broken, values)
		}
	}
}

func TestEnvIsApartFromTheProcessEnvironment(t *testing.T) {
	t.Setenv("OUTER", "outer")
	values, err := ReadEnv(save(t, "A=$OUTER\nOUTER=inner\n"))
	if err != nil || values["A"] != "$OUTER" || os.Getenv("OUTER") != "outer" {
		t.Errorf("got %q, %v, and OUTER=%s", values, err, os.Getenv("OUTER"))
	}
}

func TestEnvFolderHasNoSettings(t *testing.T) {
	if values, err := ReadEnv(t.TempDir()); err != nil || len(values) != 0 {
		t.Errorf("got %q, %v", values, err)
	}
}

func TestEnvReferencesCannotExhaustMemory(t *testing.T) {
	values, err := ReadEnv(save(t, "A=xx\n"+strings.Repeat("A=$A$A\n", 100)+"B=1"))
	if err == nil || !strings.Contains(err.Error(), "4 MiB") || values["B"] != "1" {
		t.Errorf("got B=%q, %v", values["B"], err)
	}
}

func FuzzParseEnv(f *testing.F) {
	for _, seed := range []string{"A=1\nexport B = \"$A\\\"\n\" # c", "A='", "a-b: \\$x #"} {
		f.Add(seed)
	}
	located := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		values, err := parseEnv("f", text+"\nLAST_LINE=kept")
		if values["LAST_LINE"] != "kept" {
			t.Fatalf("the last line was lost: %q", values)
		}
		if err == nil {
			return
		}
		switch located.ReplaceAllString(err.Error(), "") {
		case notText, errNotSetting.Error(), errOpenQuote.Error(), errAfterQuote.Error(), errGrowth.Error():
		default:
			t.Fatalf("an error may quote the file: %v", err)
		}
	})
}
