package provider

import (
	"net/http"
	"testing"
	"time"
)

func TestErrorsAreClassifiedByTheirWording(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   kind
	}{
		{400, `{"error":{"code":"context_length_exceeded"}}`, overflow},
		{0, `{"type":"error","message":"Your input exceeds the context window of this model."}`, overflow},
		{400, `{"error":{"message":"request (9000 tokens) exceeds the available context size (4096 tokens)"}}`, overflow},
		{500, `{"error":{"message":"Context size has been exceeded."}}`, overflow},
		{400, `{"object":"error","message":"'max_tokens' is too large. This model's maximum context length is 4096 tokens"}`, overflow},
		{400, `{"error":"The prompt (length 9000) is longer than the maximum model length of 4096"}`, overflow},
		{400, `{"error":"Trying to keep the first 9000 tokens when context the overflows. The model is loaded with context length of only 4096"}`, overflow},
		{0, `{"error":"The number of tokens to keep from the initial prompt is greater than the context length"}`, overflow},
		{400, `{"error":"the input length exceeds the context length"}`, overflow},
		{400, `{"error":"prompt too long; exceeded max context length by 9 tokens"}`, overflow},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, overflow},
		{429, `{"error":{"type":"insufficient_quota","code":null}}`, outOfQuota},
		{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, outOfQuota},
		{0, `{"error":{"code":402,"message":"Pay"}}`, outOfQuota},
		{429, `[{"error":{"message":"You exceeded your current quota. Please retry in 20.5s."}}]`, rateLimited},
		{429, `{"error":{"message":"Rate limit reached. Add a payment method under billing."}}`, rateLimited},
		{400, `{"error":{"message":"API key not valid."}}`, unauthorized},
		{404, "{\"error\":{\"message\":\"The model `x` does not exist.\"}}", unknownModel},
		{404, `{"error":{"message":"model \"x\" not found, try pulling it first"}}`, unknownModel},
		{400, `{"error":{"message":"x is not a valid model ID"}}`, unknownModel},
		{404, `{"type":"error","error":{"type":"not_found_error","message":"model: claude-x"}}`, unknownModel},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, outOfQuota},
		{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, outOfQuota},
		{404, `{"detail":"Not Found"}`, noRoute},
		{503, `{"error":{"message":"Loading model"}}`, transient},
		{529, `{"type":"error","error":{"type":"overloaded_error"}}`, transient},
		{408, ``, transient},
		{0, `{"error":{"message":"Oops"}}`, transient},
		{0, `{"error":{"message":"Oops","type":"invalid_request_error"}}`, rejected},
		{0, `{"error":{"message":"Oops","code":400}}`, rejected},
	} {
		if got := classify(c.status, []byte(c.body)); got.kind != c.want {
			t.Errorf("%d %s: got kind %d (%v), want %d", c.status, c.body, got.kind, got, c.want)
		}
	}
}

func TestRetryAfterInEveryForm(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	in := func(d time.Duration) []string { return []string{now.Add(d).Format(http.TimeFormat)} }
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"2"}}, 2 * time.Second},
		{http.Header{"Retry-After": {"0.5"}}, 500 * time.Millisecond},
		{http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1500"}}, 1500 * time.Millisecond},
		{http.Header{"Retry-After": in(time.Minute)}, time.Minute},
		{http.Header{"Retry-After": in(time.Hour + time.Second), "Date": in(time.Hour)}, time.Second},
		{http.Header{"Retry-After": in(-time.Minute)}, 0},
		{http.Header{"Retry-After": {"1e300"}}, 10 * 365 * 24 * time.Hour},
		{http.Header{"Retry-After": {"-1"}}, 0},
		{http.Header{"Retry-After": {"NaN"}}, 0},
		{http.Header{"Retry-After": {"soon"}}, 0},
	} {
		if got, _ := retryAfter(c.header, now); got != c.want {
			t.Errorf("%v: got %v, want %v", c.header, got, c.want)
		}
	}
}
