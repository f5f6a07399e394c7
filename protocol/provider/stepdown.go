package provider

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// quirks is the set of things that a server cannot do. It only grows, so the
// step-downs of one reply come to an end and concurrent replies can merge theirs.
type quirks uint32

const (
	noChat quirks = 1 << iota
	noSchema
	noObject
	noStreamOptions
	noMaxCompletionTokens
	noOutputLimit
	noEffort
	noTier
	noCacheHints
	noReplay
	onlyMessages
	staleReplay // The state in this conversation so far was rejected.
	crowded     // This conversation leaves little room for the reply.

	// passing quirks are those of one request, and are not remembered.
	passing = staleReplay | crowded
)

// minOutputLimit is the least that leaves room for a useful reply.
const minOutputLimit = 1024

func (q quirks) has(other quirks) bool { return q&other == other }

// step is a plainer way to ask, for a server that failed in a certain way.
type step struct {
	// applies reports whether the call used the feature and may do without it.
	applies func(call) bool
	cures   func(*fault) bool
	learn   quirks
	notice  string
}

// stepDown makes the call plainer if that answers its fault, and says how.
func (c *call) stepDown(f *fault) (notice string, ok bool) {
	if limit := c.lowerLimit(f); limit >= minOutputLimit {
		c.ceiling = limit
		if f.kind == overflow {
			c.quirks |= crowded
		}
		return fmt.Sprintf("The server refused the output limit as too large; asking for at most %d tokens.", limit), true
	}
	for _, s := range steps() {
		if !c.quirks.has(s.learn) && s.applies(*c) && s.cures(f) {
			c.quirks |= s.learn
			return s.notice, true
		}
	}
	return "", false
}

var limitTooLarge = sync.OnceValue(func() *regexp.Regexp {
	return anyOf(`max.?(completion.|output.)?tokens.*(>|too (large|high|big)|exceed|at most|less than or equal|range|maximum)`)
})

// lowerLimit returns a limit to try on Messages, which cannot go without one:
// the one that the server names, or else a quarter. Zero means none.
func (c call) lowerLimit(f *fault) int {
	if c.api() != Messages || (f.kind != rejected && f.kind != overflow) || !limitTooLarge().MatchString(f.evidence) {
		return 0
	}
	named := 0
	for _, digits := range strings.FieldsFunc(f.evidence, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, err := strconv.Atoi(digits); err == nil && n < c.outputLimit() {
			named = max(named, n)
		}
	}
	// The numbers in an overflow are sizes of the input and the window.
	if f.kind == rejected && named >= minOutputLimit {
		return named
	}
	return c.outputLimit() / 4
}

