package vetted

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// split reads an example: spaces separate words, and single quotes join them.
func split(line string) []Arg {
	var args []Arg
	for line = strings.TrimLeft(line, " "); line != ""; line = strings.TrimLeft(line, " ") {
		var a Arg
		line, a.Globbed = strings.CutPrefix(line, "glob:")
		for line != "" && line[0] != ' ' {
			switch {
			case line[0] == '\'':
				var quoted string
				quoted, line, _ = strings.Cut(line[1:], "'")
				a.Text += quoted
			case hasAnyPrefix(line, "$x $@"):
				a.Computed, a.Splits, line = true, line[1] == '@', line[2:]
			default:
				a.Text, line = a.Text+line[:1], line[1:]
			}
		}
		args = append(args, a)
	}
	return args
}

func spellings(words []string) []string {
	if len(words) == 0 {
		return []string{""}
	}
	var all []string
	for word := range strings.SplitSeq(words[0], "|") {
		for _, rest := range spellings(words[1:]) {
			all = append(all, word+" "+rest)
		}
	}
	return all
}

func TestEveryFormHoldsToItsExamples(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range slices.Concat(table()...) {
		// Nothing that is given to echo or expr can ask.
		if len(f.pass) == 0 || len(f.ask) == 0 && !among(f.words, "echo expr") {
			t.Errorf("%s lacks examples", f.words)
		}
		for _, words := range spellings(strings.Fields(f.words)) {
			if seen[words] {
				t.Errorf("%s is in the table twice", words)
			}
			seen[words] = true
			for _, example := range f.pass {
				if use, err := Check(split(words + example)); err != nil {
					t.Errorf("%s%s: %v", words, example, err)
				} else if !f.group && use.Effect != f.effect {
					t.Errorf("%s%s has effect %d", words, example, use.Effect)
				}
			}
			for _, example := range f.ask {
				if _, err := Check(split(words + example)); err == nil {
					t.Errorf("%s%s passes", words, example)
				}
			}
		}
	}
}

func TestTheListsOfEveryFormAreWellFormed(t *testing.T) {
	for _, f := range slices.Concat(table()...) {
		seen := map[string]bool{}
		for entry := range strings.FieldsSeq(f.flags) {
			names := []string{strings.TrimRight(entry, allMarks)}
			// Two entries run together when a line of the list lacks its last space.
			if !strings.HasPrefix(entry, "-") || len(names[0]) < 2 || strings.Contains(entry[2:], "--") {
				t.Errorf("%s has the entry %s", f.words, entry)
			}
			if !f.wholeWords && entry[1] != '-' {
				names = strings.Split(names[0][1:], "")
			}
			for _, name := range names {
				if seen[name] || name == "-" {
					t.Errorf("%s lists %s twice or by mistake", f.words, name)
				}
				seen[name] = true
			}
		}
		for kind := range strings.FieldsSeq(f.operands) {
			if err := new(call).operandOf(strings.TrimSuffix(kind, "*"), Arg{Text: "a"}); err != nil {
				t.Errorf("%s has the unknown kind %s", f.words, kind)
			}
		}
	}
}

