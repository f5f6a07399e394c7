package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Plan is an undo or a redo that has not been applied.
type Plan struct {
	// Steps are those to undo or redo, oldest first.
	Steps []Label
	// Changes says what applying will do, or would do but for the conflicts.
	Changes []Change
	// Conflicts are the paths that were edited since.
	Conflicts []string
	// Warning holds a line for each thing to know before applying.
	Warning string

	store   *Store
	request request
	records []record
	shown   []move
}

type request struct{ redo, wholeTask bool }

// PlanUndo plans to reverse the workspace's latest step, or all steps of its task.
func (s *Store) PlanUndo(wholeTask bool) (*Plan, error) { return s.plan(request{wholeTask: wholeTask}) }

// PlanRedo plans to reverse the latest undo.
func (s *Store) PlanRedo() (*Plan, error) { return s.plan(request{redo: true}) }

func (s *Store) plan(want request) (*Plan, error) {
	p := &Plan{store: s, request: want}
	err := s.locked(context.Background(), nil, func() error {
		h, err := s.currentHistory()
		if err != nil {
			return err
		}
		if p.records = h.next(want); len(p.records) == 0 {
			return ErrNothing
		}
		moves, err := p.moves()
		if err != nil {
			return err
		}
		found, err := s.survey(moves, len(h.Unfinished) > 0, nil)
		if err == nil {
			p.describe(found)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// currentHistory reads the history after clearing up behind processes that died.
func (s *Store) currentHistory() (history, error) {
	orphans, err := s.orphans()
	if len(orphans) > 0 {
		_, err = s.fresh(context.Background(), nil)
	}
	if err != nil {
		return history{}, err
	}
	h, err := s.readHistory()
	if err != nil || h.Scaffold == nil {
		return h, err
	}
	if err := s.inWorkspace(h.Scaffold.takeDown); err != nil {
		return h, err
	}
	h.Scaffold = nil
	return h, s.writeHistory(h)
}

func (s *Store) inWorkspace(work func(root int) error) error {
	root, err := openAt(unix.AT_FDCWD, s.workspace, folderFlags)
	if err != nil {
		return os.NewSyscallError("open "+s.workspace, err)
	}
	defer unix.Close(root)
	return work(root)
}

func (p *Plan) moves() ([]move, error) {
	moves, err := p.store.objects.netMoves(p.records)
	if p.interrupted() {
		moves = slices.DeleteFunc(moves, func(m move) bool { return m.kind() == Added }) // the user may have made them since
	}
	for i, m := range moves {
		if p.request.redo {
			moves[i].editedBetween = false
		} else {
			moves[i] = m.reversed()
		}
	}
	return moves, err
}

func (p *Plan) interrupted() bool {
	return slices.ContainsFunc(p.records, func(r record) bool { return r.Interrupted })
}

func (p *Plan) describe(found *survey) {
	for _, step := range p.records {
		p.Steps = append(p.Steps, step.Label)
	}
	p.shown = slices.SortedFunc(slices.Values(slices.Concat(found.todo, found.conflicts)), byPath)
	for _, m := range slices.SortedFunc(slices.Values(slices.Concat(p.shown, found.lost)), byPath) {
		p.Changes = append(p.Changes, Change{m.path, m.kind(), m.lost()})
	}
	p.Conflicts = pathsOf(found.conflicts)
	var warnings []string
	warn := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	displaced := slices.DeleteFunc(slices.Clone(found.todo), func(m move) bool { return !m.displaces() })
	warn(found.resumed, "An undo or redo of this was cut short; only what is left is shown.")
	warn(p.interrupted(),
		"The end of a step was not recorded, so later edits cannot be told apart from that step's own. New files are left alone.")
	warn(p.request.wholeTask && p.records[0].Partial, "The first steps of this task were pruned and stay in effect.")
	warn(len(found.staying) > 0, "These folders stay, since they hold other files: "+someOf(pathsOf(found.staying))+".")
	warn(len(displaced) > 0, "No copy of these could be saved, so they are renamed to end in "+keptSuffix+": "+someOf(pathsOf(displaced))+".")
	p.Warning = strings.Join(warnings, "\n")
}

func pathsOf(moves []move) (paths []string) {
	for _, m := range moves {
		paths = append(paths, m.path)
	}
	slices.Sort(paths)
	return paths
}

// someOf names the first few paths and counts the rest.
func someOf(paths []string) string {
	const most = 10
	var named []string
	for _, path := range paths[:min(most, len(paths))] {
		named = append(named, fmt.Sprintf("%q", path))
	}
	if len(paths) > most {
		named = append(named, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(named, ", ")
}

// Diff shows the changes that are not lost.
func (p *Plan) Diff() string { return p.store.objects.diff(p.shown) }

// Apply carries out the plan. It looks at the paths again, and if any was edited
// it returns ErrConflict and touches nothing. After another failure, or a crash,
// a new plan does what is left.
func (p *Plan) Apply() error {
	s := p.store
	return s.locked(context.Background(), nil, func() error {
		h, err := s.currentHistory()
		if err != nil {
			return err
		}
		if !slices.EqualFunc(h.next(p.request), p.records, record.sameStep) {
			return fmt.Errorf("%w: another step, undo or redo came first; try again", ErrConflict)
		}
		found, err := p.check(len(h.Unfinished) > 0)
		if err != nil {
			return err
		}
		return s.inWorkspace(func(root int) error { return p.carryOut(root, h, found) })
	})
}

// check makes sure that nothing is in the way, and that the store holds a sound
// copy of all that is to be written or overwritten.
func (p *Plan) check(resumed bool) (*survey, error) {
	s := p.store
	moves, err := p.moves()
	if err != nil {
		return nil, err
	}
	for _, m := range moves {
		_ = s.verify(m.from) // drops a damaged copy, which the survey then saves anew
	}
	found, err := s.survey(moves, resumed, &s.objects)
	if err != nil {
		return nil, err
	}
	if len(found.conflicts) > 0 {
		return nil, fmt.Errorf("%w: %s", ErrConflict, someOf(pathsOf(found.conflicts)))
	}
	for _, m := range found.todo {
		if err := s.verify(m.to); err != nil {
			return nil, fmt.Errorf("the copy of %q: %w; nothing was changed, and another try leaves that path out", m.path, err)
		}
	}
	s.objects.commit()
	return found, nil
}

// verify removes a damaged object, and with it the index, which would vouch for it.
func (s *Store) verify(content state) error {
	if !content.hasContent() {
		return nil
	}
	err := s.objects.copyTo(io.Discard, content.Content)
	if errors.Is(err, errDamaged) {
		os.Remove(s.file("index"))
		os.Remove(s.objects.path(content.Content))
	}
	return err
}

func (p *Plan) carryOut(root int, h history, found *survey) error {
	s := p.store
	h.Unfinished, h.Scaffold = p.records, newScaffold(root, found.todo)
	if err := s.writeHistory(h); err != nil {
		return err
	}
	// The model is told of the attempt first, in case this process does not live to say more.
	notice := s.newNotice(p.records, p.request.redo)
	notice.post(unfinishedNews)
	work := restorer{root, &s.objects, h.Scaffold}
	if err := errors.Join(work.restore(found.todo), h.Scaffold.takeDown(root)); err != nil {
		return fmt.Errorf("%w; fix that and try again to do the rest", err)
	}
	h.applied(p.records, p.request.redo)
	if err := s.writeHistory(h); err != nil {
		return err
	}
	notice.post(outcomeNews(found))
	return nil
}
