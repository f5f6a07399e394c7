package cli

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"sayso/render"
)

// interactive takes tasks until the user leaves. With no terminal it does one.
func (a *app) interactive(c *urfave.Context) error {
	task := strings.TrimSpace(strings.Join(c.Args().Slice(), " "))
	if !isTerminal(a.stdin) || c.Bool("json") {
		return a.runOnce(c)
	}
	f, err := a.newFrontEnd(c, a.stdout)
	if err != nil {
		return err
	}
	defer f.close()
	// A second Ctrl-C, landing between two steps, must not end the session.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if err := f.connect(c); err != nil {
		return err
	}
	if task == "" {
		f.console.Info("Type a task. Esc or Ctrl-C interrupts; exit leaves.")
	}
	for ; c.Err() == nil; task = "" {
		if task == "" {
			if task, err = f.console.ReadTask(c.Context); err != nil {
				return cmp.Or(c.Err(), err)
			}
		}
		if result, err := f.runTask(c.Context, task); err != nil || errors.Is(result.Err, render.ErrQuit) {
			return err
		}
	}
	return c.Err()
}
