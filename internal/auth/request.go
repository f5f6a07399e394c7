package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"sayso/internal/secrets"
)

// requestTimeout also bounds how long a refresh holds the store's lock.
const requestTimeout = 30 * time.Second

var errDeclined = errors.New("the sign-in was declined; run the command again to retry")

func httpClient() *http.Client {
	return &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error {
		return errors.New("the vendor answered with a redirect, which credentials never follow; configure the final address")
	}}
}

// withClient makes oauth2 use httpClient.
func withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, httpClient())
}

// fetchJSON serves the requests that oauth2 has no call for.
func fetchJSON[T any](ctx context.Context, method, address string, body io.Reader) (answer T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return answer, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := httpClient().Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return answer, fmt.Errorf("%s answered HTTP %d; try again", address, response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) != nil {
		return answer, fmt.Errorf("%s did not answer with the expected JSON; try again later", address)
	}
	return answer, nil
}

// explain rewords oauth2's errors, which quote whole responses, and those may
// repeat the secrets that were sent.
func explain(err error, sent ...string) error {
	failure, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return err
	case failure.ErrorCode == "":
		return fmt.Errorf("the vendor answered HTTP %d", failure.Response.StatusCode)
	}
	return refusal(failure.ErrorCode, failure.ErrorDescription, sent...)
}

// refusal words an OAuth error code.
func refusal(code, description string, sent ...string) error {
	switch code {
	case "access_denied":
		return errDeclined
	case "expired_token":
		return errTimedOut
	}
	text := strings.TrimSuffix(code+": "+description, ": ")
	for _, secret := range sent {
		text = strings.ReplaceAll(text, secret, secrets.Mark)
	}
	return fmt.Errorf("the vendor answered %.300q", text)
}

// printable keeps a vendor's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, text)
}
