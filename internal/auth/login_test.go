package auth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestStrayRequestsAndAFailedLauncherDoNotEndTheWait(t *testing.T) {
	store := newStore(t)
	vendor := plainVendor(serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"access_token": "for-%s"}`, r.FormValue("code"))
	}))
	var address, shown string
	must(t, store.Login(t.Context(), "acme", vendor, Browser, Prompter{
		Open: func(opened string) error {
			address = opened
			return errors.New("no display")
		},
		Show: func(text string) {
			if shown += text; address == "" {
				return
			}
			callback := queryOf(t, address).Get("redirect_uri")
			for _, stray := range []string{"/favicon.ico", "?code=stray", "?code=stray&state=wrong", "?error=access_denied"} {
				visit(t, callback+stray, nil)
			}
			visit(t, answerTo(t, address, ""), nil)
			visit(t, answerTo(t, address, "code=posted"), url.Values{})
			visit(t, answerTo(t, address, "code=true"), nil)
			visit(t, answerTo(t, address, "code=late"), nil)
		},
	}))
	if got := stored(t, store).Access; got != "for-true" || !strings.Contains(shown, address) {
		t.Errorf("stored %q after showing %q", got, shown)
	}
}

func TestAFailedSignInSaysWhyAndKeepsTheOldKey(t *testing.T) {
	store := newStore(t)
	must(t, store.SetKey("acme", "old"))
	vendor := plainVendor(serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error": "invalid_grant", "error_description": "bad %s"}`, r.FormValue("code"))
	}))
	for parameters, phrase := range map[string]string{"error=access_denied": "declined", "error=odd%1b": `"odd\x1b"`, "code=SECRET": "invalid_grant"} {
		wantError(t, store.Login(t.Context(), "acme", vendor, Browser, browser(func(a string) { visit(t, answerTo(t, a, parameters), nil) })), phrase)
	}
	wantError(t, store.Login(t.Context(), "acme", vendor, Paste, paster(func(a string) string {
		return queryOf(t, a).Get("redirect_uri") + "?code=SECRET&state=older"
	})), "not the answer")
	wantError(t, store.Login(t.Context(), "acme", vendor, Device, Prompter{}), "no device sign-in")

	ctx, cancel := context.WithCancel(t.Context())
	if err := store.Login(ctx, "acme", vendor, Browser, browser(func(string) { cancel() })); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled sign-in returned %v", err)
	}
	taken, err := net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	vendor.RedirectPort = taken.Addr().(*net.TCPAddr).Port
	wantError(t, store.Login(t.Context(), "acme", vendor, Browser, Prompter{}), "--no-browser")

	vendor.AuthorizeURL, vendor.DeviceURL = "", vendor.TokenURL
	wantError(t, store.Login(t.Context(), "acme", vendor, Browser, Prompter{}), "use --device")
	if stored(t, store).Key != "old" {
		t.Error("the old key is gone")
	}
}

func TestASignInTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wantError(t, newStore(t).Login(t.Context(), "acme", plainVendor("http://127.0.0.1"), Paste, Prompter{
			Show: func(string) {},
			Read: func(ctx context.Context, _ string) (string, error) {
				<-ctx.Done()
				return "", ctx.Err()
			},
		}), "not finished in time")
	})
}

func TestVendorsUseHTTPSOrLoopback(t *testing.T) {
	for base, safe := range map[string]bool{
		"https://sso.example": true, "http://127.0.0.1:8": true, "http://[::1]": true, "http://localhost": true,
		"http://sso.example": false, "http://localhost.example": false, "http://127.0.0.1.example": false,
		"https://u:p@sso.example": false, "https://": false, "sso.example": false, "file://localhost": false,
	} {
		if err := plainVendor(base).Check(); (err == nil) != safe {
			t.Errorf("%s: %v", base, err)
		}
	}
	must(t, errors.Join(ChatGPT().Check(), OpenRouter().Check()))
	wantError(t, Vendor{}.Check(), "clientId")
}

func TestTheBrowserGetsTheAddressAndNoKeys(t *testing.T) {
	dir := t.TempDir()
	script, report := filepath.Join(dir, "browser"), filepath.Join(dir, "report")
	must(t, syscall.Mkfifo(report, 0o600))
	must(t, os.WriteFile(script, []byte("#!/bin/sh\necho \"$2 [$OPENAI_API_KEY]\" > \"$1\"\n"), 0o700))
	t.Setenv("PATH", dir)
	t.Setenv("OPENAI_API_KEY", "SECRET")
	const address = "http://127.0.0.1/?a=$(b)&c"
	for _, setting := range []string{"browser report", "missing:browser report %s"} {
		t.Setenv("BROWSER", strings.Replace(setting, "report", report, 1))
		must(t, OpenBrowser(address))
		if got, _ := os.ReadFile(report); string(got) != address+" []\n" {
			t.Errorf("the browser saw %q", got)
		}
	}
	wantError(t, OpenBrowser("--flag"), "only https")
	t.Setenv("BROWSER", "")
	wantError(t, OpenBrowser(address), "could be started")
}

func FuzzAPastedAddressNeedsTheState(f *testing.F) {
	for _, seed := range []string{"code", "http://127.0.0.1:1/callback?code=a&state=right", "127.0.0.1:1/callback?error=b", "%zz?"} {
		f.Add(seed)
	}
	a := attempt{state: "right"}
	a.redirectTo(1)
	f.Fuzz(func(t *testing.T, text string) {
		answer, err := a.parsePaste(text)
		if err == nil && (answer.Get("code")+answer.Get("error") == "" || strings.Contains(text, "?") && answer.Get("state") != a.state) {
			t.Errorf("%q was taken as %v", text, answer)
		}
	})
}
