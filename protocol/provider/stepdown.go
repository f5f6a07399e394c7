package provider

import (
	"regexp"
	"slices"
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
)

func (q quirks) has(other quirks) bool { return q&other == other }

// step is a plainer way to ask, for a server that failed in a certain way.
type step struct {
	// applies reports whether the call used the feature and may do without it.
	applies func(call) bool
	cures   func(*fault) bool
	learn   quirks
	notice  string
}

// stepDown finds the step, if any, that answers a fault of this call.
func (c call) stepDown(f *fault) (step, bool) {
	for _, s := range steps() {
		if !c.quirks.has(s.learn) && s.applies(c) && s.cures(f) {
			return s, true
		}
	}
	return step{}, false
}

var steps = sync.OnceValue(func() []step {
	const unsupported = `unknown|unrecogni[sz]ed|unsupported|unexpected|extra|not (support|permit|allow|implement|accept)|n't support`
	badField, badValue := anyOf(unsupported, `invalid (param|field|argument)`), anyOf(`supported values`, `unsupported.value`, `one of`, `too (large|small)`)
	// A wrong value is the user's to fix, so it is reported and not dropped.
	lacks := func(field string) func(*fault) bool {
		named := mentions(anyOf(field))
		return func(f *fault) bool {
			return named(f) && badField.MatchString(f.evidence) && !badValue.MatchString(f.evidence)
		}
	}
	refusesFormat := mentions(anyOf(
		`response.?format`, `text\.format`, `json.(schema|object|mode)`, `structured.output`, `grammar`, `guided.(json|decoding)`,
		`(invalid|parse|compile|convert|`+unsupported+`)\w* (the )?schema`, `schemas? (is |are )?(invalid|too|`+unsupported+`)`,
	))
	wantsResponses := mentions(anyOf(`/responses`, `responses (api|endpoint)`, `unsupported_api_for_model`, `not a chat model`))

	inMode := func(modes ...JSONMode) func(call) bool {
		return func(c call) bool { return c.config.JSONMode == "" && slices.Contains(modes, c.mode()) }
	}
	onChat := func(c call) bool { return !c.quirks.has(noChat) }
	limited := func(c call) bool { return c.outputLimit() > 0 }
	is := func(k kind) func(*fault) bool { return func(f *fault) bool { return f.kind == k } }

	return []step{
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
		{func(c call) bool { return c.effort() != "" }, lacks(`reasoning_effort|reasoning\.effort|["' ]reasoning["']|thinking`), noEffort,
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
