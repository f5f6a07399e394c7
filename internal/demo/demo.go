// Package demo holds a small broken project and the script of a model that
// mends it. It knows nothing of how the loop is run or shown.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"sayso/protocol"
	"sayso/protocol/protocoltest"
)

// Task is what the scripted model is asked to do.
const Task = "The test in this folder fails. Find out why and fix it."

const (
	program = `#!/bin/sh
# Prints the sum of its arguments.
total=0
for n in "$@"; do
  total=$((total - n))
done
echo "$total"
`
	test = `#!/bin/sh
got=$(sh sum.sh 2 3 4)
if [ "$got" != 9 ]; then
  echo "FAIL: sum.sh 2 3 4 gave $got, want 9"
  exit 1
fi
echo "PASS: sum.sh 2 3 4 gave 9"
`
)

// Prepare writes the broken project into dir.
func Prepare(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "sum.sh"), []byte(program), 0o644),
		os.WriteFile(filepath.Join(dir, "test.sh"), []byte(test), 0o644))
}

// turn is a scripted reply, and the exit code that the rest of the script counts on.
type turn struct {
	message, run string
	stepsDone    int
	exitCode     int
}

var turns = [...]turn{
	{message: "I'll run the test first, to see how it fails.", run: "sh test.sh", exitCode: 1},
	{message: "The sum has the wrong sign. Let me read `sum.sh`.", run: "cat -n sum.sh", stepsDone: 1},
	{
		message: "Line 5 **subtracts** each number. I'll make it add.", stepsDone: 2,
		run: "sed 's/total - n/total + n/' sum.sh > fixed && mv fixed sum.sh",
	},
	{message: "Now the test again.", run: "sh test.sh", stepsDone: 3},
	{message: "Fixed: `sum.sh` subtracted each argument instead of adding it. The test passes now.", stepsDone: 4},
}

// Model follows the script for as long as the real commands bear it out.
type Model struct {
	// Pace is the pause before each word.
	Pace time.Duration
	next int
}

// Reply implements loop.Model.
func (m *Model) Reply(ctx context.Context, request protocol.Request, progress func(protocol.Progress)) (protocol.Reply, error) {
	t := turns[m.next]
	envelope := protocol.Envelope{Message: t.message, Plan: plan(t.stepsDone, protocol.Running)}
	if t.run != "" {
		envelope.Command = &protocol.Command{Run: t.run}
	}
	if m.next > 0 && !wentAsScripted(request, turns[m.next-1]) {
		envelope = protocol.Envelope{
			Message: "That is not how my script goes on, so I stop here. A real model would find another way.",
			Plan:    plan(turns[m.next-1].stepsDone, protocol.Blocked),
		}
	}
	m.next++
	script := protocoltest.Model{Replies: []string{envelope.String()}, Pace: m.Pace}
	return script.Reply(ctx, request, progress)
}

func wentAsScripted(request protocol.Request, last turn) bool {
	var observation protocol.Observation
	err := json.Unmarshal([]byte(request.Messages[len(request.Messages)-1].Content), &observation)
	return err == nil && observation.Report.Output != nil && observation.Report.ExitCode == last.exitCode
}

func plan(done int, current protocol.Status) (steps protocol.Plan) {
	for i, title := range []string{"Run the test", "Find the fault", "Fix it", "Run the test again"} {
		status := protocol.Pending
		if i < done {
			status = protocol.Completed
		} else if i == done {
			status = current
		}
		steps = append(steps, protocol.Step{Step: i + 1, Title: title, Status: status})
	}
	return steps
}
