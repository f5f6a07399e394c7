package supervisor

import (
	"runtime"

	"sayso/internal/sandbox"
)

// starter is a thread that has given up some rights for good. The processes that
// it starts inherit that, and the rest of the supervisor does not.
type starter chan func()

func newStarter(restrictions ...func() error) (starter, error) {
	s, ready := make(starter), make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so no other goroutine gets this thread
		for _, restrict := range restrictions {
			if err := restrict(); err != nil {
				ready <- err
				return
			}
		}
		close(ready)
		for work := range s {
			work()
		}
	}()
	if err := <-ready; err != nil {
		return nil, err
	}
	return s, nil
}

// do runs work on the thread. The nil starter runs it on any.
func (s starter) do(work func()) {
	if s == nil {
		work()
		return
	}
	done := make(chan struct{})
	s <- func() {
		defer close(done)
		work()
	}
	<-done
}

// confine readies the confinement of a launch, and returns the thread to start it from.
func (s *server) confine(spec launch, env []string) (_ starter, _ []string, err error) {
	var restrictions []func() error
	if s.layout != nil {
		if err := s.layout.Guard(); err != nil {
			return nil, nil, err
		}
		restrictions = append(restrictions, sandbox.DropPrivileges)
	}
	if !spec.ReadOnly {
		return s.ordinary, env, nil
	}
	if s.scratch == "" {
		s.scratch = sandbox.NewScratch(s.temporary)
	}
	if s.readOnly == nil && sandbox.CanForbidWrites() {
		s.readOnly, err = newStarter(append(restrictions, func() error { return sandbox.ForbidWrites(s.scratch.Writable()) })...)
	}
	if s.readOnly == nil {
		return s.ordinary, s.scratch.Environment(env), err
	}
	return s.readOnly, s.scratch.Environment(env), nil
}

// enter makes this supervisor a sandbox's.
func (s *server) enter(layout *sandbox.Layout) (err error) {
	s.layout, s.temporary = layout, "/tmp"
	if err := layout.Enter(); err != nil {
		return err
	}
	s.ordinary, err = newStarter(sandbox.DropPrivileges)
	return err
}
