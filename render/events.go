package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/fatih/color"

	"sayso/loop"
	"sayso/protocol"
)

// view is what the screen remembers between events.
type view struct {
	activity string
	since    time.Time
	message  *markdown
	streamed strings.Builder
	// shown is the command that a prompt has drawn already.
	shown  *protocol.Command
	output liveOutput
}

// Show draws an event. Off a terminal it leaves out the final message, which is
// the caller's to print.
func (c *Console) Show(event loop.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch event := event.(type) {
	case loop.Asking:
		c.endMessage()
		c.begin("thinking")
	case loop.TextDelta:
		if c.screen.file != nil {
			c.streamMessage(event.Text)
		}
	case loop.Notice:
		c.endMessage()
		c.Warn(event.Text)
	case loop.Replied:
		c.showReply(event.Envelope)
	case loop.Rejected:
		c.endMessage()
		c.Warn("The model's reply was not valid, and nothing ran: " + event.Fault)
	case loop.PlanChanged:
		c.showPlan(event.Plan)
	case loop.Decided:
		c.showDecision(event)
	case loop.Output:
		c.view.output.add(c.screen, protocol.Chunk(event))
	case loop.Observed:
		c.showObservation(event.Observation)
	case loop.Reminded:
		c.Info("The plan has open steps; reminding the model.")
	case loop.Result:
		c.showResult(event)
	}
}

func (c *Console) begin(activity string) {
	c.view.activity, c.view.since = activity, time.Now()
}

func (c *Console) streamMessage(text string) {
	if c.view.message == nil {
		c.screen.gap()
		c.view.message = &markdown{screen: c.screen}
	}
	c.view.streamed.WriteString(text)
	c.view.message.write(text)
}

func (c *Console) endMessage() {
	if c.view.message != nil {
		c.view.message.flush()
	}
	c.view.message = nil
	c.view.streamed.Reset()
}

func (c *Console) showReply(envelope protocol.Envelope) {
	rest, continues := strings.CutPrefix(envelope.Message, c.view.streamed.String())
	if !continues {
		c.endMessage()
	}
	if rest != "" && (c.screen.file != nil || envelope.Command != nil) {
		c.streamMessage(rest)
	}
	c.endMessage()
}

func (c *Console) showPlan(plan protocol.Plan) {
	c.screen.gap()
	for _, step := range plan {
		title := strings.Join(strings.Fields(step.Title), " ")
		switch step.Status {
		case protocol.Completed:
			c.screen.line("  ✔ ", title, color.FgGreen)
		case protocol.Running:
			c.screen.line("  ▶ ", title, color.Bold)
		case protocol.Blocked:
			c.screen.line("  ! ", title+" (waits for you)", color.FgYellow)
		default:
			c.screen.line("  • ", title)
		}
	}
}

// showCommand never clips: the terminal wraps what is too long for it.
func showCommand(s *screen, command protocol.Command) {
	s.gap()
	lead := "$ "
	for line := range strings.SplitSeq(Visible(strings.TrimRight(command.Run, "\n")), "\n") {
		s.write(s.paint(lead, color.FgBlue, color.Bold) + s.paint(line, color.Bold) + "\n")
		lead = "  "
	}
	facts := []string{string(command.Shell), "in " + command.Cwd, fmt.Sprintf("timeout %d s", command.TimeoutSec)}
	if command.FilterRegex != "" {
		facts = append(facts, "filter "+command.FilterRegex)
	}
	if command.TailLines > 0 {
		facts = append(facts, fmt.Sprintf("tail %d", command.TailLines))
	}
	if command.TTY {
		facts = append(facts, "attached to your terminal")
	}
	if command.Unconfined {
		facts = append(facts, "outside any sandbox")
	}
	s.line("  ", strings.ReplaceAll(strings.Join(facts, " · "), "\n", "␊"), color.Faint)
}

func (c *Console) showDecision(event loop.Decided) {
	if c.view.shown == nil || *c.view.shown != event.Command {
		showCommand(c.screen, event.Command)
	}
	c.view.shown, c.view.output = nil, newLiveOutput()
	if event.Verdict == loop.Allow {
		if !event.ByUser {
			c.screen.line("  ", "auto-approved: "+event.Reason, color.Faint)
		}
		c.begin("running")
	}
}

func (c *Console) showObservation(observation protocol.Observation) {
	c.begin("")
	c.view.output.flush(c.screen)
	output := observation.Report.Output
	if output == nil {
		if reason := observation.Report.NotRun; reason != "" {
			c.screen.line("  ✘ ", reason, color.FgYellow)
		}
		return
	}
	lead, style, ending := "  ✔ ", color.FgGreen, fmt.Sprintf("exit %d", output.ExitCode)
	if output.ExitCode != 0 {
		lead, style = "  ✘ ", color.FgRed
	}
	if observation.Metadata.Killed {
		ending = "killed, " + ending
	}
	c.screen.line(lead, ending+" · "+duration(observation.Metadata.RuntimeMS), style)
	if output.Note != "" {
		c.screen.line("    ", output.Note, color.Faint)
	}
}

func duration(milliseconds int64) string {
	if milliseconds < 1000 {
		return fmt.Sprintf("%d ms", milliseconds)
	}
	return fmt.Sprintf("%.1f s", float64(milliseconds)/1000)
}

func (c *Console) showResult(result loop.Result) {
	c.endMessage()
	c.begin("")
	c.screen.status("")
	switch result.Outcome {
	case loop.Done:
	case loop.Interrupted:
		c.Warn("Interrupted.")
	case loop.Unfinished:
		c.Warn("Unfinished: " + result.Reason + ".")
	default:
		c.screen.line("✘ ", "Stopped: "+result.Reason, color.FgRed)
	}
}
