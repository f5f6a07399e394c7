package provider

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const (
	maxErrorBodyBytes = 64 << 10
	maxRedirects      = 5
	// A shorter key is a placeholder, and masking it would garble every word.
	minSecretLength = 4
)

// transport is the HTTP client under every wire. It turns a failed response
// into a fault while the headers are still at hand, and guards the key.
type transport struct {
	baseURL, key string
	http         *http.Client
	logger       *slog.Logger
	secrets      *strings.Replacer
}

func newTransport(config Config) *transport {
	var pairs []string
	if key := config.APIKey; len(key) >= minSecretLength {
		for _, spelling := range []string{key, url.QueryEscape(key), strings.ReplaceAll(key, "/", `\/`)} {
			pairs = append(pairs, spelling, "[key]")
		}
	}
	return &transport{
		baseURL: config.BaseURL,
		key:     config.APIKey,
		http:    &http.Client{CheckRedirect: checkRedirect},
		logger:  config.Log,
		secrets: strings.NewReplacer(pairs...),
	}
}

func (t *transport) openAI() *openai.Client {
	config := openai.DefaultConfig(t.key)
	config.BaseURL, config.HTTPClient = t.baseURL, t
	return openai.NewClientWithConfig(config)
}

// Do sends a request. It returns a response only for a status of success.
func (t *transport) Do(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	req.Header.Set("User-Agent", "sayso")
	t.logRequest(req)
	resp, err := t.http.Do(req)
	if err != nil {
		return nil, err
	}
	t.log(ctx, "model response", slog.String("status", resp.Status), slog.String("request_id", resp.Header.Get("X-Request-Id")))
	if resp.StatusCode < http.StatusMultipleChoices {
		trace := func(line []byte) { t.log(ctx, "model stream", slog.String("line", string(line))) }
		resp.Body = &tidyBody{Closer: resp.Body, events: newEventReader(resp.Body, trace)}
		return resp, nil
	}
	defer resp.Body.Close()
	// The status alone is enough to go on if the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBodyBytes))
	t.log(ctx, "model error", slog.String("body", string(body)))
	f := classify(resp.StatusCode, body)
	if wait, ok := retryAfter(resp.Header, time.Now()); ok {
		f.wait = wait
	}
	return nil, f
}

// checkRedirect keeps the key and the conversation with the server that the
// user chose. The standard client would pass both to another port or subdomain.
func checkRedirect(req *http.Request, via []*http.Request) error {
	from, to := via[0].URL, req.URL
	if to.Scheme == from.Scheme && to.Host == from.Host && req.Method == via[0].Method && len(via) <= maxRedirects {
		return nil
	}
	return &fault{kind: redirected, summary: "the server's redirect was not followed", detail: to.Redacted()}
}

func (t *transport) mask(text string) string { return t.secrets.Replace(text) }

func (t *transport) log(ctx context.Context, message string, attrs ...slog.Attr) {
	if !t.logger.Enabled(ctx, slog.LevelDebug) {
		return
	}
	for i, attr := range attrs {
		attrs[i] = slog.String(attr.Key, t.mask(attr.Value.String()))
	}
	t.logger.LogAttrs(ctx, slog.LevelDebug, message, attrs...)
}

func (t *transport) logRequest(req *http.Request) {
	if req.GetBody == nil || !t.logger.Enabled(req.Context(), slog.LevelDebug) {
		return
	}
	var body []byte
	if copied, err := req.GetBody(); err == nil {
		body, _ = io.ReadAll(copied) // It reads from memory.
	}
	t.log(req.Context(), "model request", slog.String("url", req.URL.String()), slog.String("body", string(body)))
}
