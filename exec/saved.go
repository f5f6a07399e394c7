package exec

import (
	"errors"
	"os"
	"sync/atomic"

	"sayso/internal/shape"
)

// savedOutput keeps the whole of one stream, in case some of it gets cut. Most
// output is small and uncut, and never reaches the disk.
type savedOutput struct {
	dir, name string
	// room is what the command's two streams may still save between them.
	room    *atomic.Int64
	pending []byte
	file    *os.File
	partial bool
	err     error
}

func newSavedOutputs(dir string) [2]*savedOutput {
	room := new(atomic.Int64)
	room.Store(shape.SaveLimit)
	return [2]*savedOutput{{dir: dir, name: "stdout", room: room}, {dir: dir, name: "stderr", room: room}}
}

func (s *savedOutput) Write(text []byte) (int, error) {
	size := len(text)
	if left := s.room.Add(-int64(size)); left < 0 {
		text, s.partial = text[:max(0, int64(size)+left)], true
	}
	if s.pending = append(s.pending, text...); len(s.pending) > shape.DefaultLimit {
		s.flush()
	}
	return size, nil
}

func (s *savedOutput) flush() {
	if s.file == nil && s.err == nil {
		s.file, s.err = s.create()
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.pending)
	}
	s.pending = s.pending[:0]
}

func (s *savedOutput) create() (*os.File, error) {
	if s.dir == "" {
		return nil, errors.New("this session saves no output")
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.dir, s.name+"-*.txt")
}

// keep finishes the file and returns its path.
func (s *savedOutput) keep() (string, error) {
	s.flush()
	if s.file == nil {
		return "", s.err
	}
	if err := errors.Join(s.err, s.file.Close()); err != nil {
		_ = os.Remove(s.file.Name()) // the disk is likely full: give the room back
		return "", err
	}
	return s.file.Name(), nil
}
