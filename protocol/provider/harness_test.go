package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"sayso/internal/mockmodel"
	"sayso/protocol"
)

const (
	good  = `{"message":"héllo <&>","plan":null,"command":null}`
	other = `{"message":"x","plan":null,"command":{"run":"true"}}`
	// The keys are out of alphabetical order, to catch a trip through a map.
	schema = `{"type":"object","properties":{"message":{"type":"string"},"plan":{"type":"null"},"command":{"type":"null"}},` +
		`"required":["message","plan","command"],"additionalProperties":false}`
)

type turns = []mockmodel.Turn

var (
	wires   = []API{Chat, Responses, Messages}
	sayGood = mockmodel.Say(good)
)

func request() protocol.Request {
	return protocol.Request{
		System: "Be brief.",
		Messages: []protocol.Message{
			{Role: protocol.User, Content: "one"},
			{Role: protocol.Assistant, Content: "two"},
			{Role: protocol.User, Content: "three"},
		},
		Schema: json.RawMessage(schema),
	}
}

// connect returns a client whose own backoff is too short to slow a test.
func connect(t testing.TB, url string, config Config) *Client {
	t.Helper()
	config.BaseURL = url
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	client.firstBackoff = time.Millisecond
	return client
}

// screen shows progress as a consumer would.
type screen struct {
	text     strings.Builder
	notices  string
	restarts int
}

func (s *screen) show(p protocol.Progress) {
	if p.Restart {
		s.text.Reset()
		s.restarts++
	}
	s.text.WriteString(p.Text)
	if p.Notice != "" {
		s.notices += p.Notice + "\n"
	}
}

func ask(t *testing.T, client *Client) (protocol.Reply, *screen, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var s screen
	reply, err := client.Reply(ctx, request(), s.show)
	if err == nil && s.text.String() != reply.Text {
		t.Errorf("progress showed %.200q, but the reply is %.200q", s.text.String(), reply.Text)
	}
	if err != nil && reply != (protocol.Reply{}) {
		t.Errorf("got both a reply and the error %v", err)
	}
	return reply, &s, err
}

func mustAsk(t *testing.T, client *Client) *screen {
	t.Helper()
	reply, s, err := ask(t, client)
	if err != nil || reply.Text != good {
		t.Fatalf("got %q, %v; want the good reply", reply.Text, err)
	}
	return s
}

func eachWire(t *testing.T, test func(*testing.T, API)) {
	for _, api := range wires {
		t.Run(string(api), func(t *testing.T) { test(t, api) })
	}
}

func apiError(code, message string) string {
	return fmt.Sprintf(`{"error":{"message":%q,"code":%q}}`, message, code)
}

func raw(text string) mockmodel.Turn { return func(x *mockmodel.Exchange) { x.Raw(text) } }

func withHeader(name, value string, turn mockmodel.Turn) mockmodel.Turn {
	return func(x *mockmodel.Exchange) {
		x.SetHeader(name, value)
		turn(x)
	}
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || (want == "" && got != "") {
		t.Errorf("%s: got %q, want %q in it", what, got, want)
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
