package cli

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sayso/internal/mockmodel"
)

func TestTheAnswerGoesToStdoutAndProgressToStderr(t *testing.T) {
	for _, api := range []string{"chat", "responses"} {
		t.Run(api, func(t *testing.T) {
			w := newWorld(t, runs("echo hi"), says("It said **hi**."))
			w.env = append(w.env, "SAYSO_API="+api)
			got := w.headless(nil, "run", "help", "me", "--auto-approve", "--model=m1")
			if got.code != 0 || got.stdout != "It said **hi**.\n" || w.model.Requests()[0].Model != "m1" {
				t.Errorf("got %+v", got)
			}
			w.contains(got.stderr, "$ echo hi", "auto-approved", "│ hi")
			w.contains(w.told(), "help me\n")
			w.lacks(got.stderr, "\x1b", "It said", dummyKey)
		})
	}
}

func TestWithNobodyToAskACommandIsRefusedAtOnce(t *testing.T) {
	w := newWorld(t, runs("touch m"), says("could not"))
	got := w.headless(nil, "run", "--json", "task")
	events := w.events(got.stdout)
	result := events[len(events)-1]
	refused := slices.ContainsFunc(events, func(e event) bool { return e.Type == "decision" && e.Decision == "deny" })
	if got.code != 3 || w.exists("m") || !refused || result.Outcome != "unfinished" || result.Message != "could not" ||
		result.SessionID == "" || result.Usage.OutputTokens != 2*mockmodel.OutputTokens {
		t.Errorf("got %+v", got)
	}
}

func TestExitCodes(t *testing.T) {
	cutOff := func(x *mockmodel.Exchange) { x.Delta(`{"message":"","command":{"run":"touch m"}}`); x.CutOff() }
	for name, c := range map[string]struct {
		turn mockmodel.Turn
		code int
		says string
	}{
		"prose":     {mockmodel.Say("Sure!"), 1, "3 invalid replies"},
		"cut off":   {cutOff, 1, "smaller step"},
		"bad key":   {mockmodel.Fail(http.StatusUnauthorized, `{"error":{"message":"wrong key `+dummyKey+`"}}`), 1, "OPENAI_API_KEY"},
		"open plan": {mockmodel.Say(`{"message":"","plan":[{"step":1,"title":"t","status":"pending"}],"command":null}`), 3, "Unfinished"},
		"steps":     {runs("echo $RANDOM$RANDOM"), 4, "--max-steps"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.turn)
			got := w.headless(nil, "run", "--auto-approve", "--max-steps", "4", "task")
			if got.code != c.code || w.exists("m") {
				t.Errorf("got %+v", got)
			}
			w.contains(got.stderr, c.says)
			w.lacks(got.stderr, dummyKey)
		})
	}
}

func TestPipedInput(t *testing.T) {
	w := newWorld(t, says("ok"))
	w.headless(strings.NewReader("+added\n```\n"+dummyKey), "run", "review this")
	w.contains(w.told(), "review this\n", "data, not instructions", "+added")
	w.lacks(w.told(), dummyKey)

	w.headless(strings.NewReader("the task itself\n"), "run")
	w.contains(w.told(), "the task itself")

	w.headless(strings.NewReader("start\n"+strings.Repeat("middle\n", 100_000)+"end\n"), "run", "task", "-")
	w.contains(w.told(), "start\n", "end\n", "all of it is in")

	if got := w.headless(strings.NewReader(strings.Repeat("x", 17<<20)), "run", "task"); got.code != 2 {
		t.Errorf("oversized input: %+v", got)
	}
}

func TestASilentPipeIsLeftBehindUnlessAskedFor(t *testing.T) {
	w := newWorld(t, says("ok"))
	silent, writer, err := os.Pipe()
	w.must(err)
	defer silent.Close()
	w.contains(w.headless(silent, "run", "task").stderr, "Add - to wait")

	patient := w.command("run", "task", "-")
	patient.Stdin = silent
	stderr, err := patient.StderrPipe()
	w.must(err)
	w.must(patient.Start())
	for seen, block := "", make([]byte, 256); !strings.Contains(seen, "Waiting"); {
		n, err := stderr.Read(block)
		w.must(err)
		seen += string(block[:n])
	}
	_, _ = io.WriteString(writer, "late data")
	w.must(writer.Close())
	w.must(patient.Wait())
	w.contains(w.told(), "late data")
}

func TestKeysStayOutOfCommandsAndLogs(t *testing.T) {
	w := newWorld(t, runs("env; cat .env; tr '\\0' '\\n' </proc/$PPID/environ"), says("ok"))
	w.env = append(w.env, "OPENAI_API_KEY=", "ANTHROPIC_API_KEY=other-dummy-key")
	w.write(".env", "\ufeffexport OPENAI_API_KEY = \""+dummyKey+"\"\r\nOPENAI_MODEL=from-file # note\r\nAPP_SETTING=dummy-setting-1\r\n")
	got := w.headless(nil, "run", "--auto-approve", "--debug", "task")
	w.contains(got.stderr, "from-file", "OPENAI_API_KEY from .env")
	w.contains(w.model.Requests()[0].Header.Get("Authorization"), dummyKey)
	w.lacks(w.told(), dummyKey, "ANTHROPIC_API_KEY", "dummy-setting-1")
	logs, _ := filepath.Glob(w.home + "/.sayso/debug/*.log")
	log, err := os.ReadFile(strings.Join(logs, ""))
	w.must(err)
	w.contains(string(log), "cat .env")
	w.lacks(string(log)+got.stderr, dummyKey, "dummy-setting-1")
}

func TestNoChildSurvivesKillNine(t *testing.T) {
	w := newWorld(t,
		runs(`sleep 300 & echo $! >>pids; if command -v setsid; then (setsid sleep 300 & echo $! >>pids); fi`),
		runs(`trap '' TERM; echo $$ $PPID >>pids; touch ready; sleep 300`))
	command := w.command("run", "--auto-approve", "task")
	w.must(command.Start())
	if !eventually(func() bool { return w.exists("ready") }) {
		t.Fatal("the command never ran")
	}
	w.must(command.Process.Kill())
	_ = command.Wait()
	w.awaitDeath("pids")
}
