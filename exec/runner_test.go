package exec_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sayso/exec"
	"sayso/internal/proc"
	"sayso/internal/shape"
	"sayso/internal/supervisor"
	"sayso/protocol"
)

func TestMain(m *testing.M) {
	if !supervisor.Main(os.Args) {
		m.Run()
	}
}

// eachLauncher runs a test with commands as direct children and under a supervisor.
func eachLauncher(t *testing.T, test func(*testing.T, *exec.Runner)) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) { test(t, newRunner(t, nil)) })
	t.Run("supervised", func(t *testing.T) { test(t, newSupervised(t)) })
}

func newSupervised(t *testing.T) *exec.Runner {
	launcher := new(supervisor.Launcher)
	t.Cleanup(launcher.Close)
	return newRunner(t, launcher)
}

func newRunner(t *testing.T, launcher exec.Launcher) *exec.Runner {
	t.Parallel()
	dir := t.TempDir()
	r := &exec.Runner{Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, Launcher: launcher, OutputDir: t.TempDir()}
	t.Cleanup(r.Close)
	return r
}

func run(t *testing.T, r *exec.Runner, command protocol.Command) protocol.Output {
	t.Helper()
	report := r.Run(t.Context(), command, nil).Report
	if report.Output == nil {
		t.Fatalf("%s did not run: %s", command.Run, report.NotRun)
	}
	return *report.Output
}

func sh(t *testing.T, r *exec.Runner, text string) protocol.Output {
	t.Helper()
	return run(t, r, protocol.Command{Run: text})
}

// alive reports whether any of the process ids in text still runs.
func alive(t *testing.T, text string) bool {
	t.Helper()
	if strings.TrimSpace(text) == "" {
		t.Fatal("no process id was printed")
	}
	return slices.ContainsFunc(proc.Table(), func(p proc.Info) bool { return slices.Contains(strings.Fields(text), strconv.Itoa(p.PID)) })
}

