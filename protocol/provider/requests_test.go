package provider

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"sayso/internal/mockmodel"
	"sayso/protocol"
)

func TestRequestCarriesTheConversationAndSettings(t *testing.T) {
	fields := map[API][]string{
		Chat:      {`"reasoning_effort":"low"`, `"max_completion_tokens":99`, `"include_usage":true`, `"strict":true`},
		Responses: {`"reasoning":{"effort":"low"}`, `"max_output_tokens":99`, `"store":false`, `"strict":true`, "reasoning.encrypted_content"},
		Messages:  {`"effort":"low"`, `"max_tokens":99`, `"Be brief.","cache_control"`, `"three","cache_control"`},
	}
	eachWire(t, func(t *testing.T, api API) {
		server := mockmodel.New(t, sayGood)
		reply, _, err := ask(t, connect(t, server.URL, Config{API: api, APIKey: "dummy", Effort: "low", MaxOutputTokens: 99}))
		usage := protocol.Usage{InputTokens: mockmodel.InputTokens, CachedTokens: mockmodel.CachedTokens, OutputTokens: mockmodel.OutputTokens}
		if err != nil || reply.Usage != usage {
			t.Fatalf("got %+v, %v; want usage %+v", reply, err, usage)
		}
		sent := server.Requests()[0]
		if want := request(); sent.Model != DefaultModel || sent.System != want.System || !slices.Equal(sent.Messages, want.Messages) {
			t.Errorf("sent %s", sent.Body)
		}
		for _, field := range append(fields[api], `"schema":`+schema, `"stream":true`) {
			wantText(t, "body", string(sent.Body), field)
		}
		want := [2]string{"Bearer dummy", ""}
		if api == Messages {
			want = [2]string{"", "dummy"}
		}
		if got := [2]string{sent.Header.Get("Authorization"), sent.Header.Get("X-Api-Key")}; got != want {
			t.Errorf("got the key headers %q, want %q", got, want)
		}
	})
}

func TestPlainRequestHasNoFormatNoKeyAndNoEmptyMessage(t *testing.T) {
	eachWire(t, func(t *testing.T, api API) {
		server := mockmodel.New(t, mockmodel.Say("hi"))
		plain := protocol.Request{Messages: []protocol.Message{{Role: protocol.User}}}
		if _, err := connect(t, server.URL, Config{API: api}).Reply(t.Context(), plain, nil); err != nil {
			t.Fatal(err)
		}
		sent := server.Requests()[0]
		if sent.Format != "" || sent.Header["Authorization"] != nil || sent.Messages[0].Content == "" {
			t.Errorf("sent %v %s", sent.Header, sent.Body)
		}
	})
}

func TestJSONModeMentionsJSON(t *testing.T) {
	for _, api := range []API{Chat, Responses} {
		server := mockmodel.New(t, sayGood)
		mustAsk(t, connect(t, server.URL, Config{API: api, JSONMode: Object}))
		wantText(t, "system prompt", server.Requests()[0].System, "JSON")
	}
}

