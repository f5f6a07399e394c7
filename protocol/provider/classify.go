package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxMessages bounds what is gathered from one error body.
const maxMessages = 32

// rule recognises a kind of fault by its status or by its wording.
type rule struct {
	kind     kind
	summary  string
	statuses []int
	wording  *regexp.Regexp
}

// anyOf compiles alternatives, which are matched against lower-case text.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// rules are tried in order. Statuses say little: a 429 may be an empty account,
// and an overflow may be a 400, a 500 or an event after a 200.
var rules = sync.OnceValue(func() []rule {
	const noQuota, limited = "the account has no quota left", "the rate limit was reached"
	return []rule{
		{overflow, "the request is too large", []int{413}, anyOf(
			`context_length_exceeded`, `request.too.large`, // OpenAI, Anthropic
			`maximum context length`, `maximum model length`, // OpenAI, vLLM, OpenRouter
			`exceed_context_size`, `context (size|length|window) (has been |is |was )?exceeded`, // llama.cpp
			`exceed(s|ed)? (the |this |your |its )?(model's |available |max |maximum )*context`,                          // llama.cpp, Ollama
			`context (length of only|overflows)`, `(greater|larger|longer) than the (model's )?context`, `n_keep.*n_ctx`, // LM Studio
			`(prompt|input) (is )?too long`, `input token count.*exceeds`, `maximum prompt length`, `exceeded model token limit`,
		)},
		{outOfQuota, noQuota, []int{402}, anyOf(
			`insufficient[_ ](quota|balance|credits)`, `credit.balance`, `(spend|usage|hard)_limit_(exceeded|reached)`,
			`billing_error`, `reached your specified (\w+ )?api usage limit`, // Anthropic
		)},
		// Gemini words its per-minute limits as quotas, but names a wait.
		{rateLimited, limited, nil, waitHint()},
		{outOfQuota, noQuota, nil, anyOf(`exceeded your current quota`)},
		{rateLimited, limited, []int{429}, anyOf(`rate.?limit`, `slow_down`, `too many requests`)},
		{unauthorized, "the server refused the credentials", []int{401}, anyOf(
			`(invalid|incorrect)[_ ]api[_ ]key`, `api key not valid`, `authentication_error`,
		)},
		{unknownModel, "the server does not offer this model", nil, anyOf(
			`model_not_found`, `(unknown|invalid|no such|not a valid) model\b`, `no models loaded`, `model not exist`, `no endpoints found for`,
			`not_found_error.* model: `, // Anthropic
			`\bmodel:? (\S+ )?(is |was |has been )?(not found|does not exist|deprecated|decommissioned|retired|shut down)`,
		)},
		{refused, "the provider refused the request", nil, anyOf(`content_(filter|policy)`, `invalid_prompt`, `was flagged`)},
		{unauthorized, "the server denied access", []int{403}, anyOf(`permission_error`)},
		{noRoute, "the server has no such route", []int{404, 405, 501}, anyOf(
			`unexpected endpoint`, `(unknown|invalid|unsupported|no such) (request )?(url|route|endpoint|path)\b`,
		)},
	}
})

// classify reads an error body. The status is 0 for an error inside a stream.
func classify(status int, body []byte) *fault {
	var c complaint
	var tree any
	if json.Unmarshal(body, &tree) == nil {
		c.collect(tree)
	}
	f := &fault{status: status, detail: strings.Join(c.messages, ": ")}
	if f.detail == "" {
		f.detail = string(body)
	}
	f.evidence = strings.ToLower(strings.Join(c.labels, " ") + " " + f.detail)
	if strings.Contains(f.evidence, "unknown field") {
		// What follows is a list of the fields that are fine.
		f.evidence, _, _ = strings.Cut(f.evidence, "expected")
	}
	f.wait = waitIn(f.evidence)
	f.kind, f.summary = judge(cmp.Or(status, c.status), f.evidence)
	if status != 0 {
		f.summary += fmt.Sprintf(" (HTTP %d)", status)
	}
	return f
}

func judge(status int, evidence string) (kind, string) {
	for _, r := range rules() {
		if slices.Contains(r.statuses, status) || (r.wording != nil && r.wording.MatchString(evidence)) {
			return r.kind, r.summary
		}
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		(status == 0 && !strings.Contains(evidence, "invalid_request")) {
		return transient, "the server failed"
	}
	return rejected, "the server rejected the request"
}

// complaint is what an error body says. No two servers shape it alike, so it
// is gathered from the members that hold an explanation. The others are left
// out, because they may echo the request and so name fields that are not at fault.
type complaint struct {
	messages, labels []string
	status           int
}

func (c *complaint) collect(node any) {
	switch node := node.(type) {
	case string:
		if node != "" && !slices.Contains(c.messages, node) && len(c.messages) < maxMessages {
			c.messages = append(c.messages, node)
		}
	case []any:
		for _, child := range node {
			c.collect(child)
		}
	case map[string]any:
		for _, key := range []string{"error", "message", "detail", "loc", "msg", "metadata", "raw", "details"} {
			c.collect(node[key])
		}
		for _, key := range []string{"code", "type", "param", "status", "error_code"} {
			if node[key] == nil {
				continue
			}
			label := fmt.Sprint(node[key])
			c.labels = append(c.labels, label)
			if status, err := strconv.Atoi(label); err == nil && status >= 400 && status < 600 {
				c.status = status
			}
		}
	}
}
