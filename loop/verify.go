package loop

import (
	"cmp"
	"context"
	"time"

	"sayso/protocol"
)

// Verifier tests the model's claim that a task is done.
type Verifier interface {
	// Verify may run checks with Session.Check. If it sets Again, the model goes on
	// with what those showed. An error ends the task.
	Verify(ctx context.Context, claim string) (Verification, error)
}

// Verification is what the host found out about a finished task.
type Verification struct {
	Status Standing `json:"status"`
	// Detail names the evidence, or says why there is none.
	Detail string `json:"detail"`
	// Changed lists files that the task changed, and ChangedTests the tests among them.
	Changed      []string `json:"changed,omitempty"`
	ChangedTests []string `json:"changed_tests,omitempty"`
	Again        bool     `json:"-"`
}

// Standing is how a claim of success stands.
type Standing string

// The standings of a claim.
const (
	Verified   Standing = "verified"
	Unverified Standing = "unverified"
	Disproved  Standing = "failed"
)

// disproved reports whether the model must go on, although it has said that it is done.
func (t *task) disproved(ctx context.Context) bool {
	plan := t.plan()
	if t.Verifier == nil || t.last.Report.NotRun != "" || plan.Count(protocol.Completed) < len(plan) {
		return false // the task ends as unfinished
	}
	verification, err := t.Verifier.Verify(ctx, t.message)
	t.verification, t.stopped = &verification, cmp.Or(err, ctx.Err())
	return verification.Again && t.stopped == nil
}

// Check takes a command of the host's through a gate and runs it. The model reads
// the result, and the note if the command fails.
func (s *Session) Check(ctx context.Context, command protocol.Command, gate Gate, note string) (protocol.Observation, error) {
	return s.exec(ctx, command, gate, func(command protocol.Command, report protocol.Report) {
		if report.Output != nil {
			if report.AddNote("The host ran this check: " + s.mask(command.Run) + "."); report.ExitCode != 0 {
				report.AddNote(note)
			}
		}
	})
}

// Remaining is what the task under way may still spend. A limit that is used up is
// negative, and Tokens and Time are zero where there is none.
func (s *Session) Remaining() Budget {
	t := s.current
	left := Budget{Steps: cmp.Or(cmp.Or(s.Budget.Steps, defaultMaxSteps)-t.spentSteps(), -1)}
	if used := t.usage(); s.Budget.Tokens > 0 {
		left.Tokens = cmp.Or(s.Budget.Tokens-used.InputTokens-used.OutputTokens, -1)
	}
	if s.Budget.Time > 0 {
		left.Time = cmp.Or(s.Budget.Time-time.Since(t.began), -1)
	}
	return left
}

// Account records what a subagent did, and charges it to the task under way.
func (s *Session) Account(event Delegated) { s.emit(event) }
