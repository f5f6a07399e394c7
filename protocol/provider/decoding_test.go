package provider

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

const (
	chatStop  = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}`
	completed = `data: {"type":"response.completed","response":{"output":[]}}`
)

// sample is a stream, in a form that some server uses, whose reply is "ok" or
// whose error holds err.
type sample struct {
	name string
	api  API
	body string
	err  string
}

func samples() []sample {
	events := func(lines ...string) string { return strings.Join(lines, "\n\n") }
	stopped := func(reason string) string {
		return events(`data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"ok"}}`, `data: {"type":"new","delta":1}`,
			`data: {"type":"message_delta","delta":{"stop_reason":"`+reason+`"}}`)
	}
	return []sample{
		{name: "end_turn", api: Messages, body: stopped("end_turn")},
		{name: "stop_sequence", api: Messages, body: stopped("stop_sequence")},
		{name: "tool_use", api: Messages, body: stopped("tool_use"), err: "did not finish"},
		{name: "pause_turn", api: Messages, body: stopped("pause_turn"), err: "did not finish"},
		{name: "schema not met", api: Messages, body: stopped("schema_enforcement_failed"), err: "did not finish"},
		{name: "refusal", api: Messages, body: stopped("refusal"), err: "refused"},
		{name: "window full", api: Messages, body: stopped("model_context_window_exceeded"), err: "context_window"},
		{name: "no stop reason", api: Messages, body: events(stopped(""), `data: {"type":"message_stop"}`), err: "ended before"},
		{name: "no final newline", api: Chat, body: events(`data: {"choices":[{"delta":{"content":"ok"}}]}`, chatStop)},
		{name: "BOM, CRLF, no blank lines", api: Chat, body: "\uFEFF" + `data:{"error":null,"choices":[{"delta":{"content":"ok"}}]}` + "\r\n" + chatStop},
		{name: "data on several lines", api: Chat, body: events("data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"ok\"}}]}", chatStop)},
		{name: "content in parts", api: Chat, body: events(
			`data: {"choices":[{"delta":{"content":null,"reasoning":"hm"}}]}`,
			`data: {"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"ok"}]}}]}`, chatStop)},
		{name: "filtered", api: Chat, body: `data: {"choices":[{"delta":{"content":"o"},"finish_reason":"content_filter"}]}`, err: "refused"},
		{name: "aborted", api: Chat, body: `data: {"choices":[{"delta":{"content":"o"},"finish_reason":"abort"}]}`, err: "did not finish"},
		{name: "an error field", api: Chat, body: `error: {"code":400,"message":"bad"}`, err: "rejected"},
		{name: "text of the wrong type", api: Chat, body: events(`data: {"choices":[{"delta":{"content":1}}]}`, chatStop), err: "unreadable"},
		{name: "bare deltas and an empty final list", api: Responses, body: events(
			`data: {"type":"response.output_text.delta","delta":"o"}`, `data: {"type":"response.new","delta":{}}`,
			`data: {"type":"response.output_text.delta","delta":"k"}`, completed)},
		{name: "the phase comes late", api: Responses, body: events(
			`data: {"type":"response.output_text.delta","item_id":"a","delta":"hm"}`,
			`data: {"type":"response.output_item.done","item":{"id":"a","type":"message","phase":"commentary"}}`,
			`data: {"type":"response.output_item.done","item":{"id":"b","type":"message","content":[{"type":"output_text","text":"ok"}]}}`, completed)},
		{name: "failed", api: Responses, body: `data: {"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}`, err: "quota"},
		{name: "failed without a reason", api: Responses, body: `data: {"type":"response.failed"}`, err: "did not finish"},
		{name: "incomplete", api: Responses, body: `data: {"type":"response.incomplete","response":{"incomplete_details":{"reason":"new"}}}`, err: "did not finish"},
		{name: "filtered", api: Responses, body: `data: {"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`, err: "refused"},
	}
}

func decode(t *testing.T, api API, body io.Reader) (string, error) {
	t.Helper()
	_, dog := watch(context.Background(), time.Hour, time.Hour)
	defer dog.release()
	var shown screen
	d := &draft{constrained: true, progress: shown.show, dog: dog}
	err := d.fill(call{quirks: Config{API: api}.quirks()}.wire(), newEventReader(body, func([]byte) {}).next)
	if shown.text.String() != d.text.String() {
		t.Errorf("showed %q but kept %q", shown.text.String(), d.text.String())
	}
	if err == nil && !d.finished {
		t.Error("an unfinished stream became a reply")
	}
	return d.text.String(), err
}

func TestStreamsOfOtherServers(t *testing.T) {
	for _, s := range samples() {
		t.Run(string(s.api)+"/"+s.name, func(t *testing.T) {
			text, err := decode(t, s.api, strings.NewReader(s.body))
			wantText(t, "error", errorText(err), s.err)
			if err == nil && text != "ok" {
				t.Errorf("got %q", text)
			}
		})
	}
}

func TestStreamCutAtAnyByteIsNoReply(t *testing.T) {
	for _, s := range samples() {
		for end := range len(s.body) {
			if text, err := decode(t, s.api, strings.NewReader(s.body[:end])); err == nil {
				t.Errorf("%q became the reply %q", s.body[:end], text)
			}
		}
	}
}

func FuzzStreamDecoding(f *testing.F) {
	for _, s := range samples() {
		f.Add(s.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, api := range wires {
			text, err := decode(t, api, strings.NewReader(body))
			slowText, slowErr := decode(t, api, iotest.OneByteReader(strings.NewReader(body)))
			if text != slowText || errorText(err) != errorText(slowErr) {
				t.Errorf("%s: got %q, %v at once but %q, %v byte by byte", api, text, err, slowText, slowErr)
			}
		}
	})
}
