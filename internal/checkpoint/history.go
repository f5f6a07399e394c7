package checkpoint

import (
	"errors"
	"slices"
	"time"
)

// record is a step as it is stored.
type record struct {
	ID string
	Label
	Before, After digest
	Time          time.Time
	// Interrupted says that After was taken some time after the step's process died.
	Interrupted bool `json:",omitempty"`
	// Partial says that earlier steps of the same task were pruned.
	Partial bool `json:",omitempty"`
}

func (r record) sameTask(other record) bool {
	return r.Session == other.Session && r.Task == other.Task
}

func (r record) sameStep(other record) bool { return r.ID == other.ID }

type history struct {
	Steps  []record   // in effect, oldest first
	Undone [][]record // one group for each undo, the latest last
	// Unfinished holds the steps of an undo or redo that began and did not end.
	// They are still in the list that they came from.
	Unfinished []record
	Scaffold   *scaffold
}

func (s *Store) readHistory() (history, error) { return readJSON[history](s.file("history")) }

func (s *Store) writeHistory(h history) error { return writeJSON(s.file("history"), h) }

func (s *Store) remember(step record) error {
	h, err := s.readHistory()
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if slices.ContainsFunc(h.Steps, step.sameStep) { // its process died just before removing the marker
		return nil
	}
	h.Steps, h.Undone, h.Unfinished = append(h.Steps, step), nil, nil
	h.dropOldest(max(0, len(h.Steps)-s.limits.steps))
	return s.writeHistory(h)
}

func (h *history) dropOldest(n int) {
	dropped := h.Steps[:n]
	h.Steps = h.Steps[n:]
	for i, step := range h.Steps {
		h.Steps[i].Partial = step.Partial || slices.ContainsFunc(dropped, step.sameTask)
	}
}

// task returns the steps in effect that belong to the same task as one.
func (h *history) task(one record) []record {
	return slices.DeleteFunc(slices.Clone(h.Steps), func(r record) bool { return !r.sameTask(one) })
}

// next returns the steps that an undo or redo would deal with. After one that was
// cut short, both deal with its steps: one finishes it and the other takes it back.
func (h *history) next(want request) []record {
	switch {
	case len(h.Unfinished) > 0:
		return h.Unfinished
	case want.redo && len(h.Undone) > 0:
		return h.Undone[len(h.Undone)-1]
	case want.redo || len(h.Steps) == 0:
		return nil
	case want.wholeTask:
		return h.task(h.Steps[len(h.Steps)-1])
	}
	return []record{h.Steps[len(h.Steps)-1]}
}

// applied notes that steps have been undone or redone.
func (h *history) applied(steps []record, redo bool) {
	among := func(r record) bool { return slices.ContainsFunc(steps, r.sameStep) }
	h.Steps = slices.DeleteFunc(h.Steps, among)
	h.Undone = slices.DeleteFunc(h.Undone, func(group []record) bool { return slices.ContainsFunc(group, among) })
	if redo {
		h.Steps = append(h.Steps, steps...)
	} else {
		h.Undone = append(h.Undone, steps)
	}
	h.Unfinished, h.Scaffold = nil, nil
}
