package memory

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

func add(t *testing.T, store Store, text, workspace string) Note {
	t.Helper()
	note, err := store.Add(text, workspace)
	if err != nil {
		t.Error(err)
	}
	return note
}

func TestNotesAreKeptByScope(t *testing.T) {
	store := Store(t.TempDir() + "/new/memory.json")
	if notes, err := store.All(); len(notes) != 0 || err != nil {
		t.Fatal(notes, err)
	}
	global, here, there := add(t, store, "be brief", ""), add(t, store, "use make", "/a"), add(t, store, "use make", "/b")
	if add(t, store, " use  make\n", "/a").ID != here.ID || add(t, store, "be brief", "/a").ID != global.ID {
		t.Error("a note was added twice")
	}
	if notes, _ := store.For("/a"); len(notes) != 2 || notes[0] != global || notes[1] != here {
		t.Error(notes)
	}
	if err := store.Remove(here.ID, 99); err == nil || !strings.Contains(err.Error(), "99") {
		t.Error(err)
	}
	if err := store.Remove(here.ID, there.ID); err != nil {
		t.Error(err)
	}
	if id := add(t, store, "another", "").ID; id <= there.ID {
		t.Errorf("id %d was used again", id)
	}
	if info, err := os.Stat(string(store)); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
}

func TestAFileThatIsNotUnderstoodStaysUntouched(t *testing.T) {
	for text, cause := range map[string]string{`{"version":2,"notes":{}}`: "upgrade", `{"notes":[`: "ends too early"} {
		path := t.TempDir() + "/memory.json"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, readErr := Store(path).All()
		_, addErr := Store(path).Add("a", "")
		for _, err := range []error{readErr, addErr, Store(path).Remove(1)} {
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s: %v", text, err)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%s became %s", text, after)
		}
	}
}

func TestANoteIsOneVisibleLine(t *testing.T) {
	for text, valid := range map[string]bool{
		strings.Repeat("é", 500): true, "👩\u200d💻": true, strings.Repeat("a", 501): false,
		" ": false, "a\nb": false, "a\x1b[8mb": false, "a\u202eb": false, "a\U000E0041": false, "\xff": false,
	} {
		if _, err := Store(t.TempDir()+"/m.json").Add(text, ""); (err == nil) != valid {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func TestConcurrentNotesAllLandUntilMemoryIsFull(t *testing.T) {
	store := Store(t.TempDir() + "/memory.json")
	var adding sync.WaitGroup
	for i := range maxPerScope {
		adding.Go(func() { add(t, store, fmt.Sprint(i, strings.Repeat("x", 200)), "/a") })
	}
	adding.Wait()
	if _, err := store.Add("one more", "/a"); err == nil || !strings.Contains(err.Error(), "full") {
		t.Error(err)
	}
	add(t, store, "the newest", "")
	notes, _ := store.For("/a")
	text := Prompt(notes)
	if len(notes) != maxPerScope+1 || len(text) > maxPrompt || !strings.HasSuffix(text, "[101] the newest\n") || !strings.Contains(text, "older notes did not fit") || Prompt(nil) != "" {
		t.Errorf("%d notes, %d bytes: %s", len(notes), len(text), text)
	}
}
