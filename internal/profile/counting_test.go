package profile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestLevelsAtTheirThresholds(t *testing.T) {
	for counts, want := range map[Counts]string{
		{}:                                                 "defaults (0 replies so far)",
		{Replies: 1}:                                       "defaults (1 reply so far)",
		{Replies: 29, InvalidReplies: 29}:                  "defaults (29 replies so far)",
		{Replies: 30, InvalidReplies: 2}:                   "strong, from 30 replies",
		{Replies: 30, InvalidReplies: 3}:                   "weak, from 30 replies",
		{Replies: 30, Repeats: 3}:                          "weak, from 30 replies",
		{Replies: 30, Edits: 9, FailedEdits: 9}:            "strong, from 30 replies",
		{Replies: 30, Edits: 12, FailedEdits: 2}:           "strong, from 30 replies",
		{Replies: 30, Edits: 12, FailedEdits: 3}:           "weak, from 30 replies",
		{Replies: 30, Verified: 6, FailedVerifications: 5}: "strong, from 30 replies",
		{Replies: 30, Verified: 5, FailedVerifications: 5}: "weak, from 30 replies",
	} {
		if got := counts.String(); got != want {
			t.Errorf("%#v: got %q, want %q", counts, got, want)
		}
	}
}

func newStore(t testing.TB) Store { return Store(filepath.Join(t.TempDir(), "new", "profiles.json")) }

func TestConcurrentAddsLoseNothing(t *testing.T) {
	store := newStore(t)
	if all, err := store.All(); err != nil || len(all) != 0 {
		t.Fatalf("a missing file gave %v, %v", all, err)
	}
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if err := store.Add([]string{"a", "b"}[i%2], Counts{7, 6, 5, 4, 3, 2, 1}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	want := Counts{70, 60, 50, 40, 30, 20, 10}
	if all, err := store.All(); err != nil || all["a"] != want || all["b"] != want {
		t.Errorf("got %#v, %v", all, err)
	}
}

func TestWeakProfileRecovers(t *testing.T) {
	counts := Counts{Replies: 100_000, InvalidReplies: 30_000}
	for range 30 {
		counts = counts.plus(Counts{Replies: 100})
	}
	if counts.Level() != Strong || counts.Replies > rememberedReplies+100 {
		t.Errorf("got %#v", counts)
	}
}

func TestUnreadableFileIsRefusedUntouched(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "models": {}}`:  "upgrade sayso",
		`{"models": [1], "version": 2}`: "upgrade sayso",
		`{"version": 1, "models": `:     "delete the file",
	} {
		path := filepath.Join(t.TempDir(), "profiles.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, readErr := Store(path).All()
		for _, err := range []error{readErr, Store(path).Add("m", Counts{Replies: 1})} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%s became %s", text, after)
		}
	}
}

func BenchmarkAdd(b *testing.B) {
	store := newStore(b)
	for b.Loop() {
		if err := store.Add("m", Counts{Replies: 5}); err != nil {
			b.Fatal(err)
		}
	}
}
