package provider

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	defaultFirstBackoff = 500 * time.Millisecond
	// maxDoublings holds the backoff at 32 seconds.
	maxDoublings = 6
	// maxWait outlasts a per-minute limit. Anything longer is the user's call.
	maxWait = 2 * time.Minute
	// A server that is not there is reported within seconds, yet one that is
	// restarting gets a chance.
	maxUnreachableRetries = 2
)

func (c *Client) retryLimit(f *fault) int {
	switch f.kind {
	case transient, rateLimited, blankOutput, misplacedJSON:
		return c.config.MaxRetries
	case unreachable:
		return min(c.config.MaxRetries, maxUnreachableRetries)
	}
	return 0
}

// retryWait returns the wait before another try, or the error that ends them.
func (c *Client) retryWait(f *fault, retries int) (time.Duration, error) {
	if f.wait > maxWait && (f.kind == transient || f.kind == rateLimited || f.kind == outOfQuota) {
		reset := time.Now().Add(f.wait).Format("2006-01-02 15:04 MST")
		return 0, fmt.Errorf("%w. The limit resets at %s, in %v: try again then, or use another model or key", f, reset, f.wait.Round(time.Second))
	}
	if retries >= c.retryLimit(f) {
		return 0, f.final(c.config)
	}
	if f.wait > 0 {
		return f.wait, nil
	}
	// Jitter keeps parallel callers from coming back in step.
	backoff := c.firstBackoff << min(retries, maxDoublings)
	return backoff - rand.N(backoff/4+1), nil
}

func (c *Client) retryNotice(f *fault, wait time.Duration, retry int) string {
	return fmt.Sprintf("Retrying in %v (%d of %d): %v.", wait.Round(100*time.Millisecond), retry, c.retryLimit(f), f)
}

// retryAfter reads the wait that a response's headers ask for.
func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if wait, ok := scaled(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	value := header.Get("Retry-After")
	if until, err := http.ParseTime(value); err == nil {
		// The server's own clock, if given, is the one that the date refers to.
		if sent, err := http.ParseTime(header.Get("Date")); err == nil {
			now = sent
		}
		return max(0, until.Sub(now)), true
	}
	return scaled(value, time.Second)
}

func scaled(number string, unit time.Duration) (time.Duration, bool) {
	const longest = 10 * 365 * 24 * time.Hour // Far from overflowing.
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !(n >= 0) { // The negation also catches NaN.
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(longest))), true
}

var waitHint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:try again|retry) (?:in|after) ((?:\d[\d.]* ?(?:ms|h|m|s))+)`)
})

// waitIn reads the wait from a message, as an error in a stream has no headers.
func waitIn(message string) time.Duration {
	match := waitHint().FindStringSubmatch(strings.ReplaceAll(message, "millisecond", "ms"))
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.ReplaceAll(match[1], " ", "")) // Zero means no hint.
	return wait
}
