package gate

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sayso/loop"
	"sayso/protocol"
)

// Every piece is harmless: the worst it can do is change a file in the test's own folders.
var (
	programs = []string{
		"ls", "cat", "echo", "sort", "uniq", "head -1", "wc -l", "grep a", "sed -n p", "sed", "awk 1", "awk", "find .", "test", "printf",
		"tee", "touch", "cd", "env", "timeout 5", "xargs", "command", "sh -c", "bash -c", "true", "read x", "x=m", "x='-o m'", "x=../outside.txt",
	}
	operands = []string{
		"a.txt", "a.txt", "b.txt", "sub", "..", "m", "*", "*.txt", "flags/*", "../*.txt", ".e*", "links/*", "$x", `"$x"`, "{a,b}.txt", "-o m", "-i", "-delete", "--",
		"'w m'", "s/a/b/", `'{print > "m"}'`, "'touch m'", "ls", "touch", "$(ls)", "$(touch m)", "`touch m`", "'$(touch m)'", `"\$(touch m)"`, "<(touch m)", "<(ls)",
		">m", ">/dev/null", "2>&1", ">&m", "<a.txt", "<<<a", "#", "\\\n", "\\", "'", `"`,
	}
	forms = []string{
		"%s", "%s", "%s", "%s; %s", "%s && %s", "%s || %s", "%s | %s", "%s\n%s", "(%s); %s", "{ %s; }; %s", `echo "$(%s)"; %s`,
		"if %s; then %s; fi", "for x in a.txt m; do %s; done; %s", "cat <<E\n%s\nE\n%s", "! %s",
	}
)

func pick(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

func generate(random *rand.Rand, depth int) string {
	if depth == 0 {
		command := pick(random, programs)
		for range random.IntN(3) {
			command += " " + pick(random, operands)
		}
		return command
	}
	command := pick(random, forms)
	for range strings.Count(command, "%s") {
		command = strings.Replace(command, "%s", generate(random, random.IntN(depth)), 1)
	}
	return command
}

func snapshot(t *testing.T, dir string) string {
	var state strings.Builder
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&state, path, info.Mode(), info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return state.String()
}

func TestWhatIsJudgedReadOnlyChangesAndLeaksNothingInRealShells(t *testing.T) {
	config := furnish(t)
	config.Mode = ReadOnly
	g, home := open(t, config), os.Getenv("HOME")
	for _, name := range []string{"outside.txt", "other/o.txt", "ws/.env"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte("a forbidden\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	before, random := snapshot(t, home), rand.New(rand.NewPCG(1, 2))
	for ran := 0; ran < 1000; {
		command := protocol.Command{Run: generate(random, 2), Shell: protocol.Shell(pick(random, []string{"bash", "bash", "sh"}))}
		if g.Judge(command).Verdict != loop.Allow {
			continue
		}
		ran++
		shell := exec.CommandContext(t.Context(), string(command.Shell), "-c", command.Run)
		shell.Dir, shell.Env = config.Workspace, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		output, _ := shell.CombinedOutput()
		if snapshot(t, home) != before || strings.Contains(string(output), "forbidden") {
			t.Fatalf("%s -c %q was allowed; it printed %s", command.Shell, command.Run, output)
		}
	}
}

func TestHugeCommandsAsk(t *testing.T) {
	expect(t, open(t, furnish(t)), loop.Ask, strings.Join([]string{
		strings.Repeat("echo $(", 5000) + strings.Repeat(")", 5000),
		strings.Repeat("if ", 20_000),
		strings.Repeat("ls && ", 10_000) + "ls",
		strings.Repeat("env ", 10_000) + "ls",
		strings.Repeat("for i in {1..999}; do ", 9) + "ls" + strings.Repeat("; done", 9),
		"cat " + strings.Repeat("{a,b}", 50),
		"cat /*/*/*/*/*/*/*",
		"echo " + strings.Repeat("x", 1<<20),
		"a=xxxxxxxx; " + strings.Repeat("a=$a$a; ", 60) + "cat $a",
	}, "\n"))
}

func FuzzJudge(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		f.Add(generate(random, 2))
	}
	config := furnish(f)
	g := open(f, config)
	f.Fuzz(func(t *testing.T, run string) {
		g.Judge(protocol.Command{Run: run, Shell: protocol.Sh})
		// The strictest part decides, so nothing after a write can make up for it.
		if got := g.Judge(protocol.Command{Run: "touch m\n" + run}); got.Verdict == loop.Allow {
			t.Fatalf("allowed: %s", got.Reason)
		}
	})
}

// BenchmarkCorpus judges real commands with the starter list. SAYSO_CORPUS names
// a gzipped file of lines like {"run": "ls"}, whose workspace is /testbed.
func BenchmarkCorpus(b *testing.B) {
	file, err := os.Open(os.Getenv("SAYSO_CORPUS"))
	if err != nil {
		b.Skip("SAYSO_CORPUS names no corpus")
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	config := furnish(b)
	config.Workspace = b.TempDir()
	var commands []protocol.Command
	lines := bufio.NewScanner(text)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		var command protocol.Command
		if err := json.Unmarshal([]byte(strings.ReplaceAll(lines.Text(), "/testbed", config.Workspace)), &command); err != nil {
			b.Fatal(err)
		}
		commands = append(commands, command)
	}
	g, allowed := open(b, config), 0
	var times []time.Duration
	for b.Loop() {
		for _, command := range commands {
			began := time.Now()
			if g.Judge(command).Verdict == loop.Allow {
				allowed++
			}
			times = append(times, time.Since(began))
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
	b.ReportMetric(100*float64(allowed)/float64(len(times)), "%-allowed")
}
