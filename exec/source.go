package exec

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// drainTime is how long output is awaited after the shell has ended, when
	// something that it started still holds the other end.
	drainTime = 100 * time.Millisecond
	blockSize = 64 << 10
	// The most that a pipe or a terminal holds.
	maxBuffered = 1 << 20
)

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// source copies what a command writes, until its step is over.
type source struct {
	file *os.File
	done chan struct{}
}

// readPipe starts to copy a pipe, which it then owns.
func readPipe(pipe *os.File, to io.Writer) *source {
	s := &source{file: pipe, done: make(chan struct{})}
	go func() {
		defer pipe.Close()
		if held := s.copyTo(to); held {
			// A server that outlives its step must not block on a full pipe, nor die of a closed one.
			_, _ = io.Copy(io.Discard, pipe)
		}
	}()
	return s
}

// copyTo reports whether it was stopped by drain, with the other end still open.
func (s *source) copyTo(to io.Writer) (held bool) {
	defer close(s.done)
	block := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(block)
	for total, widened := 0, false; ; {
		n, err := s.file.Read(block[:])
		if n > 0 {
			_, _ = to.Write(block[:n])
		}
		if total += n; total > maxBuffered && !widened {
			widened = true
			widen(s.file)
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = s.file.SetReadDeadline(time.Time{})
			s.copyBuffered(to, block[:])
			return true
		} else if err != nil {
			return false
		}
	}
}

// copyBuffered takes what is waiting. On a busy machine the deadline can pass
// before the shell's own last words have been read.
func (s *source) copyBuffered(to io.Writer, block []byte) {
	raw, err := s.file.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for total := 0; total < maxBuffered; {
			n, _ := syscall.Read(int(fd), block)
			if n <= 0 {
				return
			}
			_, _ = to.Write(block[:n])
			total += n
		}
	})
}

// drain returns once the last of the step's output has been copied.
func (s *source) drain() { s.stop(drainTime) }

func (s *source) stop(after time.Duration) {
	_ = s.file.SetReadDeadline(time.Now().Add(after))
	<-s.done
}
