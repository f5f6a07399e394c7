package auth

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError also checks for leaks: each dummy secret has SECRET in it.
func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "SECRET") {
		t.Fatalf("got error %v, want one with %q and no secret", err, phrase)
	}
}

func newStore(t *testing.T) Store { return Store(filepath.Join(t.TempDir(), "credentials.json")) }

func stored(t *testing.T, store Store) Credential {
	t.Helper()
	credential, _, err := store.Get("acme")
	must(t, err)
	return credential
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func plainVendor(base string) Vendor {
	return Vendor{ClientID: "sayso-test", AuthorizeURL: base + "/authorize", TokenURL: base + "/token"}
}

func queryOf(t *testing.T, address string) url.Values {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	return u.Query()
}

// visit gets a page, or posts a form to it, and returns where it redirects.
func visit(t *testing.T, address string, form url.Values) string {
	t.Helper()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	if next, err := response.Location(); err == nil {
		return next.String()
	}
	return ""
}

// answerTo is the redirect with which a vendor would answer a consent address.
func answerTo(t *testing.T, address, parameters string) string {
	query := queryOf(t, address)
	return query.Get("redirect_uri") + "?state=" + query.Get("state") + "&" + parameters
}

func browser(open func(address string)) Prompter {
	return Prompter{Show: func(string) {}, Open: func(address string) error {
		open(address)
		return nil
	}}
}

func paster(paste func(address string) string) Prompter {
	var address string
	return Prompter{
		Show: func(text string) { address = strings.Split(text, "\n\n")[1] },
		Read: func(context.Context, string) (string, error) { return paste(address), nil },
	}
}
