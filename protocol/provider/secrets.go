package provider

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// A shorter key is a placeholder, and masking it would garble every word.
const minSecretLength = 4

// secrets masks every credential that a client has sent.
type secrets struct {
	mu        sync.Mutex
	spellings []string // Longest first, as one may begin with another.
}

func (s *secrets) add(secret string) {
	if len(secret) < minSecretLength {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range []string{secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
		if !slices.Contains(s.spellings, spelling) {
			s.spellings = append(s.spellings, spelling)
		}
	}
	slices.SortFunc(s.spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// addHeaders takes the values of the headers whose names suggest a credential.
func (s *secrets) addHeaders(header http.Header) {
	for name, values := range header {
		suggests := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if slices.ContainsFunc([]string{"key", "token", "auth", "secret", "cookie"}, suggests) {
			for _, value := range values {
				s.add(strings.TrimPrefix(value, "Bearer "))
			}
		}
	}
}

func (s *secrets) mask(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range s.spellings {
		text = strings.ReplaceAll(text, spelling, "[key]")
	}
	return text
}
