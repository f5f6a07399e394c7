package cli

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
	"golang.org/x/sys/unix"

	"sayso/internal/termios"
)

const (
	enter, ctrlC, ctrlD, ctrlU, ctrlZ, esc = "\r", "\x03", "\x04", "\x15", "\x1a", "\x1b"

	approval = "Run? "
	// ready is the line editor turning on bracketed paste.
	ready = "\x1b[?2004h"
)

// terminal is sayso in a real pty that, like some terminals, answers no queries.
type terminal struct {
	*world
	master, slave *os.File
	process       *exec.Cmd
	before        *unix.Termios

	mu       sync.Mutex
	raw      []byte
	consumed int
}

func (w *world) terminal(args ...string) *terminal { return w.terminalFor(w.command(args...), 80) }

func (w *world) terminalFor(command *exec.Cmd, columns uint16) *terminal {
	w.Helper()
	t := &terminal{world: w, process: command}
	var err error
	t.master, t.slave, err = pty.Open()
	w.must(err)
	w.must(pty.Setsize(t.master, &pty.Winsize{Rows: 24, Cols: columns}))
	t.before, err = termios.Get(t.master)
	w.must(err)
	command.Stdin, command.Stderr = t.slave, t.slave
	if command.Stdout == nil {
		command.Stdout = t.slave
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w.must(command.Start())
	w.Cleanup(func() {
		_ = command.Wait()
		_ = t.slave.Close()
		_ = t.master.Close()
	})
	go func() {
		for block := make([]byte, 4096); ; {
			n, err := t.master.Read(block)
			t.mu.Lock()
			t.raw = append(t.raw, block[:max(n, 0)]...)
			t.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return t
}

func (t *terminal) output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.raw)
}

// await waits for each text in turn to be written, after the last one awaited.
func (t *terminal) await(texts ...string) *terminal {
	t.Helper()
	for _, text := range texts {
		if !eventually(func() bool { return strings.Contains(t.output()[t.consumed:], text) }) {
			t.Fatalf("no %q on the screen:\n%s", text, t.screen())
		}
		t.consumed += strings.Index(t.output()[t.consumed:], text) + len(text)
	}
	return t
}

func (t *terminal) press(keys string) *terminal {
	t.Helper()
	_, err := t.master.WriteString(keys)
	t.must(err)
	return t
}

// answer waits for a prompt and types a line.
func (t *terminal) answer(prompt, line string) *terminal {
	t.Helper()
	return t.await(prompt).press(line + enter)
}

// screen returns what a person would see, with the scrollback.
func (t *terminal) screen() string {
	_, columns, _ := pty.Getsize(t.master)
	emulator := vt10x.New(vt10x.WithSize(columns, 500))
	_, _ = emulator.Write([]byte(t.output()))
	var text strings.Builder
	for line := range strings.Lines(emulator.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return strings.TrimSpace(text.String())
}

func (t *terminal) modesAreAsBefore() bool {
	modes, err := termios.Get(t.master)
	return err == nil && *modes == *t.before
}

// exits waits for the given exit code, and for the terminal to be as it was.
func (t *terminal) exits(code int) {
	t.Helper()
	_ = t.process.Wait()
	if got := t.process.ProcessState.ExitCode(); got != code {
		t.Errorf("exit code %d, want %d:\n%s", got, code, t.screen())
	}
	pasteIsOff := func() bool {
		return strings.LastIndex(t.output(), ready) <= strings.LastIndex(t.output(), "\x1b[?2004l")
	}
	if !t.modesAreAsBefore() || !eventually(pasteIsOff) {
		t.Error("the terminal's modes were left changed")
	}
}

func (t *terminal) leave() {
	t.Helper()
	t.answer(ready, "exit").exits(0)
}
