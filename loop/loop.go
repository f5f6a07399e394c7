package loop

import (
	"cmp"
	"context"
	"time"

	"sayso/protocol"
)

// Run works on a task until the model ends its turn or something stops it. The
// Result is also the last event. Empty text goes on with the last task.
func (s *Session) Run(ctx context.Context, text string) Result {
	s.emit(TaskStarted{Text: cmp.Or(s.mask(text), "Go on from where you stopped."), Continues: text == "", Guidance: s.Guidance})
	t := &task{Session: s, began: time.Now(), usageBefore: s.state.usage, borrowedBefore: s.state.borrowed}
	s.current, s.schema = t, protocol.Schema(s.specs()...)
	result := t.result(t.work(ctx))
	s.emit(result)
	return result
}

// work is the loop. It returns nil when the model has ended its turn.
func (t *task) work(ctx context.Context) error {
	for {
		if err := t.mayContinue(ctx); err != nil {
			return err
		}
		reply, err := t.ask(ctx)
		if err != nil {
			return err
		}
		envelope, fault := protocol.Parse(reply, t.specs()...)
		if fault != nil {
			t.reject(reply, fault)
			continue
		}
		t.accept(reply, envelope)
		if envelope.Command == nil {
			if t.remind() || t.disproved(ctx) {
				continue
			}
			return t.stopped
		}
		if t.last, err = t.exec(ctx, *envelope.Command, t.Gate, t.stall.note); err != nil {
			return err
		}
	}
}

// exec takes one command through a gate, runs it if it is allowed, and records
// exactly one observation, whatever happens. remark may add a note to that.
func (s *Session) exec(ctx context.Context, proposed protocol.Command, gate Gate, remark func(protocol.Command, protocol.Report)) (protocol.Observation, error) {
	proposed = proposed.WithDefaults(s.CommandTimeout)
	var stopped error
	if proposed.Tool != "" {
		proposed.Call = s.prepare(proposed, gate, &stopped)
	}
	command, decision, err := s.decide(ctx, proposed, gate)

	observation := protocol.Observe(protocol.Report{NotRun: decision.Reason})
	if decision.Verdict == Allow {
		observation = s.Runner.Run(ctx, command, func(chunk protocol.Chunk) { s.emit(Output(chunk)) })
	}
	if output := observation.Report.Output; output != nil && command.Run != proposed.Run {
		output.AddNote("The user changed the command before it ran, to: " + s.mask(command.Run))
	}
	remark(command, observation.Report)
	s.emit(Observed{Observation: observation})
	return observation, cmp.Or(err, stopped)
}

// Exec runs a command that comes from the user and not from the model, who sees
// the result with the next task. One that the user typed in full skips the gate.
func (s *Session) Exec(ctx context.Context, command protocol.Command, typed bool) (protocol.Observation, error) {
	gate := s.Gate
	if typed {
		gate = usersOwn{}
	}
	return s.exec(ctx, command, gate, func(command protocol.Command, report protocol.Report) {
		if report.Output != nil {
			report.AddNote("The user ran this command: " + s.mask(command.Run))
		}
	})
}
