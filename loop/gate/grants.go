package gate

import (
	"errors"
	"slices"
	"strings"

	"sayso/internal/shell"
	"sayso/internal/vetted"
	"sayso/loop"
	"sayso/protocol"
)

// cover returns the first objection to a command. If it has none, it says what allows it.
func (g grants) cover(findings []finding) (objection, reasons string) {
	var used []string
	objection = firstObjection(findings, func(f finding) string {
		by, clause := g.coverOne(f)
		if by != "" && !slices.Contains(used, by) {
			used = append(used, by)
		}
		return clause
	})
	switch {
	case objection == "" && len(used) == 0 && len(g.forms) == 0:
		return "there is no allowlist yet (sayso allowlist init writes one)", ""
	case len(used) == 0:
		return objection, "it runs no program"
	}
	return objection, "allowed: " + strings.Join(used, ", ")
}

// coverOne returns the grant that covers a part, or a clause that says why none does.
func (g grants) coverOne(f finding) (by, objection string) {
	for _, rule := range g.forms {
		if rule.anyArgs && (slices.ContainsFunc(f.Wrappers, rule.begins) || f.Kind == shell.Call && rule.begins(f.Args)) {
			return rule.String() + " *", ""
		}
	}
	switch {
	case f.Kind == shell.Seen:
		return "", ""
	case g.edits && f.isEdit():
		return "workspace edits", ""
	case f.Kind != shell.Call:
		return "", f.notReadOnly()
	}
	objection = "is not on the allowlist"
	for _, rule := range g.forms {
		if rule.words[0] != shell.ProgramName(f.Args[0].Text) || !rule.begins(f.Args) && !rule.leadsTo(f.use.Form) {
			continue
		}
		if objection = f.objectionUnder(rule); objection == "" {
			return rule.String(), ""
		}
	}
	return "", objection
}

// leadsTo matches a vetted call by its form, which flags may interrupt, as in git -C sub log.
func (f form) leadsTo(vettedForm []string) bool {
	return len(vettedForm) >= len(f.words) && slices.Equal(vettedForm[:len(f.words)], f.words)
}

// objectionUnder says why a rule that matches a call does not allow it.
func (f finding) objectionUnder(rule form) string {
	switch {
	case !vetted.Governs(rule.words):
		return f.trespass
	case errors.Is(f.fault, vetted.ErrUnknown):
		return "is not one of the vetted forms that the rule " + rule.String() + " allows"
	case f.fault == nil && f.use.Effect == vetted.Network:
		return f.trespass
	}
	return f.notReadOnly()
}

// isEdit reports whether a part does nothing but change ordinary files of the workspace.
func (f finding) isEdit() bool {
	return f.fault == nil && f.use.Effect == vetted.Edits && f.trespass == ""
}

// offers lists the grants that would let this command, and others like it, run unasked.
func (g *Gate) offers(command protocol.Command, findings []finding) []loop.Offer {
	offers := []loop.Offer{{
		Word: "session", Label: "allow this exact command for the session",
		Accept: g.grant(func(grants *grants) { grants.commands = append(grants.commands, identity(command)) }),
	}}
	if rules := g.grants.rulesFor(findings); rules != nil {
		var names []string
		for _, rule := range rules {
			names = append(names, "`"+rule.String()+"`")
		}
		add := g.grant(func(grants *grants) { grants.forms = append(grants.forms, formsOf(rules)...) })
		offers = append(offers, loop.Offer{Word: "prefix", Label: "allow " + strings.Join(names, ", ") + " for the session", Accept: add})
		offers = append(offers, g.offerAlways(add, rules...)...)
	}
	if !g.grants.edits && slices.ContainsFunc(findings, finding.isEdit) {
		offers = append(offers, g.offerEdits())
	}
	return offers
}

func (g *Gate) offerEdits() loop.Offer {
	return loop.Offer{Word: "edits", Label: "allow all edits in the workspace for the session", Accept: g.grant(func(grants *grants) { grants.edits = true })}
}

func (g *Gate) grant(change func(*grants)) func() error {
	return func() error {
		g.mu.Lock()
		defer g.mu.Unlock()
		change(&g.grants)
		return nil
	}
}

// rulesFor returns a few prefix rules that would cover the whole command, or nil.
func (g grants) rulesFor(findings []finding) (rules []Rule) {
	const most = 4
	for _, f := range findings {
		if _, objection := g.coverOne(f); objection == "" {
			continue
		}
		if f.Kind != shell.Call || f.Input != "" || len(rules) == most {
			return nil
		}
		words := f.use.Form
		if f.fault != nil || f.use.Effect == vetted.Edits {
			words = vetted.Prefix(f.Args)
		}
		rule := ruleFor(words)
		if rule.Check() != nil {
			return nil
		}
		rules, g.forms = append(rules, rule), slices.Concat(g.forms, formsOf([]Rule{rule}))
		if _, objection := g.coverOne(f); objection != "" {
			return nil
		}
	}
	return rules
}
