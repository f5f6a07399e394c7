// Package config finds sayso's settings in flags, the environment and .env, and
// checks them. It contacts nothing and asks nobody.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"sayso/internal/userfile"
	"sayso/protocol"
	"sayso/protocol/provider"
)

// Efforts are the reasoning efforts that some model knows.
var Efforts = [...]string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// ErrNoModel means that there is neither a key nor a local server to talk to.
var ErrNoModel = errors.New("no model is configured")

// Flags are the settings given on the command line.
type Flags struct {
	Model, Effort string
	// TypedKey is a key that the user gave at a prompt.
	TypedKey string
}

// Settings are checked and ready for use.
type Settings struct {
	Provider provider.Config
	// ContextWindow is zero if the user has not set it.
	ContextWindow int
	Search        Search
	// Prices is nil if they are not known.
	Prices *Prices
	// EndpointFromDotEnv is set when the workspace, not the user, chose another endpoint than the default.
	EndpointFromDotEnv bool
}

// Search is the endpoint of web_search. It comes from the environment only: a
// workspace must not choose where queries go.
type Search struct{ URL, BraveKey string }

// Prices are in dollars for a million tokens.
type Prices struct{ Input, Cached, Output float64 }

// Cost returns what some usage costs, in dollars.
func (p Prices) Cost(usage protocol.Usage) float64 {
	fresh := usage.InputTokens - usage.CachedTokens
	return (float64(fresh)*p.Input + float64(usage.CachedTokens)*p.Cached + float64(usage.OutputTokens)*p.Output) / 1e6
}

// DotEnv is a workspace's .env file.
type DotEnv struct {
	Path   string
	Values map[string]string
}

// ReadDotEnv reads the .env of a workspace, which need not have one.
func ReadDotEnv(workspace string) (DotEnv, error) {
	file := DotEnv{Path: filepath.Join(workspace, ".env")}
	var err error
	if file.Values, err = userfile.ReadEnv(file.Path); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, err
}

// Load resolves the settings: flags beat the environment, which beats .env.
func Load(flags Flags, dotEnv DotEnv) (Settings, error) {
	r := reader{dotEnv: dotEnv}
	key, baseURL := r.find("OPENAI_API_KEY"), r.find("OPENAI_BASE_URL")
	if flags.TypedKey != "" {
		key = setting{name: "the key", value: flags.TypedKey, source: "the prompt"}
	}
	settings := Settings{
		EndpointFromDotEnv: baseURL.source == fromDotEnv && strings.TrimSuffix(baseURL.value, "/") != provider.DefaultBaseURL,
		Search:             Search{URL: cmp.Or(os.Getenv("SAYSO_SEARCH_URL"), os.Getenv("SEARXNG_URL")), BraveKey: os.Getenv("BRAVE_API_KEY")},
		ContextWindow:      r.number("OPENAI_CONTEXT_WINDOW", 1),
		Prices:             r.prices("SAYSO_PRICES"),
		Provider: provider.Config{
			Model:             cmp.Or(flags.Model, r.find("OPENAI_MODEL").value, provider.DefaultModel),
			BaseURL:           cmp.Or(baseURL.value, provider.DefaultBaseURL),
			APIKey:            key.value,
			KeySource:         key.String(),
			Effort:            r.oneOf(r.overridden("--effort", flags.Effort, "OPENAI_REASONING_EFFORT"), Efforts[:]...),
			API:               provider.API(r.oneOf(r.find("SAYSO_API"), string(provider.Responses), string(provider.Chat))),
			JSONMode:          provider.JSONMode(r.oneOf(r.find("SAYSO_JSON_MODE"), string(provider.Schema), string(provider.Object), string(provider.Prompt))),
			MaxOutputTokens:   r.number("SAYSO_MAX_OUTPUT_TOKENS", 1),
			MaxRetries:        r.number("OPENAI_MAX_RETRIES", 0),
			IdleTimeout:       time.Duration(r.number("OPENAI_TIMEOUT_MS", 1)) * time.Millisecond,
			FirstTokenTimeout: time.Duration(r.number("SAYSO_FIRST_TOKEN_TIMEOUT_MS", 1)) * time.Millisecond,
		},
	}
	if settings.Provider.MaxRetries == 0 && r.find("OPENAI_MAX_RETRIES").value != "" {
		settings.Provider.MaxRetries = -1 // the provider takes zero for its default
	}
	if strings.ContainsFunc(key.value, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		r.fail(key, "holds a space or a character that no key has; paste the key again")
	}
	if _, err := provider.New(provider.Config{BaseURL: baseURL.value}); err != nil {
		r.fail(baseURL, "is not usable: "+err.Error())
	}
	if r.err == nil && key.value == "" && !IsLoopback(settings.Provider.BaseURL) {
		r.err = ErrNoModel
	}
	return settings, r.err
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(parsed.Hostname(), "localhost")
}

// setting is a value and where it came from.
type setting struct{ name, value, source string }

const fromEnvironment, fromDotEnv = "the environment", ".env"

func (s setting) String() string {
	if s.source == "" {
		return s.name
	}
	return s.name + " from " + s.source
}

// reader looks settings up and gathers their faults.
type reader struct {
	dotEnv DotEnv
	err    error
}

func (r *reader) find(name string) setting {
	if value := strings.TrimSpace(os.Getenv(name)); value != "" {
		return setting{name, value, fromEnvironment}
	}
	if value := strings.TrimSpace(r.dotEnv.Values[name]); value != "" {
		return setting{name, value, fromDotEnv}
	}
	return setting{name: name}
}

func (r *reader) overridden(flag, value, name string) setting {
	if value != "" {
		return setting{name: flag, value: value}
	}
	return r.find(name)
}

// fail does not quote the value: a key may have been pasted on the wrong line.
func (r *reader) fail(s setting, fault string) {
	r.err = errors.Join(r.err, fmt.Errorf("%s %s", s, fault))
}

func (r *reader) number(name string, least int) int {
	s := r.find(name)
	n, err := strconv.ParseInt(s.value, 10, 32)
	if s.value != "" && (err != nil || int(n) < least) {
		r.fail(s, fmt.Sprintf("must be a whole number of at least %d, in digits only", least))
	}
	return int(n)
}

func (r *reader) oneOf(s setting, choices ...string) string {
	value := strings.ToLower(s.value)
	if value != "" && !slices.Contains(choices, value) {
		r.fail(s, "must be one of: "+strings.Join(choices, ", "))
	}
	return value
}

func (r *reader) prices(name string) *Prices {
	s, p := r.find(name), new(Prices)
	if s.value == "" {
		return nil
	}
	if _, err := fmt.Sscanln(strings.ReplaceAll(s.value, ",", " "), &p.Input, &p.Cached, &p.Output); err != nil || min(p.Input, p.Cached, p.Output) < 0 {
		r.fail(s, "must be three prices in dollars per million tokens, for input, cached input and output, as in 1.25,0.125,10")
	}
	return p
}
