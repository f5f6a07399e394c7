package host

import (
	"fmt"
	"slices"
	"strings"

	"sayso/internal/profile"
	"sayso/loop"
	"sayso/protocol"
)

// maxEvidence bounds the steps that an audit is shown.
const maxEvidence = 60

// evidence is what the host itself saw of the task under way. It is a fold over events.
type evidence struct {
	// steps describe the commands and their results, the latest last.
	steps []string
	// passed are the commands that exited 0 with no write since.
	passed  []string
	changed []string
	// wrote is set once a step may have written.
	wrote bool
	// resumed is set when the task began before this evidence did.
	resumed bool
	running loop.Decided
	// checking is set while the host runs checks, whose own writes do not spoil them.
	checking bool
	counts   profile.Counts
}

func (e *evidence) note(event loop.Event) {
	switch event := event.(type) {
	case loop.Replied:
		e.counts.Replies++
	case loop.Rejected:
		e.counts.Replies++
		e.counts.InvalidReplies++
	case loop.Decided:
		e.running = event
	case loop.Observed:
		if output := event.Report.Output; output != nil && e.running.Verdict == loop.Allow {
			e.noteStep(*output)
		}
		e.running = loop.Decided{}
	}
}

func (e *evidence) noteStep(output protocol.Output) {
	command := e.running.Command
	if command.Limits = e.running.Limits; mayWrite(command) && !e.checking {
		e.wrote, e.passed = true, nil
	}
	if output.ExitCode == 0 && command.Tool == "" && command.Cwd == "." && command.Shell == protocol.Bash && !command.TTY && !command.Unconfined {
		e.passed = append(e.passed, strings.TrimSpace(command.Run))
	}
	if command.Tool == "edit" {
		e.counts.Edits++
		e.counts.FailedEdits += min(output.ExitCode, 1)
	}
	if strings.Contains(output.Note, "same command before") {
		e.counts.Repeats++
	}
	by := "the model"
	if e.checking {
		by = "the host, as a check"
	}
	text := output.Stdout + output.Stderr
	e.steps = append(e.steps[max(0, len(e.steps)-maxEvidence):], fmt.Sprintf("%.200q, run by %s, exited %d; its output ends %q",
		command.Describe(), by, output.ExitCode, strings.ToValidUTF8(text[max(0, len(text)-200):], "")))
}

func (e *evidence) noteChange(path string) {
	if i, found := slices.BinarySearch(e.changed, path); !found {
		e.changed = slices.Insert(e.changed, i, path)
	}
}
