package vetted

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// passingScripts joins pieces at random and keeps the scripts that scan passes.
// Pieces that would do harm are plentiful, so most of those have one hidden in
// what the scanner took for text.
func passingScripts(pieces []string, suspect *regexp.Regexp, wrap func(string) string, scan func(string) error) []string {
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[string]bool{}
	var scripts []string
	for try := 0; try < 2_000_000 && len(scripts) < 400; try++ {
		var b strings.Builder
		for range 2 + random.IntN(8) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		if script := wrap(b.String()); scan(script) == nil && suspect.MatchString(script) && !seen[script] {
			seen[script] = true
			scripts = append(scripts, script)
		}
	}
	return scripts
}

func runIn(t *testing.T, folder, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = folder, []string{"HOME=" + folder, "PATH=" + folder, "LC_ALL=C"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestGNUSedFindsNoFileOrCommandInAPassingScript(t *testing.T) {
	folder := t.TempDir()
	if out, _ := runIn(t, folder, "sed", "--sandbox", "w m"); !strings.Contains(out, "sandbox mode") {
		t.Skip("needs GNU sed's --sandbox")
	}
	pieces := strings.Split("s/|/|/|s/x/y/|s,|,|y/|[|]|[^|[:alpha:]|\\|\\\n|\n|;|;|{|}|#|:l|b|b l|a|i\\|p|1|$|!| |g|w m|;w m|\nw m|e|r m", "|")
	scripts := passingScripts(pieces, regexp.MustCompile(`w m|r m|e`), func(s string) string { return s }, scanSed)
	valid := 0
	for _, script := range scripts {
		out, err := runIn(t, folder, "sed", "--sandbox", "-n", "-e", script)
		if strings.Contains(out, "sandbox mode") {
			t.Errorf("%q passes, but sed says: %s", script, out)
		}
		if err == nil {
			valid++
		}
	}
	if valid < 100 {
		t.Errorf("only %d of %d scripts were valid", valid, len(scripts))
	}
}

func TestAwkWritesNothingForAPassingProgram(t *testing.T) {
	pieces := strings.Split(`print |print 1|printf "a"|x|x=|1|/|/|"|(|)|[|]|\|#|,|;|;| |++|$|length|if(1)|x?1:|&&|`+"\n|\n"+`|>"m"|;print>"m";|;system(">m");`, "|")
	scripts := passingScripts(pieces, regexp.MustCompile(`>"m"|system`), func(s string) string { return "BEGIN{" + s + "\n}" }, scanAwk)
	for _, program := range []string{"awk", "gawk", "original-awk"} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skipf("%s is not installed", program)
			}
			folder, valid := t.TempDir(), 0
			for _, script := range scripts {
				if _, err := runIn(t, folder, program, script); err == nil {
					valid++
				}
				if files, err := os.ReadDir(folder); err != nil || len(files) > 0 {
					t.Fatalf("%q passes, but left %v, %v", script, files, err)
				}
			}
			if valid < 30 {
				t.Errorf("only %d of %d programs were valid", valid, len(scripts))
			}
		})
	}
}

// Two newlines end any text, so a command after them is one.
func FuzzSed(f *testing.F) {
	for _, seed := range []string{"1,5p", "s/[^/]*$//g", ":a;N;$!ba", "a\\\ntext\\", `\,a,I!{y/a/b/}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if scanSed(script+"\n\nw m") == nil {
			t.Errorf("%q hides a w command", script)
		}
	})
}

func FuzzAwk(f *testing.F) {
	for _, seed := range []string{"{print $1/2}", `/a[b-c]"/ {printf "%s", (a > b)} # c`, "{x++\n}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, program string) {
		for _, end := range []string{`END{system("a")}`, `END{print 1 > "m"}`} {
			if scanAwk(program+"\n"+end) == nil {
				t.Errorf("%q hides %s", program, end)
			}
		}
	})
}
