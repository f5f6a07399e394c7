package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sayso/protocol"
)

const (
	defaultMaxSteps = 200
	maxBadReplies   = 3
	// Enough of a bad reply for the model to see its fault, without filling the context.
	badReplyKept = 2000

	reminder = `Your plan still has steps that are pending or running. Send the next command. ` +
		`If they are done, or need the user, send the plan with them marked completed or blocked, and your final answer again.`
)

// task holds what the loop counts while it works on one task.
type task struct {
	*Session
	steps          int
	began          time.Time
	usageBefore    protocol.Usage
	borrowedBefore int
	stall          stall
	badReplies     int
	lastFault      error
	reminded       bool
	// engaged is set once the model has sent a plan or a command.
	engaged bool
	message string
	last    protocol.Observation
	// verification is the latest, and stopped the error that cut it short.
	verification *Verification
	stopped      error
}

// budgetError ends a task that can be taken up again.
type budgetError struct{ error }

// mayContinue is checked before each model call.
func (t *task) mayContinue(ctx context.Context) error {
	switch limit := cmp.Or(t.Budget.Steps, defaultMaxSteps); {
	case ctx.Err() != nil:
		return ctx.Err()
	case t.badReplies >= maxBadReplies:
		return fmt.Errorf("the model sent %d invalid replies in a row; try a more capable model. The last fault: %w", t.badReplies, t.lastFault)
	case t.spentSteps() >= limit:
		return budgetError{fmt.Errorf("the budget of %d steps ran out; raise it with --max-steps", limit)}
	case t.Budget.Tokens > 0 && t.usage().InputTokens+t.usage().OutputTokens >= t.Budget.Tokens:
		return budgetError{fmt.Errorf("the budget of %d tokens ran out; raise it with --max-tokens", t.Budget.Tokens)}
	case t.Budget.Time > 0 && time.Since(t.began) >= t.Budget.Time:
		return budgetError{fmt.Errorf("the time budget of %s ran out; raise it with --max-time", t.Budget.Time)}
	}
	return t.stall.err
}

// spentSteps counts the model calls of subagents too.
func (t *task) spentSteps() int { return t.steps + t.state.borrowed - t.borrowedBefore }

func (t *task) usage() protocol.Usage {
	now, before := t.state.usage, t.usageBefore
	return protocol.Usage{
		InputTokens: now.InputTokens - before.InputTokens, CachedTokens: now.CachedTokens - before.CachedTokens,
		OutputTokens: now.OutputTokens - before.OutputTokens,
	}
}

// ask gets the next reply, from a history that has been made to fit.
func (t *task) ask(ctx context.Context) (protocol.Reply, error) {
	t.steps++
	t.makeRoom(ctx)
	reply, err := t.request(ctx)
	for errors.Is(err, protocol.ErrContextOverflow) && t.recover(ctx) {
		reply, err = t.request(ctx)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return reply, ctx.Err()
	case errors.Is(err, protocol.ErrContextOverflow):
		return reply, fmt.Errorf("the task does not fit even with the history compacted; shorten it, or use a model with a larger context: %w", err)
	}
	t.checkForCut(reply.Usage)
	return reply, err
}

func (t *task) request(ctx context.Context) (protocol.Reply, error) {
	t.emit(Asking{Step: t.steps})
	var message protocol.MessageStream
	request := protocol.Request{System: t.System, Messages: t.state.history, Schema: t.schema, Conversation: t.ID}
	return t.Model.Reply(ctx, request, func(progress protocol.Progress) {
		if progress.Notice != "" {
			t.emit(Notice{Text: progress.Notice})
		}
		if progress.Restart {
			message = protocol.MessageStream{}
			t.emit(Asking{Step: t.steps})
		}
		if text := message.Write(progress.Text); text != "" {
			t.emit(TextDelta{Text: text})
		}
	})
}

func (t *task) reject(reply protocol.Reply, fault error) {
	t.badReplies++
	t.lastFault = fault
	text := strings.TrimSpace(reply.Text)
	if len(text) > badReplyKept {
		text = strings.ToValidUTF8(text[:badReplyKept], "") + "…"
	}
	t.emit(Rejected{Text: text, Fault: fault.Error(), Usage: reply.Usage})
	t.emit(Observed{Observation: protocol.Observe(protocol.Report{ProtocolError: fault.Error()})})
}

func (t *task) accept(reply protocol.Reply, envelope protocol.Envelope) {
	t.badReplies = 0
	t.engaged = t.engaged || len(envelope.Plan) > 0 || envelope.Command != nil
	if answersReminder := t.reminded && envelope.Command == nil; envelope.Message != "" || !answersReminder {
		t.message = envelope.Message
	}
	changed := len(envelope.Plan) > 0 && !slices.Equal(envelope.Plan, t.state.plan)
	t.emit(Replied{Envelope: envelope, Usage: reply.Usage, Replay: reply.Replay})
	if changed {
		t.emit(PlanChanged{Plan: envelope.Plan})
	}
}

// plan is the plan that this task answers for. One that an earlier task left
// open does not hold up a mere question.
func (t *task) plan() protocol.Plan {
	if !t.engaged {
		return nil
	}
	return t.state.plan
}

// remind nudges a model that stopped in the middle of its plan, once in a task.
func (t *task) remind() bool {
	plan := t.plan()
	if plan.Count(protocol.Blocked) > 0 || plan.Count(protocol.Completed) == len(plan) || t.reminded {
		return false
	}
	t.reminded = true
	t.emit(Notice{Text: "The plan has open steps; reminding the model."})
	t.Tell(reminder)
	return true
}

func (t *task) result(err error) Result {
	plan := t.plan()
	result := Result{
		Outcome: Done, Usage: t.state.usage, TaskUsage: t.usage(), Steps: t.spentSteps(), Verification: t.verification,
		ContextTokens: t.contextTokens(), ContextWindow: t.window(), SessionID: t.ID, Err: err,
	}
	if err == nil {
		result.Message = t.message
	} else {
		result.Reason = err.Error()
	}
	switch open := len(plan) - plan.Count(protocol.Completed); {
	case errors.Is(err, context.Canceled):
		result.Outcome, result.Reason = Interrupted, "interrupted"
	case errors.Is(err, errKeepsAsking):
		result.Outcome = Unfinished
	case errors.As(err, new(budgetError)):
		result.Outcome = OverBudget
	case err != nil:
		result.Outcome = Failed
	case t.verification != nil && t.verification.Status == Disproved:
		result.Outcome, result.Reason = FailedVerification, t.verification.Detail
	case t.last.Report.NotRun != "":
		result.Outcome, result.Reason = Unfinished, "the last command did not run"
	case plan.Count(protocol.Blocked) > 0:
		result.Outcome, result.Reason = Unfinished, "the plan is blocked and waits for you"
	case open > 0:
		result.Outcome, result.Reason = Unfinished, fmt.Sprintf("the model stopped with %d of %d plan steps open", open, len(plan))
	}
	return result
}
