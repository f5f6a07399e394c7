package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// refreshMargin keeps a token from expiring on its way to the provider.
const refreshMargin = time.Minute

// errUnchanged ends an update that has nothing to write.
var errUnchanged = errors.New("unchanged")

// Token returns a source of the provider's bearer token: its stored key, or a
// valid access token. The source takes the token that the provider has just
// refused, or "". It reads the store each time, and so notices a sign-out.
//
// A refresh that has begun is finished and stored even if ctx ends, since the
// vendor may already have retired the old refresh token.
func (s Store) Token(provider string, vendor Vendor) func(ctx context.Context, rejected string) (string, error) {
	return func(ctx context.Context, rejected string) (string, error) {
		stored, err := s.read()
		if err != nil {
			return "", err
		}
		need := demand{provider, vendor, rejected}
		seen, _ := stored.find(provider)
		if token, err := need.fromStore(seen); token != "" || err != nil {
			return token, err
		}
		token, err := s.refreshOnce(ctx, need)
		if err != nil && ctx.Err() == nil && need.isMetBy(seen, 0) {
			return seen.Access, nil // an early refresh can wait for the next call
		}
		return token, err
	}
}

// A demand is one call for a token.
type demand struct {
	provider string
	vendor   Vendor
	rejected string
}

func (d demand) isMetBy(c Credential, margin time.Duration) bool {
	return c.Access != d.rejected && (c.Expiry.IsZero() || time.Until(c.Expiry) > margin)
}

// fromStore returns neither token nor error when it is time to refresh.
func (d demand) fromStore(c Credential) (string, error) {
	// With the whole margin, a short-lived token would be refreshed on every call.
	margin := max(0, min(refreshMargin, c.Expiry.Sub(c.Issued)/2))
	if c.Refresh == "" {
		margin = 0
	}
	switch {
	case c.Key != "" && c.Key == d.rejected:
		return "", d.signInAgain("the stored key for %s was refused")
	case c.Key != "":
		return c.Key, nil
	case c.Access == "":
		return "", d.signInAgain("you are not signed in to %s")
	case c.TokenURL != d.vendor.TokenURL:
		return "", d.signInAgain("the token URL of %s has changed since you signed in")
	case d.isMetBy(c, margin):
		return c.Access, nil
	case c.Refresh == "":
		return "", d.signInAgain("the sign-in to %s has ended")
	}
	return "", d.vendor.Check()
}

func (d demand) signInAgain(cause string) error {
	return fmt.Errorf("%s; run `sayso auth login %s`", fmt.Sprintf(cause, d.provider), d.provider)
}

// refreshOnce refreshes under the store's lock, unless another process did so
// first. Only the wait for the lock can be cancelled.
func (s Store) refreshOnce(ctx context.Context, need demand) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var token string
	var decided atomic.Bool // set by whichever comes first: the lock or the end of ctx
	done := make(chan error, 1)
	go func() {
		done <- s.update(func(stored *contents) (err error) {
			if decided.Swap(true) || ctx.Err() != nil {
				return ctx.Err()
			}
			current, _ := stored.find(need.provider)
			if token, err = need.fromStore(current); err != nil {
				return err
			} else if token != "" {
				return errUnchanged
			}
			if current, err = need.refresh(context.WithoutCancel(ctx), current); err != nil {
				return err
			}
			token = current.Access
			stored.put(current)
			return nil
		})
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		if !decided.Swap(true) {
			return "", ctx.Err()
		}
		err = <-done
	}
	if err != nil && !errors.Is(err, errUnchanged) {
		return "", err
	}
	return token, nil
}

func (d demand) refresh(ctx context.Context, c Credential) (Credential, error) {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {c.Refresh}}
	if d.vendor.Resource != "" {
		form.Set("resource", d.vendor.Resource)
	}
	// oauth2's own refresh cannot send a resource; this type can send any grant.
	request := clientcredentials.Config{ClientID: c.ClientID, TokenURL: c.TokenURL, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams}
	token, err := request.Token(withClient(ctx))
	if err == nil {
		return c.with(token), nil
	}
	if failure, ok := errors.AsType[*oauth2.RetrieveError](err); ok && isFinal(failure) {
		return c, d.signInAgain("the sign-in to %s has expired or was revoked")
	}
	return c, fmt.Errorf("cannot renew the sign-in to %s: %w; try again", d.provider, explain(err, c.Secrets()...))
}

// isFinal tells a dead refresh token from a server that is busy or down.
func isFinal(failure *oauth2.RetrieveError) bool {
	status := failure.Response.StatusCode
	if failure.ErrorCode == "temporarily_unavailable" || failure.ErrorCode == "server_error" {
		return false
	}
	return status == http.StatusBadRequest || status == http.StatusUnauthorized ||
		failure.ErrorCode != "" && (status == http.StatusOK || status == http.StatusForbidden)
}
