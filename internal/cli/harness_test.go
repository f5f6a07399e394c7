package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"sayso/internal/mockmodel"
	"sayso/internal/proc"
	"sayso/internal/supervisor"
	"sayso/protocol"
	"sayso/protocol/protocoltest"
)

const (
	dummyKey = "dummy-key-4f9a81c2"
	// patience only bounds a test that is failing anyway.
	patience = 30 * time.Second
)

// TestMain puts this binary on the PATH as sayso.
func TestMain(m *testing.M) {
	if !supervisor.Main(os.Args) {
		testscript.Main(m, map[string]func(){"sayso": func() { os.Exit(Main(os.Args)) }})
	}
}

func runs(command string) mockmodel.Turn { return mockmodel.Say(protocoltest.Run(command)) }
func says(message string) mockmodel.Turn { return mockmodel.Say(protocoltest.Say(message)) }

func proposes(command protocol.Command) mockmodel.Turn {
	return mockmodel.Say(protocol.Envelope{Command: &command}.String())
}

// world is a user's workspace and home, with a scripted model to talk to.
type world struct {
	testing.TB
	model     *mockmodel.Server
	dir, home string
	env       []string
}

func newWorld(t testing.TB, turns ...mockmodel.Turn) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	w := &world{TB: t, model: mockmodel.New(t, turns...), dir: t.TempDir(), home: t.TempDir()}
	w.write(w.home+"/.sayso/config.json", "{}") // past the first run
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "TMPDIR=" + t.TempDir(), "TERM=xterm", "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0",
		"OPENAI_BASE_URL=" + w.model.URL, "OPENAI_API_KEY=" + dummyKey,
	}
	return w
}

func (w *world) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(w.Context(), "sayso", args...)
	command.Dir, command.Env = w.dir, w.env
	return command
}

type outcome struct {
	stdout, stderr string
	code           int
}

// headless runs sayso with no terminal.
func (w *world) headless(stdin io.Reader, args ...string) outcome {
	w.Helper()
	var stdout, stderr bytes.Buffer
	command := w.command(args...)
	command.Stdin, command.Stdout, command.Stderr = stdin, &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		w.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (w *world) write(name, text string) {
	w.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.dir, name)
	}
	w.must(os.MkdirAll(filepath.Dir(name), 0o700))
	w.must(os.WriteFile(name, []byte(text), 0o600))
}

func (w *world) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(text)
}

func (w *world) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(w.dir, name))
	return err == nil
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// told returns the messages of the model's latest request.
func (w *world) told() string {
	w.Helper()
	requests := w.model.Requests()
	if len(requests) == 0 {
		w.Fatal("the model was never asked")
	}
	var text strings.Builder
	for _, message := range requests[len(requests)-1].Messages {
		text.WriteString(message.Content + "\n")
	}
	return text.String()
}

func (w *world) contains(text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func (w *world) lacks(text string, unwanted ...string) {
	w.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			w.Errorf("%q is in:\n%s", bad, text)
		}
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// awaitDeath waits until none of the processes whose ids are in a file is left.
func (w *world) awaitDeath(name string) {
	w.Helper()
	pids := strings.Fields(w.read(name))
	if len(pids) == 0 || !eventually(func() bool {
		return !slices.ContainsFunc(proc.Table(), func(p proc.Info) bool { return slices.Contains(pids, strconv.Itoa(p.PID)) })
	}) {
		w.Errorf("processes %v still run, or never did", pids)
	}
}

// event is the part of a --json line that tests look at.
type event struct {
	Type, Decision, Reason, Outcome, Message string
	SessionID                                string `json:"session_id"`
	Usage                                    protocol.Usage
}

func (w *world) events(stdout string) (events []event) {
	w.Helper()
	for line := range strings.Lines(stdout) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Type == "" {
			w.Fatalf("not an event: %s", line)
		}
		events = append(events, e)
	}
	if len(events) == 0 || events[len(events)-1].Type != "result" {
		w.Fatalf("the last event is no result:\n%s", stdout)
	}
	return events
}
