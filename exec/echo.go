package exec

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"sayso/internal/termios"
)

const (
	typedMark = "[typed by the user]"
	// A shorter hidden answer, such as y, would match all over the output.
	shortestPassword = 3
)

// echoFilter keeps the human's keystrokes out of the transcript that the model
// reads. A terminal echoes them, in any form that editing gives them, so after
// a key the rest of that line of output is left out.
type echoFilter struct {
	pty        *sessionPTY
	transcript io.Writer
	typed      *atomic.Bool

	mu      sync.Mutex
	muted   int  // lines of output still to leave out
	midLine bool // the last key was not Enter
	// Lines typed with echo off are replaced if the command prints them back.
	passwords [][]byte
	typing    []byte
	pending   []byte // the transcript's unfinished line
}

type keyWriter struct{ *echoFilter }

func (e *echoFilter) keys() io.Writer { return keyWriter{e} }

func (k keyWriter) Write(keys []byte) (int, error) {
	k.typed.Store(true)
	modes, err := termios.Get(k.pty.slave)
	hidden := err == nil && modes.Lflag&unix.ECHO == 0
	// A program that reads single keys may echo them itself.
	if !hidden || modes.Lflag&unix.ICANON == 0 {
		k.expectEcho(keys)
	}
	if hidden {
		k.notePassword(keys)
	}
	return k.pty.master.Write(keys)
}

func (e *echoFilter) expectEcho(keys []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, key := range keys {
		if !e.midLine || e.muted == 0 {
			e.muted++
		}
		e.midLine = key != '\r' && key != '\n'
	}
}

func (e *echoFilter) notePassword(keys []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, key := range keys {
		switch key {
		case '\r', '\n':
			e.passwords, e.typing = append(e.passwords, e.typing), nil
		case 0x7f, '\b':
			e.typing = e.typing[:max(0, len(e.typing)-1)]
		default:
			e.typing = append(e.typing, key)
		}
	}
}

// Write takes the command's output.
func (e *echoFilter) Write(output []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	size := len(output)
	for e.muted > 0 {
		_, rest, ended := bytes.Cut(output, []byte("\n"))
		if output = rest; !ended {
			break
		}
		e.muted--
		e.pending = append(e.pending, typedMark+"\n"...)
	}
	e.pending = append(e.pending, output...)
	end := bytes.LastIndexByte(e.pending, '\n') + 1
	if len(e.pending) > blockSize {
		end = len(e.pending)
	}
	e.pass(end)
	return size, nil
}

func (e *echoFilter) flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pass(len(e.pending))
}

func (e *echoFilter) pass(end int) {
	text := e.pending[:end]
	for _, password := range append(e.passwords, e.typing) {
		if len(password) >= shortestPassword {
			text = bytes.ReplaceAll(text, password, []byte(typedMark))
		}
	}
	_, _ = e.transcript.Write(text)
	e.pending = append(e.pending[:0], e.pending[end:]...)
}
