package mission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// ErrBusy means that a mission is running in the workspace.
var ErrBusy = errors.New("a mission is already running in this workspace; wait for it to end, or stop it")

// Run calls do for each task that is not done, or for all with restart, and
// returns the progress of each of m.Tasks.
//
// do gets the task's earlier progress, whose session it may resume, and calls
// started, before it returns, once it knows its own. Its error fails the task
// and skips the dependants, but is not Run's error: that is set only when the
// mission could not go on. Cancelling leaves the task Interrupted.
func (s Store) Run(ctx context.Context, m *Mission, workspace string, restart bool,
	do func(ctx context.Context, task Task, earlier Progress, started func(session string)) (detail string, err error),
) ([]Progress, error) {
	l, err := s.ledger(m, workspace)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, fmt.Errorf("cannot save the mission's progress: %w", err)
	}
	leave, err := lock(filepath.Join(string(s), digest(l.Workspace)+".lock"), os.O_RDWR|os.O_CREATE, syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return nil, err
	}
	defer leave()
	unlock, err := lock(l.runLock(), os.O_RDWR|os.O_CREATE, syscall.LOCK_EX) // waits only for a Status
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !restart {
		if err := l.read(m, false); err != nil {
			return nil, err
		}
	}
	for _, task := range m.Tasks {
		if p := l.get(task.ID); p.State == Skipped {
			l.set(task, Progress{State: Pending, Session: p.Session})
		}
	}
	err = l.write()
	for i := 0; err == nil && i < len(m.Tasks); i++ {
		if task := m.Tasks[i]; l.get(task.ID).State != Done {
			err = l.attempt(ctx, task, do)
		}
	}
	return l.progress(m), err
}

// attempt's error stops the mission.
func (l *ledger) attempt(ctx context.Context, task Task, do func(context.Context, Task, Progress, func(string)) (string, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	earlier := l.get(task.ID)
	now := Progress{State: Running, Session: earlier.Session}
	save := func() error {
		l.set(task, now)
		return l.write()
	}
	if reason := l.obstacle(task); reason != "" {
		now.State, now.Detail = Skipped, reason
		return save()
	}
	if err := save(); err != nil {
		l.set(task, earlier)
		return err
	}
	detail, err := do(ctx, task, earlier, func(session string) {
		now.Session = session
		_ = save() // a lasting fault is reported by the save after the task
	})
	var stop error
	switch {
	case err == nil:
		now.State, now.Detail = Done, detail
	case errors.Is(err, context.Canceled):
		now.State, now.Detail, stop = Interrupted, detail, err
	case ctx.Err() != nil:
		now.State, now.Detail, stop = Interrupted, detail, ctx.Err()
	default:
		now.State, now.Detail = Failed, cmp.Or(detail, err.Error())
	}
	return errors.Join(stop, save())
}

// obstacle names the failure that keeps a task from running, if there is one.
func (l *ledger) obstacle(task Task) string {
	for _, id := range task.After {
		if p := l.get(id); p.State == Skipped {
			return p.Detail
		} else if p.State != Done {
			return fmt.Sprintf("%q failed", id)
		}
	}
	return ""
}
