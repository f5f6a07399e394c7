package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"

	urfave "github.com/urfave/cli/v2"
	"golang.org/x/term"

	"sayso/internal/config"
	"sayso/internal/host"
	"sayso/loop"
	"sayso/loop/gate"
	"sayso/protocol/provider"
	"sayso/render"
)

// frontEnd is a session together with the console that shows it.
type frontEnd struct {
	*app
	console *render.Console
	screen  *os.File
	options host.Options
	host    *host.Host
	json    bool
	// stop ends the present work, and writeErr says why, when stdout fails.
	stop     func()
	writeErr error
}

// newFrontEnd reads the flags and prepares a console that draws on screen.
func (a *app) newFrontEnd(c *urfave.Context, screen *os.File) (*frontEnd, error) {
	options, err := hostOptions(c)
	if err != nil {
		return nil, err
	}
	f := &frontEnd{app: a, console: render.New(a.stdin, screen), screen: screen, options: options, json: c.Bool("json"), stop: func() {}}
	f.options.Emit = f.emit
	if f.console.CanAsk() {
		f.options.Approver, f.options.Terminal = f.console, f.console
	}
	return f, nil
}

// connect opens the session with the configured model.
func (f *frontEnd) connect(c *urfave.Context) error {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt)
	defer stop()
	w, err := f.enter(places(c))
	if err != nil {
		return err
	}
	flags := config.Flags{Model: c.String("model"), Effort: c.String("effort")}
	f.options.Settings, err = w.Settings(ctx, flags)
	if errors.Is(err, config.ErrNoModel) {
		if flags.TypedKey, err = f.firstRun(ctx); err != nil {
			return err
		}
		f.options.Settings, err = w.Settings(ctx, flags)
	}
	if err != nil {
		return usage(err)
	}
	f.console.Info(describeModel(f.options.Settings.Provider) + " · in " + w.Dir)
	if p := f.options.Permissions; f.screen == f.stdout && p.Allowlist == "" && cmp.Or(p.Mode, gate.Allowlist) == gate.Allowlist {
		if err := w.Welcome(ctx); err != nil {
			return err
		}
	}
	return f.open(ctx)
}

// enter makes dir the workspace, unless finding it has failed.
func (f *frontEnd) enter(home config.Home, dir string, err error) (*host.Workspace, error) {
	if err == nil {
		f.options.Workspace, err = host.OpenWorkspace(home, dir, f.console)
	}
	return f.options.Workspace, usage(err)
}

func (f *frontEnd) open(ctx context.Context) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	f.host, err = host.Open(ctx, f.options)
	return usage(err)
}

func (f *frontEnd) close() {
	if f.host != nil {
		f.host.Close()
	}
	f.console.Close()
}

func describeModel(settings provider.Config) string {
	text := "sayso · " + settings.Model
	if address, err := url.Parse(settings.BaseURL); err == nil && settings.BaseURL != provider.DefaultBaseURL {
		text += " at " + address.Host
	}
	if settings.APIKey == "" {
		return text + " · no key"
	}
	return text + " · " + settings.KeySource
}

func (f *frontEnd) emit(event loop.Event) {
	if f.json {
		if _, err := f.stdout.Write(loop.MarshalEvent(event)); err != nil && f.writeErr == nil {
			f.writeErr = fmt.Errorf("cannot write events: %w", err)
			f.stop()
		}
	}
	// Beside the events, the screen is only for a human who may be asked.
	if !f.json || f.console.CanAsk() && !isTerminal(f.stdout) {
		f.console.Show(event)
	}
}

// work runs something that Ctrl-C and Esc interrupt.
func (f *frontEnd) work(ctx context.Context, do func(context.Context)) {
	ctx, f.stop = signal.NotifyContext(ctx, os.Interrupt)
	defer f.stop()
	f.console.Work(ctx, do)
}

// runTask does one task and prints its answer, unless the screen has shown it.
func (f *frontEnd) runTask(ctx context.Context, task string) (result loop.Result, err error) {
	f.work(ctx, func(ctx context.Context) { result = f.host.Run(ctx, task) })
	if shown := isTerminal(f.screen) && isTerminal(f.stdout); !f.json && !shown && result.Message != "" {
		_, f.writeErr = fmt.Fprintln(f.stdout, render.Visible(result.Message))
	}
	return result, f.writeErr
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
