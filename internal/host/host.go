// Package host assembles a session from its parts: model, gate, runner and
// secrets. Every front end opens one. It knows nothing of flags or terminals.
package host

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"sayso/exec"
	"sayso/internal/config"
	"sayso/internal/secrets"
	"sayso/internal/supervisor"
	"sayso/loop"
	"sayso/loop/gate"
	"sayso/protocol"
	"sayso/protocol/provider"
)

// Options says what kind of session to open.
type Options struct {
	Home      config.Home
	Workspace string
	DotEnv    config.DotEnv
	Settings  config.Settings
	// Model, if set, is used in place of the provider in Settings.
	Model loop.Model

	AutoApprove    bool
	MaxSteps       int
	CommandTimeout time.Duration
	Debug          bool

	// Approver and Terminal are nil when no human is present.
	Approver loop.Approver
	Terminal exec.Terminal
	Emit     func(loop.Event)
	// Tee, if set, gets the standard output of commands as it is.
	Tee io.Writer
}

// Host is an open session.
type Host struct {
	options  Options
	session  *loop.Session
	runner   *exec.Runner
	launcher supervisor.Launcher
	masker   secrets.Masker
	debug    *debugLog
}

// Open assembles a session. It starts no process and sends no request.
func Open(options Options) (*Host, error) {
	h := &Host{options: options}
	h.masker.AddEnvironment(os.Environ())
	h.masker.Add("OPENAI_API_KEY", options.Settings.Provider.APIKey)
	for name, value := range options.DotEnv.Values {
		h.masker.Add(name, value)
	}
	id := newID()
	h.runner = &exec.Runner{
		Dir: options.Workspace, Env: secrets.Withhold(os.Environ(), nil), Launcher: &h.launcher,
		Terminal: options.Terminal, OutputDir: options.Home.Path("sessions", id), Mask: h.masker.Mask, Tee: options.Tee,
	}
	h.session = &loop.Session{
		ID: id, System: protocol.SystemPrompt(options.Workspace, time.Now()),
		Model: options.Model, Gate: gate.Gate{AutoApprove: options.AutoApprove}, Runner: h.runner, Approver: options.Approver,
		Emit: h.emit, MaxSteps: options.MaxSteps, CommandTimeout: options.CommandTimeout,
	}
	var err error
	if options.Debug {
		if h.debug, err = openDebugLog(options.Home.Path("debug", id+".log"), &h.masker); err != nil {
			return nil, fmt.Errorf("cannot write the debug log: %w", err)
		}
		options.Settings.Provider.Log = h.debug.logger
		options.Emit(loop.Notice{Text: "Writing a debug log to " + h.debug.file.Name()})
	}
	if options.Model == nil {
		h.session.Model, err = provider.New(options.Settings.Provider)
	}
	return h, err
}

// newID sorts by time and is short enough to type.
func newID() string {
	return time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

func (h *Host) emit(event loop.Event) {
	h.debug.event(event)
	h.options.Emit(event)
}

// Run works on a task.
func (h *Host) Run(ctx context.Context, task string) loop.Result {
	return h.session.Run(ctx, h.masker.MaskString(task))
}

// Exec takes one command through the gate, with no model.
func (h *Host) Exec(ctx context.Context, command protocol.Command) (protocol.Observation, error) {
	return h.session.Exec(ctx, command)
}

// Close ends every process that the session started.
func (h *Host) Close() {
	h.runner.Close()
	h.launcher.Close()
	h.debug.close()
}
