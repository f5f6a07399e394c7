package gitguard

import (
	"cmp"
	"strings"
)

const pushes = "pushes to"

func (g guard) push(o options) string {
	if o.has("-n --dry-run -h --help") {
		return ""
	}
	operands := o.all()
	remote := cmp.Or(o.value("--repo"), g.setting("branch."+g.branch+".pushRemote"), g.setting("remote.pushDefault"), g.setting("branch."+g.branch+".remote"), "origin")
	if len(operands) > 0 {
		remote, operands = operands[0], operands[1:]
	}
	switch {
	case o.has("--mirror") || g.isOn("remote."+remote+".mirror"):
		return g.clause(pushes, "*")
	case o.has("--all --branches"):
		return g.pushRefspec(remote, ":")
	case len(operands) > 0:
	case strings.Contains(remote, unknown): // the word may hold a refspec too
		return g.clause(pushes, unknown)
	case o.has("--tags"):
		return ""
	default:
		if operands = g.settings("remote." + remote + ".push"); len(operands) == 0 {
			operands = g.defaultRefspecs()
		}
	}
	for i := 0; i < len(operands); i++ {
		if operands[i] == "tag" {
			i++
		} else if reason := g.pushRefspec(remote, operands[i]); reason != "" {
			return reason
		}
	}
	return ""
}

func (g guard) defaultRefspecs() []string {
	switch g.setting("push.default") {
	case "nothing":
		return nil
	case "matching":
		return []string{":"}
	case "current":
		return []string{"HEAD"}
	}
	// The upstream counts unless ruled out, as push.default may be set in a file not read here.
	return []string{"HEAD", "HEAD:" + g.setting("branch."+g.branch+".merge")}
}

func (g guard) pushRefspec(remote, refspec string) string {
	refspec = strings.TrimPrefix(refspec, "+")
	source, destination, explicit := strings.Cut(refspec, ":")
	switch {
	case refspec == ":":
		return cmp.Or(g.clause(pushes, g.branch), g.firstClause(pushes, g.branches()))
	case explicit:
		return g.clause(pushes, destination)
	case source == "HEAD" || source == "@":
		return g.clause(pushes, g.branch)
	}
	// A bare name goes where the configuration sends it.
	destinations := []string{source}
	if mode := g.setting("push.default"); mode == "upstream" || mode == "tracking" {
		destinations = append(destinations, g.setting("branch."+shortName(source)+".merge"))
	}
	for _, mapping := range g.settings("remote." + remote + ".push") {
		if left, right, _ := strings.Cut(strings.TrimPrefix(mapping, "+"), ":"); shortName(left) == shortName(source) {
			destinations = append(destinations, right)
		}
	}
	return g.firstClause(pushes, destinations)
}
