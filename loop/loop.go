package loop

import (
	"context"

	"sayso/protocol"
)

// Run works on a task until the model ends its turn or something stops it. The
// Result is also the last event.
func (s *Session) Run(ctx context.Context, text string) Result {
	s.emit(TaskStarted{Text: text})
	t := &task{Session: s}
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
		envelope, fault := protocol.Parse(reply)
		if fault != nil {
			t.reject(reply, fault)
			continue
		}
		t.accept(reply, envelope)
		if envelope.Command == nil {
			if t.remind() {
				continue
			}
			return nil
		}
		if t.last, err = t.Exec(ctx, *envelope.Command); err != nil {
			return err
		}
	}
}

// Exec takes one command through the gate, runs it if it is allowed, and
// records exactly one observation, whatever happens.
func (s *Session) Exec(ctx context.Context, proposed protocol.Command) (protocol.Observation, error) {
	proposed = proposed.WithDefaults(s.CommandTimeout)
	command, decision, err := s.authorize(ctx, proposed)
	s.emit(Decided{Command: command, Decision: decision})

	observation := protocol.Observe(protocol.Report{NotRun: decision.Reason})
	if decision.Verdict == Allow {
		observation = s.Runner.Run(ctx, command, func(chunk protocol.Chunk) { s.emit(Output(chunk)) })
	}
	if output := observation.Report.Output; output != nil && command.Run != proposed.Run {
		output.AddNote("The user changed your command before it ran, to: " + command.Run)
	}
	s.emit(Observed{Observation: observation})
	return observation, err
}
