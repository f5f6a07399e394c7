package loop_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sayso/exec"
	"sayso/loop"
	"sayso/protocol"
	"sayso/protocol/protocoltest"
)

var run, say = protocoltest.Run, protocoltest.Say

type gateFunc func(protocol.Command) loop.Decision

func (g gateFunc) Judge(command protocol.Command) loop.Decision { return g(command) }

func always(verdict loop.Verdict) loop.Gate {
	return gateFunc(func(protocol.Command) loop.Decision {
		return loop.Decision{Verdict: verdict, Reason: "the test says so"}
	})
}

type approverFunc func(protocol.Command) (loop.Answer, error)

func (a approverFunc) Approve(_ context.Context, command protocol.Command, _ loop.Decision) (loop.Answer, error) {
	return a(command)
}

// fixture is a session with a scripted model and a real shell.
type fixture struct {
	*loop.Session
	model  *protocoltest.Model
	dir    string
	events []loop.Event
}

func newFixture(t *testing.T, replies ...string) *fixture {
	t.Parallel()
	f := &fixture{model: protocoltest.Script(replies...), dir: t.TempDir()}
	runner := &exec.Runner{Dir: f.dir, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir}}
	t.Cleanup(runner.Close)
	f.Session = &loop.Session{
		Model: f.model, Gate: always(loop.Allow), Runner: runner,
		Emit: func(event loop.Event) { f.events = append(f.events, event) },
	}
	return f
}

// told returns the last message of the model's latest request.
func (f *fixture) told() string {
	requests := f.model.Requests()
	messages := requests[len(requests)-1].Messages
	return messages[len(messages)-1].Content
}

func (f *fixture) exists(name string) bool {
	_, err := os.Stat(filepath.Join(f.dir, name))
	return err == nil
}

func withPlan(command *protocol.Command, statuses ...protocol.Status) string {
	envelope := protocol.Envelope{Message: "m", Command: command}
	for i, status := range statuses {
		envelope.Plan = append(envelope.Plan, protocol.Step{Step: i + 1, Title: "t", Status: status})
	}
	return envelope.String()
}

func TestATaskIsAStreamOfEvents(t *testing.T) {
	f := newFixture(t, withPlan(&protocol.Command{Run: "echo hi"}, protocol.Running), withPlan(nil, protocol.Completed))
	if result := f.Run(t.Context(), "greet"); result.Outcome != loop.Done || result.Message != "m" || result.Steps != 2 {
		t.Errorf("got %+v", result)
	}
	var kinds []string
	for _, event := range f.events {
		var line struct{ Type string }
		if err := json.Unmarshal(loop.MarshalEvent(event), &line); err != nil {
			t.Fatal(err)
		}
		kinds = append(kinds, line.Type)
	}
	if got := strings.Join(kinds, " "); got != "task asking text_delta reply plan decision output observation asking text_delta reply plan result" {
		t.Errorf("events: %s", got)
	}
	if !strings.HasPrefix(f.told(), `{"observation_for_llm":{"stdout":"hi\n"`) {
		t.Errorf("the model was told %s", f.told())
	}
}

func TestHistoryOnlyGrowsAndTakesTurns(t *testing.T) {
	f := newFixture(t, run("true"), "prose", run("echo 2"), say("one"), say("two"))
	f.Budget.Steps = 3
	if result := f.Run(t.Context(), "first"); result.Outcome != loop.OverBudget {
		t.Errorf("got %+v", result)
	}
	f.Run(t.Context(), "go on")
	f.Run(t.Context(), "second")
	requests := f.model.Requests()
	for i, request := range requests[1:] {
		if earlier := requests[i].Messages; !slices.Equal(request.Messages[:len(earlier)], earlier) {
			t.Errorf("request %d rewrote history", i+1)
		}
	}
	for i, message := range requests[4].Messages {
		if (message.Role == protocol.User) != (i%2 == 0) {
			t.Errorf("message %d is from the %s", i, message.Role)
		}
	}
}

