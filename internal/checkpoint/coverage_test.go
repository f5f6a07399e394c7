package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (f *fixture) gaps() Gaps {
	f.Helper()
	gaps, err := f.Gaps(f.Context(), nil)
	f.check(err)
	return gaps
}

func TestGeneratedFoldersAreLeftOutAndSourceIsNot(t *testing.T) {
	f := newFixture(t, `mkdir -p a/node_modules a/dist build dist target vendor b/vendor venv b/venv logs
		printf '/dist\nlogs\n' >.gitignore; touch target/CACHEDIR.TAG b/vendor/modules.txt b/venv/pyvenv.cfg`)
	f.equal(f.gaps(), Gaps{Folders: []string{"a/node_modules", "b/vendor", "b/venv", "dist", "target"}})
	f.equal(f.step("mkdir __pycache__; touch dist/f"), "")
	f.equal(f.step("rm -r dist"), "deleted dist (lost)")
}

func TestWhatWasNotSavedIsNamedAndNeverDestroyed(t *testing.T) {
	f := newFixture(t, "dd of=sparse bs=1 count=0 seek=100000000000; mkfifo pipe; echo a >f")
	f.equal(f.gaps(), Gaps{Files: []string{"sparse"}})
	f.equal(f.step("mkdir d; mv sparse d; rm pipe"), "added d, added d/sparse (lost), deleted pipe (lost), deleted sparse (lost)")
	f.undo()
	f.equal(f.step("mv d/sparse f"), "deleted d/sparse (lost), changed f")
	f.contains(f.undo().Warning, keptSuffix)
	f.equal(f.sh("cat f; find . -size +1000"), "a ./f"+keptSuffix)
	f.equal(summary(f.redo().Changes), "changed f (lost)")
}

func TestTheTotalCapKeepsRoomForSmallFiles(t *testing.T) {
	f := newFixture(t, "for n in a b c d; do printf %1000s $n >$n; done; echo source >z")
	f.limits.fileBytes, f.limits.snapshotBytes = 1000, 4000
	for range 2 {
		f.equal(f.gaps(), Gaps{Files: []string{"d"}})
	}
	f.equal(f.step("rm a b"), "deleted a, deleted b")
	f.equal(f.gaps(), Gaps{})
}

func TestUnreadableFilesAreGapsAndChmodIsUndone(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read everything")
	}
	f := newFixture(t, "mkdir closed d; touch secret f d/g; chmod 0 closed secret")
	f.equal(f.gaps(), Gaps{Files: []string{"closed", "secret"}})
	f.equal(f.step("chmod 0 f d"), "changed d, changed f")
	f.undo()
	f.equal(f.sh("cat f; ls d"), "g")
}

func TestTheStoreMayLieInTheWorkspaceAndIsPrivate(t *testing.T) {
	f := newFixture(t, "")
	home := filepath.Join(f.work, "home")
	f.Store = Open(filepath.Join(home, "checkpoints"), f.work, home)
	defer f.Close()
	f.equal(f.step("echo key >home/credentials; touch f"), "added f")
	f.undo()
	f.Close()
	f.equal(f.sh("ls; find home/checkpoints ! -perm 700 ! -perm 600"), "home")
	f.equal(f.holds("key\n"), false)
}

func TestTooManyFilesAreRefusedBeforeAnyIsCopied(t *testing.T) {
	f := newFixture(t, "echo a | tee a b c d")
	f.limits.entries = 3
	_, err := f.Begin(t.Context(), Label{}, nil)
	f.fails(err, ErrTooLarge)
	f.equal(f.holds("a\n"), false)
}

func TestWritesWithinOneTickAreSeen(t *testing.T) {
	f := newFixture(t, "echo >f")
	for i := range byte(100) {
		step := f.around(Label{}, func() { f.check(os.WriteFile(filepath.Join(f.work, "f"), []byte{100 + i}, 0o644)) })
		f.equal(summary(step.Changes), "changed f")
	}
	// Recent kernels move the stamp at every write, so the rule is checked by itself too.
	fine, coarse := time.Unix(1000, 123), time.Unix(1000, 0)
	f.equal(stamp{Changed: fine.UnixNano()}.settledAt(fine.Add(10*time.Millisecond)), false)
	f.equal(stamp{Changed: fine.UnixNano()}.settledAt(fine.Add(time.Second)), true)
	f.equal(stamp{Changed: coarse.UnixNano()}.settledAt(coarse.Add(2*time.Second)), false)
}

func TestAFileThatChangesAfterItsStatIsReadAgain(t *testing.T) {
	for change, want := range map[string]coverage{"echo longer >f": saved, "rm f; mkfifo f": unsaved} {
		f := newFixture(t, "echo a >f")
		name := filepath.Join(f.work, "f")
		var stat unix.Stat_t
		f.check(unix.Lstat(name, &stat))
		f.sh(change)
		got, err := new(reader).capture(unix.AT_FDCWD, name, stateOf(&stat), 100)
		f.check(err)
		f.equal(got.Coverage, want)
		f.equal(f.objects.path(got.Content) == f.objectOf("longer\n"), want == saved)
	}
}

func TestWaitingShowsProgressAndCanBeCancelled(t *testing.T) {
	f := newFixture(t, "")
	f.check(f.another().locked(t.Context(), nil, func() error {
		f.Warm()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := f.Begin(ctx, Label{}, func(int) { cancel() })
		f.fails(err, context.Canceled)
		f.Close()
		return nil
	}))
}

func TestACancelledScanIsOnlyABase(t *testing.T) {
	f := newFixture(t, "touch a; mkdir d; touch d/b z")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.fails(f.locked(t.Context(), nil, func() error {
		f.check(f.prepare(ctx, nil))
		halfway := &meter{}
		halfway.report = cancel
		_, err := f.take(&scan{ctx: ctx, meter: halfway}, nil, index{})
		return err
	}), context.Canceled)
	f.Store = f.another()
	f.equal(f.step("rm z"), "deleted z")
}
