package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sayso/exec"
	"sayso/protocol"
)

type jobInput struct {
	Action     string `json:"action" enum:"list,read,wait,stop"`
	ID         int    `json:"id,omitempty"`
	TimeoutSec int    `json:"timeout_sec,omitempty"`
}

// Job returns the tool that looks after what a runner's commands have left running.
func Job(runner *exec.Runner) Tool {
	return New("job", "background jobs; read gives new output", protocol.Inert, func(in jobInput) protocol.Call {
		jobs := runner.Jobs()
		if in.Action == "list" {
			return Do("list", func(context.Context) (string, error) { return listJobs(jobs), nil })
		}
		i := slices.IndexFunc(jobs, func(job *exec.Job) bool { return job.ID == in.ID || in.ID == 0 && len(jobs) == 1 })
		if i < 0 {
			return protocol.Call{Summary: in.Action, Failure: fmt.Errorf("give the id of one of these: %s", listJobs(jobs))}
		}
		job := jobs[i]
		call := Do(fmt.Sprint(in.Action, " ", job.ID), func(ctx context.Context) (string, error) {
			switch in.Action {
			case "stop":
				job.Stop()
			case "wait":
				const usualWait, longestWait = 60, 3600
				ctx, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(in.TimeoutSec, usualWait), longestWait))*time.Second)
				defer cancel()
				job.Wait(ctx)
			}
			output := job.Read()
			return job.String() + "\n" + output, nil
		})
		call.Waits = in.Action == "wait" && job.Running()
		return call
	})
}

func listJobs(jobs []*exec.Job) string {
	var lines []string
	for _, job := range jobs {
		lines = append(lines, job.String())
	}
	return cmp.Or(strings.Join(lines, "\n"), "there are no jobs")
}
