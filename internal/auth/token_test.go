package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"
)

// signedIn stores a token with some time left, from a vendor that handler plays.
func signedIn(t *testing.T, age, left time.Duration, handler http.HandlerFunc) (Store, Vendor) {
	store, vendor := newStore(t), plainVendor(serve(t, handler))
	must(t, store.put(Credential{
		Provider: "acme", Access: "old", Refresh: "SECRET", ClientID: vendor.ClientID, TokenURL: vendor.TokenURL,
		Issued: time.Now().Add(-age), Expiry: time.Now().Add(left),
	}))
	return store, vendor
}

func renew(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"access_token": "new", "expires_in": 3600}`)
}

func TestWhenATokenIsRefreshed(t *testing.T) {
	for _, c := range []struct {
		age, left      time.Duration
		rejected, want string
	}{
		{time.Hour, time.Hour, "", "old"},
		{time.Hour, time.Hour, "older", "old"},
		{time.Hour, time.Hour, "old", "new"},
		{time.Hour, 50 * time.Second, "", "new"},
		{0, 50 * time.Second, "", "old"},
		{time.Hour, -time.Second, "", "new"},
	} {
		store, vendor := signedIn(t, c.age, c.left, renew)
		got, err := store.Token("acme", vendor)(t.Context(), c.rejected)
		if now := stored(t, store); err != nil || got != c.want || now.Access != got || now.Refresh != "SECRET" {
			t.Errorf("%+v: got %q, %v; stored %+v", c, got, err, now)
		}
	}
}

func TestAFailedRefreshKeepsTheCredential(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the refresh token followed a redirect") })
	for _, c := range []struct {
		status       int
		body, phrase string
	}{
		{400, `{"error": "invalid_grant"}`, "sayso auth login acme"},
		{401, `{"error": {"code": "refresh_token_reused"}}`, "sayso auth login acme"},
		{503, `<p>SECRET</p>`, "HTTP 503; try again"},
		{429, `{"error": "slow_down", "error_description": "SECRET"}`, "slow_down"},
		{200, `{}`, "try again"},
		{307, ``, "redirect"},
	} {
		store, vendor := signedIn(t, time.Hour, 55*time.Second, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		before, source := stored(t, store), store.Token("acme", vendor)
		if got, err := source(t.Context(), ""); got != "old" {
			t.Errorf("a token that is still valid was not used: %v", err)
		}
		_, err := source(t.Context(), "old")
		wantError(t, err, c.phrase)
		if stored(t, store) != before {
			t.Errorf("HTTP %d changed the store", c.status)
		}
	}
}

func TestTokensStayWithTheirTokenURL(t *testing.T) {
	store, vendor := signedIn(t, time.Hour, time.Hour, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	vendor.TokenURL += "/other"
	for _, rejected := range []string{"", "old"} {
		_, err := store.Token("acme", vendor)(t.Context(), rejected)
		wantError(t, err, "has changed")
	}
	_, err := store.Token("other", vendor)(t.Context(), "")
	wantError(t, err, "not signed in to other")
}

func TestCancellingDoesNotLoseARotatedToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	store, vendor := signedIn(t, time.Hour, 0, func(w http.ResponseWriter, _ *http.Request) {
		cancel()
		fmt.Fprint(w, `{"access_token": "new", "refresh_token": "rotated"}`)
	})
	_, err := store.Token("acme", vendor)(ctx, "")
	if got := stored(t, store).Refresh; got != "rotated" {
		t.Errorf("stored %q, %v", got, err)
	}
}

func TestTheWaitForTheLockCanBeCancelled(t *testing.T) {
	store, vendor := signedIn(t, time.Hour, 0, renew)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := store.update(func(*contents) error {
		_, err := store.Token("acme", vendor)(ctx, "")
		return err
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
