// Package host assembles a session from its parts: model, gate, runner and
// secrets. Every front end opens one. It knows nothing of flags or terminals.
package host

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"sayso/exec"
	"sayso/internal/config"
	"sayso/internal/secrets"
	"sayso/internal/supervisor"
	"sayso/loop"
	"sayso/protocol"
	"sayso/protocol/provider"
)

// Options says what kind of session to open.
type Options struct {
	Workspace *Workspace
	Settings  config.Settings
	// Model, if set, is used in place of the provider in Settings.
	Model loop.Model

	Permissions Permissions
	// PassEnv names withheld variables that commands get all the same.
	PassEnv        []string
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
func Open(ctx context.Context, options Options) (*Host, error) {
	h, w := &Host{options: options}, options.Workspace
	h.masker.AddEnvironment(os.Environ())
	h.masker.Add("OPENAI_API_KEY", options.Settings.Provider.APIKey)
	for name, value := range w.DotEnv.Values {
		h.masker.Add(name, value)
	}
	id := newID()
	h.runner = &exec.Runner{
		Dir: w.Dir, Env: h.environment(), Launcher: &h.launcher,
		Terminal: options.Terminal, OutputDir: w.Home.Path("sessions", id), Mask: h.masker.Mask, Tee: options.Tee,
	}
	judge, err := w.Gate(ctx, options.Permissions, h.runner.OutputDir)
	if err != nil {
		return nil, err
	}
	h.session = &loop.Session{
		ID: id, System: protocol.SystemPrompt(w.Dir, time.Now()),
		Model: options.Model, Gate: judge, Runner: h.runner, Approver: options.Approver,
		Emit: h.emit, MaxSteps: options.MaxSteps, CommandTimeout: options.CommandTimeout,
	}
	if options.Debug {
		if h.debug, err = openDebugLog(w.Home.Path("debug", id+".log"), &h.masker); err != nil {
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

// environment is what commands inherit. A .env value is in it only if it is asked for.
func (h *Host) environment() []string {
	env := secrets.Withhold(os.Environ(), h.options.PassEnv)
	for _, name := range h.options.PassEnv {
		if value, inFile := h.options.Workspace.DotEnv.Values[name]; os.Getenv(name) != "" {
			continue
		} else if inFile {
			env = append(slices.DeleteFunc(env, func(entry string) bool { return entry == name+"=" }), name+"="+value)
		} else {
			h.options.Workspace.user.Warn("--pass-env " + name + ": neither the environment nor .env sets it.")
		}
	}
	return env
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