func TestWhatAServerRefusesIsLeftOutAndRemembered(t *testing.T) {
	for _, c := range []struct {
		name, refused string // The server refuses a path or body that holds this.
		status        int
		body, instead string
	}{
		{"schema", `"json_schema"`, 500, apiError("", "Failed to parse grammar"), `"json_object"`},
		{"usage", "stream_options", 400, "unknown field `stream_options`, expected one of `model`, `response_format`", `"json_schema"`},
		{"limit", "max_completion_tokens", 422, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"],
			"msg":"Extra inputs are not permitted","input":{"response_format":"json_schema"}}]}}`, `"max_tokens":99`},
		{"effort", "reasoning_effort", 400, apiError("", "Unrecognized request argument supplied: reasoning_effort"), `"json_schema"`},
		{"route", mockmodel.ChatPath, 404, "404 page not found", mockmodel.ResponsesPath},
		{"route with status 200", mockmodel.ChatPath, 200, `{"error":"Unexpected endpoint or method."}`, mockmodel.ResponsesPath},
		{"model", mockmodel.ChatPath, 400, apiError("", "This model is only supported in v1/responses."), mockmodel.ResponsesPath},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := mockmodel.New(t, func(x *exchange) {
				if strings.Contains(x.Path+string(x.Body), c.refused) {
					x.Respond(c.status, c.body)
					return
				}
				sayGood(x)
			})
			client := connect(t, server.URL, Config{Effort: "low", MaxOutputTokens: 99, MaxRetries: -1})
			first, second := mustAsk(t, client), mustAsk(t, client)
			sent := server.Requests()
			if len(sent) != 3 || first.notices == "" || second.notices != "" {
				t.Fatalf("got %d requests and the notices %q, then %q", len(sent), first.notices, second.notices)
			}
			wantText(t, "last request", sent[2].Path+string(sent[2].Body), c.instead)
		})
	}
}

func TestStepDownThatDidNotHelpIsForgotten(t *testing.T) {
	missing := mockmodel.Fail(http.StatusNotFound, "")
	server := mockmodel.New(t, missing, missing, sayGood)
	client := connect(t, server.URL, Config{})
	_, _, err := ask(t, client)
	wantText(t, "error", errorText(err), server.URL)
	mustAsk(t, client)
	wantText(t, "path", server.Requests()[2].Path, mockmodel.ChatPath)
}

func TestWrongValueIsReportedAndNotDropped(t *testing.T) {
	server := mockmodel.New(t, mockmodel.Fail(400, apiError("unsupported_value", "'reasoning_effort' does not support 'loud'")), sayGood)
	_, _, err := ask(t, connect(t, server.URL, Config{Effort: "loud"}))
	wantText(t, "error", errorText(err), "'loud'")
}

func TestChecksOfTheClientLibraryAreNotRetried(t *testing.T) {
	server := mockmodel.New(t, mockmodel.Fail(400, apiError("", "Unknown parameter: max_completion_tokens")), sayGood)
	_, shown, err := ask(t, connect(t, server.URL, Config{Model: "gpt-6.1-sol", Effort: "loud"}))
	wantText(t, "error", errorText(err), "not sent")
	wantText(t, "notices", shown.notices, "")

	shown = mustAsk(t, connect(t, server.URL, Config{Model: "gpt-5-local", MaxOutputTokens: 99}))
	wantText(t, "notices", shown.notices, "limit cannot be sent")
}

func TestConcurrentRepliesShareOneClient(t *testing.T) {
	server := mockmodel.New(t, func(x *exchange) {
		if x.Format == asSchema {
			x.Respond(400, "json_schema is not supported")
			return
		}
		sayGood(x)
	})
	client := connect(t, server.URL, Config{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if reply, _, err := ask(t, client); reply.Text != good {
				t.Errorf("got %q, %v", reply.Text, err)
			}
		})
	}
	group.Wait()
}

func TestCancelEndsAStreamOrAWait(t *testing.T) {
	for name, turn := range map[string]mockmodel.Turn{
		"stream": func(x *exchange) { x.Delta("{"); x.Hang() },
		"wait":   withHeader("Retry-After", "110", mockmodel.Fail(429, "")),
	} {
		t.Run(name, func(t *testing.T) {
			eachWire(t, func(t *testing.T, api API) {
				server := mockmodel.New(t, turn)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				_, err := connect(t, server.URL, Config{API: api}).Reply(ctx, request(), func(protocol.Progress) { cancel() })
				if !errors.Is(err, context.Canceled) || len(server.Requests()) != 1 {
					t.Errorf("got %v after %d requests", err, len(server.Requests()))
				}
			})
		})
	}
}

func TestRefusedConnectionNamesTheURLAndGivesUpEarly(t *testing.T) {
	server := mockmodel.Start()
	server.Close()
	_, shown, err := ask(t, connect(t, server.URL, Config{MaxRetries: 50}))
	wantText(t, "error", errorText(err), "cannot reach "+server.URL)
	wantText(t, "notices", shown.notices, "2 of 2")
}