var steps = sync.OnceValue(func() []step {
	const unsupported = `unknown|unrecogni[sz]ed|unsupported|unexpected|extra|not (support|permit|allow|implement|accept)|n't support`
	badField, badValue := anyOf(unsupported, `invalid (param|field|argument)`), anyOf(`supported (values|levels)`, `unsupported.value`, `one of`, `too (large|small)`)
	// A wrong value is the user's to fix, so it is reported and not dropped.
	lacks := func(field string) func(*fault) bool {
		named := mentions(anyOf(field))
		return func(f *fault) bool {
			return named(f) && badField.MatchString(f.evidence) && !badValue.MatchString(f.evidence)
		}
	}
	refusesFormat := mentions(anyOf(
		`response.?format`, `text\.format`, `json.(schema|object|mode)`, `structured.output`, `grammar`, `guided.(json|decoding)`,
		`output.format`, `output_config(\.format|[^.]|$)`, `union types`, // Anthropic
		`handle the requested parameters`, // OpenRouter
		`(invalid|parse|compile|convert|`+unsupported+`)\w* (the )?schema`, `schemas? (is |are )?(invalid|too|`+unsupported+`)`,
	))
	wantsResponses := mentions(anyOf(`/responses`, `responses (api|endpoint)`, `unsupported_api_for_model`, `not a chat model`))

	inMode := func(modes ...JSONMode) func(call) bool {
		return func(c call) bool { return c.config.JSONMode == "" && slices.Contains(modes, c.mode()) }
	}
	onChat := func(c call) bool { return c.api() == Chat }
	onResponses := func(c call) bool { return c.api() == Responses }
	schemaOnMessages := func(c call) bool { return c.api() == Messages && inMode(Schema)(c) }
	limited := func(c call) bool { return c.api() != Messages && c.outputLimit() > 0 }
	// Replayed state is never needed, so it goes if the server objects to it in any words.
	namesState := mentions(anyOf(`thinking.? block`, `redacted_thinking`, `signature`, `encrypted.content`, `reasoning.? item`, `\bitem .*(rs|msg)_`,
		`\bphase\b`, `\binput[.[]\d`, `\bmessages\.\d+\.content\.\d+(\.type|\.thinking|: .*thinking)`))
	is := func(k kind) func(*fault) bool { return func(f *fault) bool { return f.kind == k } }

	return []step{
		{func(c call) bool { return c.history.replays && c.history.wasReset }, namesState, noReplay,
			"The server again refused the model's earlier reasoning; it is no longer sent."},
		{func(c call) bool { return c.history.replays }, namesState, staleReplay,
			"The server refused the model's earlier reasoning; asking without it."},
		{onResponses, mentions(anyOf(`encrypted.content`, `\binclude\b.*(`+unsupported+`)`, `(`+unsupported+`).*\binclude\b`)), noReplay,
			"The server offers no encrypted reasoning; asking without it."},
		{func(c call) bool { return !onChat(c) }, mentions(anyOf(`cache_control|prompt_cache_key`)), noCacheHints,
			"The server refused the hints for its prompt cache; asking without them."},
		{func(c call) bool { return c.tier() != "" }, lacks(`service_tier`), noTier,
			"The server has no service tiers; asking without one."},
		{schemaOnMessages, refusesFormat, noSchema,
			"The server refused the JSON schema; only the prompt asks for JSON now."},
		{schemaOnMessages, is(misplacedJSON), noSchema,
			"Under the schema the reply landed in the reasoning field; only the prompt asks for JSON now."},
		{inMode(Schema), refusesFormat, noSchema,
			"The server refused the JSON schema; asking in JSON mode instead."},
		{inMode(Object), refusesFormat, noObject,
			"The server refused JSON mode; only the prompt asks for JSON now."},
		{inMode(Schema), is(misplacedJSON), noSchema,
			"Under the schema the reply landed in the reasoning field; asking in JSON mode instead."},
		{inMode(Object), is(misplacedJSON), noObject,
			"In JSON mode the reply landed in the reasoning field; only the prompt asks for JSON now."},
		// JSON mode allows endless whitespace just as a schema does, so it is skipped.
		{inMode(Schema, Object), is(blankOutput), noSchema | noObject,
			"The model got stuck in whitespace under enforced JSON; only the prompt asks for JSON now."},
		{onChat, mentions(anyOf(`stream.?options|include_usage`)), noStreamOptions,
			"The server refused stream_options; token counts may be missing."},
		{func(c call) bool { return onChat(c) && limited(c) }, lacks(`max_completion_tokens`), noMaxCompletionTokens,
			"The server refused max_completion_tokens; sending max_tokens instead."},
		{limited, lacks(`max_?(output_)?tokens`), noOutputLimit,
			"The output token limit cannot be sent to this model; the server's own limit applies."},
		{func(c call) bool { return c.effort() != "" }, lacks(`reasoning[_.]effort|effort parameter|output_config|["' ]reasoning["']|thinking`), noEffort,
			"The model takes no reasoning effort; asking without it."},
		{func(c call) bool { return c.config.API == "" }, func(f *fault) bool { return f.kind == noRoute || wantsResponses(f) }, noChat,
			"Chat Completions is not available here; trying the Responses API."},
	}
})

// mentions matches a server's objection to the request itself. A server fault
// counts too, because some report an unusable schema with status 500.
func mentions(wording *regexp.Regexp) func(*fault) bool {
	return func(f *fault) bool {
		return slices.Contains([]kind{rejected, noRoute, transient}, f.kind) && wording.MatchString(f.evidence)
	}
}
