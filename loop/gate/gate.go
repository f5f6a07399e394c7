// Package gate decides whether a command runs, is asked about or is refused. It
// runs nothing and asks nobody itself.
package gate

import (
	"sayso/loop"
	"sayso/protocol"
)

// Gate asks about every command, unless AutoApprove is set.
type Gate struct {
	AutoApprove bool
}

// Judge implements loop.Gate.
func (g Gate) Judge(protocol.Command) loop.Decision {
	if g.AutoApprove {
		return loop.Decision{Verdict: loop.Allow, Reason: "--auto-approve is on"}
	}
	return loop.Decision{Verdict: loop.Ask, Reason: "this command needs approval"}
}
