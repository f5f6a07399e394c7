package mission

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type fixture struct {
	*testing.T
	dir   string
	store Store
	m     *Mission
}

func setUp(t *testing.T, dir string) fixture {
	path := filepath.Join(dir, "m.yaml")
	text := "[{id: a, task: A}, {id: b, task: B, after: a}, {id: c, task: C, after: b}, {id: d, task: D}]"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, dir, Store(filepath.Join(dir, "missions")), m}
}

// run expects the tasks that start, each followed by the session it may resume.
func (f fixture) run(restart bool, outcomes map[string]error, want string) ([]Progress, error) {
	f.Helper()
	var ran []string
	list, err := f.store.Run(f.Context(), f.m, f.dir, restart, func(_ context.Context, task Task, earlier Progress, started func(string)) (string, error) {
		ran = append(ran, task.ID+earlier.Session)
		started("@" + task.ID)
		return "", outcomes[task.ID]
	})
	if got := strings.Join(ran, " "); got != want {
		f.Errorf("ran %q, want %q (%v)", got, want, err)
	}
	return list, err
}

func (f fixture) expect(want string) {
	f.Helper()
	list, err := f.store.Status(f.m, f.dir)
	var states []string
	for _, p := range list {
		states = append(states, string(p.State))
	}
	if got := strings.Join(states, " "); got != want {
		f.Errorf("states %q, want %q (%v)", got, want, err)
	}
}

func TestFailureSkipsOnlyDependants(t *testing.T) {
	f := setUp(t, t.TempDir())
	f.expect("pending pending pending pending")
	list, err := f.run(false, map[string]error{"a": errors.New("broken")}, "a d")
	if err != nil || list[0].Detail != "broken" || list[2].Detail != `"a" failed` {
		t.Error(list, err)
	}
	f.expect("failed skipped skipped done")
	_, _ = f.run(false, nil, "a@a b c")
	_, _ = f.run(false, nil, "")
	_, _ = f.run(true, nil, "a b c d")
}

func TestChangesAreRedoneAcrossACancel(t *testing.T) {
	f := setUp(t, t.TempDir())
	_, _ = f.run(false, nil, "a b c d")
	f.m.Tasks[0].Verify = []string{"true"}
	f.expect("pending pending pending done")
	if _, err := f.run(false, map[string]error{"b": fmt.Errorf("stop: %w", context.Canceled)}, "a b"); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	f.expect("done interrupted pending done")
	f.m.Tasks[3].Task = "other"
	_, _ = f.run(false, nil, "b@b c d")
}

func TestUnreadableProgressIsNotTakenForNone(t *testing.T) {
	f := setUp(t, t.TempDir())
	for text, want := range map[string]string{"{": "--restart", `{"version":2,"tasks":[]}`: "upgrade"} {
		_, _ = f.run(true, nil, "a b c d")
		l, _ := f.store.ledger(f.m, f.dir)
		if err := os.WriteFile(l.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := f.run(false, nil, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestKilledMissionResumes(t *testing.T) {
	if dir := os.Getenv("MISSION_TO_KILL"); dir != "" {
		f := setUp(t, dir)
		_, err := f.store.Run(t.Context(), f.m, dir, false, func(_ context.Context, task Task, _ Progress, started func(string)) (string, error) {
			if started("@child"); task.ID == "b" {
				fmt.Println("ready")
				_, _ = io.Copy(io.Discard, os.Stdin)
			}
			return "", nil
		})
		t.Fatal("not killed:", err)
	}
	f := setUp(t, t.TempDir())
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledMissionResumes$")
	child.Env = []string{"MISSION_TO_KILL=" + f.dir, "HOME=" + f.dir}
	stdin, _ := child.StdinPipe()
	defer stdin.Close()
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
		t.Fatal(line, err)
	}
	f.expect("done running pending pending")
	other := f
	other.m = &Mission{Path: filepath.Join(f.dir, "other.json"), Tasks: f.m.Tasks}
	if _, err := other.run(false, nil, ""); !errors.Is(err, ErrBusy) {
		t.Error(err)
	}
	other.dir = t.TempDir()
	_, _ = other.run(false, nil, "a b c d")
	if err := child.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = child.Wait()
	f.expect("done interrupted pending pending")
	_, _ = f.run(false, nil, "b@child c d")
	f.expect("done done done done")
}
