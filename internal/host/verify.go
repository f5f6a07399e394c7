package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sayso/exec"
	"sayso/internal/profile"
	"sayso/internal/review"
	"sayso/loop"
	"sayso/protocol"
)

const (
	// A failed check goes back to the model this many times.
	usualRetries, weakRetries = 2, 4
	checkTimeoutSec           = 1800
	maxListedFiles            = 200

	checkFailed = "It failed, so the task is not done. Fix the cause, and do not weaken the check."
)

// verifier implements loop.Verifier for one task.
type verifier struct {
	*Host
	failures, audits int
	// evident is the project's test command as it was before the model could hide it.
	evident  string
	declined bool
}

type gateFunc func(protocol.Command) loop.Decision

func (g gateFunc) Judge(command protocol.Command) loop.Decision { return g(command) }

func (v *verifier) Verify(ctx context.Context, claim string) (loop.Verification, error) {
	result, err := v.runChecks(ctx)
	if needsAudit := v.changedSomething() || v.options.Process.Verification == verifyStrict; err == nil && result.Status != loop.Disproved && v.terms.Verification == verifyStrict && needsAudit {
		result = v.audit(ctx, claim, result)
	}
	switch result.Status {
	case loop.Verified:
		v.evidence.counts.Verified++
	case loop.Disproved:
		v.evidence.counts.FailedVerifications++
	}
	changed := v.evidence.changed
	result.Changed = changed[:min(len(changed), maxListedFiles)]
	result.ChangedTests = slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !review.IsTest(path) })
	return result, err
}

// changedSomething takes a step that might have written for one that did, where
// there is no checkpoint to tell, or the model is a weak one.
func (v *verifier) changedSomething() bool {
	return len(v.evidence.changed) > 0 || v.evidence.wrote && (v.evidence.resumed || v.undo.store == nil || v.undo.failing || v.terms.Level == profile.Weak)
}

// checks returns the commands that must pass and, if the user has named them, the gate that knows it.
func (v *verifier) checks() (commands []string, named loop.Gate, none string) {
	because := func(reason string) loop.Gate {
		return gateFunc(func(command protocol.Command) loop.Decision { return v.gate.JudgeNamed(command, reason) })
	}
	if v.evident == "" {
		v.evident = v.Workspace().evidentTest()
	}
	switch {
	case v.terms.Verification == verifyNone:
		return nil, nil, "verification is off"
	case len(v.options.Process.Checks) > 0:
		return v.options.Process.Checks, because("a check that you named"), ""
	case !v.changedSomething() && v.failures == 0:
		return nil, nil, "no file changed"
	case len(v.trustedChecks) > 0:
		return v.trustedChecks, because("a trusted check of this workspace"), ""
	case v.evident == "" || v.declined:
		return nil, nil, "no check was found or allowed; name one with --verify"
	}
	return []string{v.evident}, nil, ""
}

func (v *verifier) runChecks(ctx context.Context) (loop.Verification, error) {
	commands, gate, none := v.checks()
	if commands == nil {
		return loop.Verification{Status: loop.Unverified, Detail: none}, nil
	}
	proposed := gate == nil
	if proposed {
		gate = v.Host
	}
	// A job may have written at any time, so beside one no earlier pass is fresh.
	if slices.ContainsFunc(v.Jobs(), func(job *exec.Job) bool { return job.ID > v.jobsBefore || job.Running() }) {
		v.evidence.passed = nil
	}
	v.evidence.checking = true
	defer func() { v.evidence.checking = false }()
	for i, rerun := 0, false; i < len(commands); i++ {
		run := strings.TrimSpace(commands[i])
		if slices.Contains(v.evidence.passed, run) {
			continue
		}
		changesBefore := v.undo.changes
		observation, err := v.session.Check(ctx, protocol.Command{Run: run, TimeoutSec: checkTimeoutSec}, gate, checkFailed)
		output := observation.Report.Output
		switch {
		case err != nil:
			return loop.Verification{Status: loop.Unverified, Detail: "the checks were stopped"}, err
		case output == nil && (!proposed || v.failures > 0):
			return loop.Verification{Status: loop.Disproved, Detail: fmt.Sprintf("`%s` did not run: %s", run, observation.Report.NotRun)}, nil
		case output == nil || output.ExitCode == exitNotFound && proposed:
			v.declined = true
			return loop.Verification{Status: loop.Unverified, Detail: fmt.Sprintf("`%s` could not or was not allowed to run; name a check with --verify", run)}, nil
		case output.ExitCode != 0:
			v.failures++
			return loop.Verification{Status: loop.Disproved, Detail: fmt.Sprintf("`%s` exited %d", run, output.ExitCode), Again: v.failures <= v.retries()}, nil
		case i > 0 && v.undo.changes != changesBefore && !rerun:
			// This check changed files, as a formatter does, so the earlier passes are stale.
			v.evidence.passed, i, rerun = []string{run}, -1, true
		}
	}
	return loop.Verification{Status: loop.Verified, Detail: "`" + strings.Join(commands, "`, `") + "` passed"}, nil
}

const exitNotFound = 127

func (v *verifier) retries() int {
	if v.terms.Level == profile.Weak {
		return weakRetries
	}
	return usualRetries
}
