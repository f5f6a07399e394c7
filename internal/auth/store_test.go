package auth

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestKeysAreStoredAndRemoved(t *testing.T) {
	store := newStore(t)
	if removed, err := store.Remove(); removed != nil || err != nil {
		t.Fatalf("an empty store removed %v, %v", removed, err)
	}
	var writers sync.WaitGroup
	for _, provider := range []string{"c", "acme", "b", "acme"} {
		writers.Go(func() {
			if err := store.SetKey(provider, " SECRET\r\n"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := stored(t, store).Secrets(); !slices.Equal(got, []string{"SECRET"}) {
		t.Errorf("stored %q", got)
	}
	one, err := store.Remove("b", "unknown")
	must(t, err)
	rest, err := store.Remove()
	must(t, err)
	left, err := store.All()
	if got := fmt.Sprint(one, rest, left, err); got != "[b] [acme c] [] <nil>" {
		t.Error(got)
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	for _, key := range []string{"", " \n", "Bearer SECRET", "SECRET\nmore", "\x1b[200~SECRET", "SECRET\u200b", "SECRET\xff", strings.Repeat("SECRET", 3000)} {
		wantError(t, newStore(t).SetKey("acme", key), "paste the key")
	}
}

func TestTheStoreIsPrivate(t *testing.T) {
	store := newStore(t)
	for _, use := range []func(){
		func() { must(t, store.SetKey("acme", "SECRET")) },
		func() { stored(t, store) },
		func() { must(t, store.SetKey("other", "SECRET")) },
	} {
		use()
		info, err := os.Stat(string(store))
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("mode %v", info.Mode())
		}
		must(t, os.Chmod(string(store), 0o644))
	}
}

func TestAnUnreadableStoreIsLeftAlone(t *testing.T) {
	for text, phrase := range map[string]string{
		`{"version": 2, "credentials": {"acme": "SECRET"}}`:     "upgrade sayso",
		"{\"version\": 1,\n\"credentials\": [SECRET":            "credentials.json:2: ",
		`{"version": 1, "credentials": [{"expiry": "SECRET"}]}`: "damaged",
		`{"SECRET": 1, "SECRET": 2}`:                            "damaged",
		`{"acme": "SECRET"}`:                                    "no format version",
		"SECRET\xff":                                            "not UTF-8",
	} {
		store := newStore(t)
		must(t, os.WriteFile(string(store), []byte(text), 0o600))
		_, err := store.Remove()
		wantError(t, err, phrase)
		wantError(t, store.SetKey("acme", "new"), phrase)
		wantError(t, store.Login(t.Context(), "acme", plainVendor("http://127.0.0.1"), Paste, Prompter{}), phrase)
		if after, _ := os.ReadFile(string(store)); string(after) != text {
			t.Errorf("%q became %q", text, after)
		}
	}
}