func TestPathsAreReported(t *testing.T) {
	kinds := strings.Fields("names contents visible tree linked repo selects write")
	for _, tc := range [][2]string{
		{"ls", "names:."},
		{"cat - a", "contents:a"},
		{"head a -n /etc/b", "contents:a contents:-n contents:/etc/b"},
		{"grep x", ""},
		{"grep -r x", "tree:."},
		{"grep -Re x a", "linked:a"},
		{"grep -f a b --include=c", "contents:a selects:c contents:b"},
		{"rg x", "visible:."},
		{"rg -uu x a", "tree:a"},
		{"rg -g .env -g !b x", "selects:.env tree:."},
		{"rg --files a", "names:a"},
		{"diff a b", "linked:a linked:b"},
		{"jq --rawfile n a . b", "contents:a contents:b"},
		{"awk -F , 1 a", "contents:a"},
		{"tar tf a", "contents:a"},
		{"find a -exec cat b ;", "names:a contents:b"},
		{"git status", "repo:."},
		{"git -C a -C ../b diff c /d", "repo:a/../b tree:a/../b/c tree:/d"},
		{"git -C a -C /b log", "repo:/b"},
		{"git show :0:.env", "repo:. contents::0:.env selects:0:.env selects:.env"},
		{"git log -L1,2:.env -- *.pem", "repo:. selects:.env contents:*.pem selects:*.pem"},
		{"git grep x a", "repo:. contents:a"},
		{"sed -n -e p a", "contents:a"},
		{"sed -i.bak s/a/b/ a", "contents:a write:a write:a.bak"},
		{"sed -ie p -", "write:- write:-e"},
		{"tee - a", "write:- write:a"},
	} {
		use, err := Check(split(tc[0]))
		var got []string
		for _, p := range use.Paths {
			got = append(got, kinds[p.Access]+":"+p.Text)
		}
		if err != nil || strings.Join(got, " ") != tc[1] {
			t.Errorf("%s: got %v, %v; want %s", tc[0], got, err, tc[1])
		}
	}
}

func TestAUseNamesItsFormAndEffect(t *testing.T) {
	for _, tc := range []struct {
		line, form string
		effect     Effect
	}{
		{"git -C a stash list", "git stash list", ReadsOnly},
		{"python3.12 --version", "python3.12 --version", ReadsOnly},
		{"curl --version", "curl --version", ReadsOnly},
		{"sed --version", "sed", ReadsOnly},
		{"sed -ni~ p a", "sed", Edits},
		{"kubectl -n a get pods", "kubectl get", Network},
	} {
		use, err := Check(split(tc.line))
		if err != nil || strings.Join(use.Form, " ") != tc.form || use.Effect != tc.effect {
			t.Errorf("%s: got %+v, %v", tc.line, use, err)
		}
	}
}

func TestBSDSedTakesTheWordAfterIForASuffix(t *testing.T) {
	for line, passes := range map[string]bool{
		"-i '' s/a/b/ a": true, "-i.bak s/a/b/ a": true, "-i s/a/b/ web/a": false, "-i '' 'w m' a": false, "-ni p a": false,
	} {
		c := call{form: tree().child("sed").form}
		if err := c.parseEitherSed(split(line)); (err == nil) != passes {
			t.Errorf("sed %s: %v", line, err)
		}
	}
}

func TestReasons(t *testing.T) {
	for _, line := range []string{"", "rm a", "./ls", "$x", "git", "git push", "git stash", "python3 a.py", "make", "make --version a", "getent shadow"} {
		if _, err := Check(split(line)); !errors.Is(err, ErrUnknown) {
			t.Errorf("%s: got %v, want ErrUnknown", line, err)
		}
	}
	for _, tc := range [][2]string{
		{"sort -ro b", "has the flag -o, which is not vetted as read-only"},
		{"sed 'w m'", "has a sed script that writes a file"},
		{"find -exec rm {} +", "has an -exec command that is not vetted as read-only"},
		{"uniq a 'b\n'", `has the operand "b\n", which is not vetted as read-only`},
	} {
		if _, err := Check(split(tc[0])); fmt.Sprint(err) != tc[1] {
			t.Errorf("%s: got %v", tc[0], err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, form := range slices.Concat(table()...) {
		for _, example := range slices.Concat(form.pass, form.ask) {
			f.Add(spellings(strings.Fields(form.words))[0] + example)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := split(line)
		if use, err := Check(args); err == nil {
			for _, p := range use.Paths {
				if p.Access == Write && use.Effect != Edits {
					t.Errorf("writes %s with effect %d", p.Text, use.Effect)
				}
			}
		}
		LoadsCode(args)
		for i, word := range Prefix(args) {
			if args[i] != (Arg{Text: word}) {
				t.Errorf("the prefix has %q for %+v", word, args[i])
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	args := split("grep -rn -A 3 word src --include=*.go")
	for b.Loop() {
		if _, err := Check(args); err != nil {
			b.Fatal(err)
		}
	}
}