func TestStreamsExitCodeAndFolder(t *testing.T) {
	eachLauncher(t, func(t *testing.T, r *exec.Runner) {
		sh(t, r, "mkdir sub")
		got := run(t, r, protocol.Command{Run: `basename "$PWD"; echo err >&2; exit 7`, Cwd: "sub", Shell: protocol.Sh})
		if got != (protocol.Output{Stdout: "sub\n", Stderr: "err\n", ExitCode: 7}) {
			t.Errorf("got %+v", got)
		}
		if got := sh(t, r, "kill -9 $$"); got.ExitCode != 137 {
			t.Errorf("got %+v", got)
		}
		if got := r.Run(t.Context(), protocol.Command{Run: "true", Cwd: "nope"}, nil).Report; !strings.Contains(got.NotRun, "no folder") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestACommandHasNoInputAndNoTerminal(t *testing.T) {
	eachLauncher(t, func(t *testing.T, r *exec.Runner) {
		if got := sh(t, r, "cat; test -c /dev/stdin && echo device; for fd in 3 4 5 6 7 8 9; do { true >&$fd; } 2>/dev/null && echo leaked; done; true"); got.Stdout != "device\n" {
			t.Errorf("got %+v", got)
		}
		if got := sh(t, r, "read -r x </dev/tty"); got.ExitCode == 0 || !strings.Contains(got.Note, `"tty": true`) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestNothingInTheEnvironmentChangesTheCommand(t *testing.T) {
	r := newRunner(t, nil)
	sh(t, r, "echo 'echo hijacked' | tee rc .bashrc")
	r.Env = append(r.Env, "BASH_ENV="+r.Dir+"/rc", "SSH_CLIENT=x", "CDPATH=/", "BASH_FUNC_ls%%=() { echo hijacked; }", "EDITOR=vi", "PAGER=less", "MINE=kept")
	got := sh(t, r, `ls; echo "$MINE${CDPATH-}"; git init -q . && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one &&
		git -c user.name=a -c user.email=a@example.com commit -q --allow-empty --amend && git log --format=%s`)
	if got.Stdout != "rc\nkept\none\n" {
		t.Errorf("got %+v", got)
	}
}

func TestATimeoutEndsTheWholeTree(t *testing.T) {
	eachLauncher(t, func(t *testing.T, r *exec.Runner) {
		observation := r.Run(t.Context(), protocol.Command{TimeoutSec: 1, Run: `trap 'exit 0' TERM; set -m
			sleep 300 & echo $!
			sh -c 'trap "" TERM; echo $$; sleep 300' | cat`}, nil)
		got := observation.Report.Output
		if !observation.Metadata.Killed || got.ExitCode == 0 || len(strings.Fields(got.Stdout)) != 2 || alive(t, got.Stdout) || !strings.Contains(got.Note, "timed out") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestATimeoutEndsDaemonsButSparesEarlierSteps(t *testing.T) {
	r := newSupervised(t)
	if sh(t, r, "command -v setsid").ExitCode != 0 {
		t.Skip("needs setsid, which only Linux has")
	}
	const daemon = "(setsid sleep 300 >/dev/null 2>&1 & echo $!)"
	earlier := sh(t, r, daemon)
	later := run(t, r, protocol.Command{Run: daemon + "; sleep 300", TimeoutSec: 1})
	if !alive(t, earlier.Stdout) || alive(t, later.Stdout) {
		t.Errorf("earlier %+v, later %+v", earlier, later)
	}
	if r.Close(); alive(t, earlier.Stdout) {
		t.Error("a daemon outlived the session")
	}
}

func TestAServerOutlivesItsStepButNotTheSession(t *testing.T) {
	eachLauncher(t, func(t *testing.T, r *exec.Runner) {
		// It prints more than a pipe holds before it answers.
		started := sh(t, r, "mkfifo ask answer; (read -r _ <ask; seq 200000; echo pong >answer; exec sleep 300) & echo $!")
		if !strings.Contains(started.Note, "Still running") {
			t.Errorf("got %+v", started)
		}
		if got := sh(t, r, "echo ping >ask; cat answer"); got.Stdout != "pong\n" || got.Note != "" {
			t.Errorf("got %+v", got)
		}
		if got := sh(t, r, "(while :; do echo t; sleep 0.01; done) & echo up"); !strings.Contains(got.Stdout, "up\n") {
			t.Errorf("got %+v", got)
		}
		if r.Close(); alive(t, started.Stdout) {
			t.Error("the server outlived the session")
		}
	})
}

func TestAKilledSupervisorIsReplaced(t *testing.T) {
	r := newSupervised(t)
	// Output is relayed only once the supervisor has reported the start, so the kill waits for that.
	started := filepath.Join(t.TempDir(), "started")
	script := "echo $$; until [ -e " + started + " ]; do sleep 0.01; done; kill -9 $PPID; sleep 300"
	killed := r.Run(t.Context(), protocol.Command{Run: script}, func(protocol.Chunk) {
		if err := os.WriteFile(started, nil, 0o600); err != nil {
			t.Error(err)
		}
	})
	if got := killed.Report; got.ExitCode != 137 || alive(t, got.Stdout) {
		t.Errorf("got %+v", got.Output)
	}
	if got := sh(t, r, "echo back"); got.Stdout != "back\n" {
		t.Errorf("got %+v", got)
	}
}

func TestCancellingKeepsTheOutputSoFar(t *testing.T) {
	eachLauncher(t, func(t *testing.T, r *exec.Runner) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		got := r.Run(ctx, protocol.Command{Run: "echo $$; sleep 300"}, func(protocol.Chunk) { cancel() })
		if !got.Metadata.Killed || got.Report.ExitCode != 130 || alive(t, got.Report.Stdout) {
			t.Errorf("got %+v", got.Report.Output)
		}
	})
}

func savedText(t *testing.T, note string) string {
	t.Helper()
	text, err := os.ReadFile(regexp.MustCompile(`/\S+\.txt`).FindString(note))
	if err != nil {
		t.Fatalf("%s: %v", note, err)
	}
	return string(text)
}

func TestCutOutputIsSavedAndTheExitCodeKept(t *testing.T) {
	r := newRunner(t, nil)
	got := run(t, r, protocol.Command{Run: "seq 500; exit 1", FilterRegex: "0$", TailLines: 2})
	if got.Stdout != "490\n500\n" || got.ExitCode != 1 || !got.Truncated || strings.Count(savedText(t, got.Note), "\n") != 500 {
		t.Errorf("got %+v", got)
	}
	if got := sh(t, r, "yes | head -1"); got != (protocol.Output{Stdout: "y\n"}) {
		t.Errorf("got %+v", got)
	}
	r.OutputDir = os.DevNull + "/impossible"
	if got := sh(t, r, "seq 100000"); got.ExitCode != 0 || !strings.Contains(got.Note, "not saved") {
		t.Errorf("got %d, %s", got.ExitCode, got.Note)
	}
}

func TestAFloodIsBoundedAndStillTimesOut(t *testing.T) {
	r := newRunner(t, nil)
	got := run(t, r, protocol.Command{Run: `head -c 40000000 /dev/zero | tr '\0' x; yes`, TimeoutSec: 2})
	if got.ExitCode != 124 || len(got.Stdout) > shape.DefaultLimit || len(savedText(t, got.Note)) > shape.SaveLimit {
		t.Errorf("got exit %d, %d bytes, %s", got.ExitCode, len(got.Stdout), got.Note)
	}
}

func TestOneTerminalAndSessionServeEveryCommand(t *testing.T) {
	r := newSupervised(t)
	command := protocol.Command{Run: "tty; ps -o sess= -p $$; read -r x </dev/tty || echo no input", TTY: true}
	first, second := run(t, r, command), run(t, r, command)
	if !strings.HasPrefix(first.Stdout, "/dev/") || !strings.HasSuffix(first.Stdout, "no input\n") || first.Stdout != second.Stdout {
		t.Errorf("first %+v, second %+v", first, second)
	}
	if got := sh(t, r, "true </dev/tty"); got.ExitCode == 0 {
		t.Error("a later command got the terminal without asking")
	}
}

func TestAJobOfATerminalCommandGoesOnBetweenSteps(t *testing.T) {
	r := newSupervised(t)
	run(t, r, protocol.Command{Run: "mkfifo ask answer; (read -r _ <ask; seq 50000; echo done >answer) &", TTY: true})
	if got := sh(t, r, "echo >ask; cat answer"); got.Stdout != "done\n" {
		t.Errorf("got %+v", got)
	}
}
