package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"sayso/internal/readable"
	"sayso/internal/secrets"
	"sayso/protocol"
)

const (
	webBraveURL   = "https://api.search.brave.com/res/v1/web/search"
	webMaxResults = 10
	webMaxSnippet = 400
)

type webSearchInput struct {
	Query string `json:"query"`
}

// webResults has the fields of both services.
type webResults struct {
	Results []webResult // SearXNG
	// Unresponsive holds pairs of an engine behind SearXNG and what went wrong with it.
	Unresponsive json.RawMessage               `json:"unresponsive_engines"`
	Web          struct{ Results []webResult } // Brave
}

type webResult struct{ Title, URL, Content, Description string }

func (w Web) prepareSearch(in webSearchInput) protocol.Call {
	query := strings.Join(strings.Fields(in.Query), " ")
	if query == "" {
		return protocol.Call{Failure: errors.New("query is empty; say what to search for")}
	}
	target, err := parseWebTarget(cmp.Or(w.SearchURL, webBraveURL))
	if err != nil {
		return protocol.Call{Failure: fmt.Errorf("the configured search URL cannot be used: %w", err)}
	}
	parameters, header := target.url.Query(), http.Header{"Accept": {"application/json"}}
	parameters.Set("q", query)
	if w.BraveKey != "" {
		header.Set("X-Subscription-Token", w.BraveKey)
		parameters.Set("count", fmt.Sprint(webMaxResults))
	} else {
		target.url.Path = strings.TrimSuffix(strings.TrimRight(target.url.Path, "/"), "/search") + "/search"
		parameters.Set("format", "json")
	}
	target.url.RawQuery = parameters.Encode()
	call := target.call()
	call.Summary = query
	call.Run = func(ctx context.Context, permit func(protocol.Call) error) (string, error) {
		reply, err := w.get(ctx, target, header, permit)
		if err != nil {
			return "", err
		}
		return w.listResults(reply)
	}
	return call
}

func (w Web) listResults(reply webReply) (string, error) {
	var found webResults
	switch {
	case !reply.ok() && w.BraveKey != "":
		reply.body = bytes.ReplaceAll(reply.body, []byte(w.BraveKey), []byte(secrets.Mark))
		return "", reply.failure()
	case reply.status == http.StatusForbidden:
		return "", fmt.Errorf("%w; a SearXNG instance must list json under search.formats in its settings.yml", reply.failure())
	case !reply.ok():
		return "", reply.failure()
	case json.Unmarshal(reply.body, &found) != nil || w.BraveKey == "" && found.Results == nil:
		return "", fmt.Errorf("%s did not answer with search results in JSON; check the configured search URL", reply.target.url.Host)
	}
	results := found.Results
	if w.BraveKey != "" {
		results = found.Web.Results
	}
	if len(results) == 0 && bytes.ContainsRune(found.Unresponsive, '"') {
		return "", fmt.Errorf("no results, and some search engines failed: %s", webClip(string(found.Unresponsive), webErrorExcerpt))
	}
	text := ""
	for i, result := range results[:min(len(results), webMaxResults)] {
		entry := fmt.Sprintf("%d. %s\n%s\n%s\n\n", i+1, webClip(w.plain(result.Title), webMaxSnippet),
			strings.Join(strings.Fields(result.URL), "%20"), webClip(w.plain(cmp.Or(result.Content, result.Description)), webMaxSnippet))
		if i > 0 && len(text)+len(entry) > w.limit() {
			break
		}
		text += entry
	}
	return cmp.Or(strings.TrimSpace(webClip(text, w.limit())), "no results"), nil
}

// plain undoes Brave's highlighting. SearXNG sends plain text, in which <T> is no tag.
func (w Web) plain(text string) string {
	if w.BraveKey != "" {
		return readable.Line(text)
	}
	return strings.Join(strings.Fields(text), " ")
}
