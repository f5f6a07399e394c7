package gate

import (
	"path"
	"slices"
	"strings"

	"sayso/internal/gitguard"
	"sayso/internal/shell"
	"sayso/loop"
	"sayso/protocol"
)

// SetQuestion narrows the gate for a task that only asks a question: what neither
// reads only nor is on the allowlist asks, whatever the mode would have allowed.
func (g *Gate) SetQuestion(question bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.question = question
}

// Protect sets the patterns of the branches that may be neither pushed to nor rewritten.
func (g *Gate) Protect(branches []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.config.Protected = branches
}

// narrow applies SetQuestion to a decision. It never widens one.
func (g *Gate) narrow(command protocol.Command, decision loop.Decision) loop.Decision {
	g.mu.Lock()
	question, listed := g.question, g.grants
	g.mu.Unlock()
	if !question || decision.Verdict != loop.Allow || g.ReadsOnly(command) {
		return decision
	}
	listed.edits = false
	if command.Call != nil && (command.Call.Failure != nil || slices.ContainsFunc(listed.tools, func(rule Rule) bool { return rule.coversCall(command) })) {
		return decision
	} else if command.Call == nil {
		if objection, _ := listed.cover(g.examine(command)); objection == "" || slices.Contains(listed.commands, identity(command)) {
			return decision
		}
	}
	decision.Verdict, decision.Reason = loop.Ask, "the task only asks a question, and this may do more than read"
	return decision
}

// ReadsOnly reports whether read-only mode would run a command, deny rules aside.
func (g *Gate) ReadsOnly(command protocol.Command) bool {
	if call := command.Call; call != nil {
		_, fault := g.checkPaths(call)
		return call.Effect == protocol.Inert || call.Effect == protocol.Reads && (fault == nil || call.Failure != nil)
	}
	command = command.WithDefaults(0)
	return !command.TTY && !command.Unconfined && firstObjection(g.examine(command), finding.notReadOnly) == ""
}

// JudgeNamed decides on a command that the user has approved by naming it, such as
// a check. Deny rules, the git guard and the sandbox still hold.
func (g *Gate) JudgeNamed(command protocol.Command, reason string) loop.Decision {
	decision := g.judge(command, Auto)
	if decision.Sandboxed = g.Mode() == Sandbox; decision.Verdict == loop.Allow {
		decision.Reason = reason
	}
	decision.ReadOnly = false
	return decision
}

// guarded returns why the git guard stops a command, or nothing. It follows changes
// of branch within the command.
func (g *Gate) guarded(run string, findings []finding) string {
	g.mu.Lock()
	protected := g.config.Protected
	g.mu.Unlock()
	// Only && makes sure that a switch has worked before the next part runs.
	branch, certain := "", !strings.ContainsAny(strings.TrimSpace(run), ";\n") && !strings.Contains(run, "||")
	return firstObjection(findings, func(f finding) (reason string) {
		if len(protected) == 0 || len(f.Args) == 0 || path.Base(f.Args[0].Text) != "git" || f.Kind == shell.Call && f.fault == nil {
			return ""
		}
		if branch != "" {
			reason = gitguard.CheckOn(branch, f.Dir, f.Args, protected)
		}
		if reason == "" && (branch == "" || !certain) {
			reason = gitguard.Check(f.Dir, f.Args, protected)
		}
		if next, switches := gitguard.Switches(f.Args); switches {
			branch = next
		}
		if reason != "" {
			reason += "; the git guard stops that until the user lifts it, with /guard off or --no-git-guard"
		}
		return reason
	})
}