func TestThreeBadRepliesInARowEndTheTask(t *testing.T) {
	cut := strings.TrimSuffix(run("touch m"), `"}}`)
	f := newFixture(t, "prose", cut, run("true"), cut, cut, cut, say("never asked for"))
	result := f.Run(t.Context(), "task")
	if result.Outcome != loop.Failed || result.Steps != 6 || f.exists("m") || !strings.Contains(f.told(), `"protocol_error":"the reply was cut off`) {
		t.Errorf("got %+v; the model was told %s", result, f.told())
	}
}

func TestAnOpenPlanGetsOneReminder(t *testing.T) {
	for name, c := range map[string]struct {
		replies []string
		want    loop.Outcome
	}{
		"ignored": {[]string{withPlan(nil, protocol.Completed, protocol.Pending), say("still")}, loop.Unfinished},
		"heeded":  {[]string{withPlan(nil, protocol.Running), withPlan(nil, protocol.Completed)}, loop.Done},
		"blocked": {[]string{withPlan(nil, protocol.Blocked, protocol.Pending)}, loop.Unfinished},
	} {
		t.Run(name, func(t *testing.T) {
			if result := newFixture(t, c.replies...).Run(t.Context(), "task"); result.Outcome != c.want || result.Steps != len(c.replies) {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestNothingRunsWithoutAYes(t *testing.T) {
	for name, c := range map[string]struct {
		verdict  loop.Verdict
		approver loop.Approver
		told     string
	}{
		"nobody to ask": {loop.Ask, nil, "nobody is there"},
		"denied":        {loop.Deny, approverFunc(func(protocol.Command) (loop.Answer, error) { return loop.Answer{Run: true}, nil }), "the test says so"},
		"no verdict":    {"", nil, "Refused"},
		"skipped":       {loop.Ask, approverFunc(func(protocol.Command) (loop.Answer, error) { return loop.Answer{Reason: "not today"}, nil }), "not today"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, run("touch m"), say("gave up"))
			f.Gate, f.Approver = always(c.verdict), c.approver
			result := f.Run(t.Context(), "task")
			if result.Outcome != loop.Unfinished || f.exists("m") || !strings.Contains(f.told(), `{"not_run":"`) || !strings.Contains(f.told(), c.told) {
				t.Errorf("got %+v; the model was told %s", result, f.told())
			}
		})
	}
}

func TestAnEditedCommandIsJudgedAgain(t *testing.T) {
	f := newFixture(t, run("touch a"), run("touch a"), say("done"))
	f.Gate = gateFunc(func(command protocol.Command) loop.Decision {
		return loop.Decision{Verdict: map[string]loop.Verdict{"touch a": loop.Ask, "touch b": loop.Deny, "touch c": loop.Allow}[command.Run]}
	})
	edits := []string{"touch b", "touch c"}
	f.Approver = approverFunc(func(protocol.Command) (answer loop.Answer, err error) {
		answer.Edited, edits = edits[0], edits[1:]
		return answer, nil
	})
	f.Run(t.Context(), "task")
	if f.exists("a") || f.exists("b") || !f.exists("c") || !strings.Contains(f.told(), "to: touch c") {
		t.Errorf("the model was told %s", f.told())
	}
}

func TestAFailedApproverEndsTheTaskWithAnOutcomeOnRecord(t *testing.T) {
	f := newFixture(t, run("touch m"))
	gone := errors.New("gone")
	f.Gate, f.Approver = always(loop.Ask), approverFunc(func(protocol.Command) (loop.Answer, error) { return loop.Answer{Run: true}, gone })
	result := f.Run(t.Context(), "task")
	observed, _ := f.events[len(f.events)-2].(loop.Observed)
	if !errors.Is(result.Err, gone) || f.exists("m") || observed.Report.NotRun == "" {
		t.Errorf("got %+v after %+v", result, observed)
	}
}

func TestAnAnswerSurvivesTheReminderAndAnOldPlanHoldsUpNoQuestion(t *testing.T) {
	f := newFixture(t, withPlan(nil, protocol.Running), say(""), say("hello"))
	if result := f.Run(t.Context(), "task"); result.Message != "m" || result.Outcome != loop.Unfinished {
		t.Errorf("got %+v", result)
	}
	if result := f.Run(t.Context(), "hi"); result.Outcome != loop.Done || result.Steps != 1 {
		t.Errorf("got %+v", result)
	}
}
