package provider

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sayso/internal/mockmodel"
	"sayso/protocol"
)

func thinkThenSay(x *exchange) {
	x.Reason("hm <&> \u2028")
	x.Redact()
	x.Item("final_answer")
	sayGood(x)
}

// talk is a conversation kept as the loop keeps it, with replies re-encoded.
type talk struct {
	*testing.T
	protocol.Request
	server *mockmodel.Server
}

func newTalk(t *testing.T, script ...mockmodel.Turn) *talk {
	return &talk{t, request(), mockmodel.New(t, script...)}
}

// step asks with a new client, as after a resume, and returns the requests it took.
func (c *talk) step(config Config) []mockmodel.Request {
	c.Helper()
	before := len(c.server.Requests())
	reply, err := connect(c, c.server.URL, config).Reply(c.Context(), c.Request, nil)
	if err != nil {
		c.Fatal(err)
	}
	c.Messages = append(c.Messages,
		protocol.Message{Role: protocol.Assistant, Content: "re-encoded", Replay: reply.Replay},
		protocol.Message{Role: protocol.User, Content: "next"})
	return c.server.Requests()[before:]
}

func (c *talk) wantReplayed(config Config, counts ...int) {
	c.Helper()
	var got []int
	for _, r := range c.step(config) {
		got = append(got, r.Replayed)
	}
	if !slices.Equal(got, counts) {
		c.Fatalf("the requests replayed %v blocks, want %v", got, counts)
	}
}

func eachStatefulWire(t *testing.T, test func(*testing.T, Config)) {
	for _, api := range []API{Responses, Messages} {
		t.Run(string(api), func(t *testing.T) { test(t, Config{API: api}) })
	}
}

func TestReasoningGoesBackOnlyToItsModel(t *testing.T) {
	eachStatefulWire(t, func(t *testing.T, config Config) {
		c := newTalk(t, thinkThenSay)
		c.wantReplayed(config, 0)
		sent := c.step(config)[0]
		if sent.Replayed != 2 || sent.Messages[3].Content != good {
			t.Errorf("sent %s", sent.Body)
		}
		if config.API == Responses {
			wantText(t, "body", string(sent.Body), `"phase":"final_answer"`)
		}
		c.wantReplayed(Config{API: config.API, Model: "another"}, 0)
		c.wantReplayed(Config{API: Chat}, 0)
		c.wantReplayed(config, 4)
		c.server = mockmodel.New(t, thinkThenSay)
		c.wantReplayed(config, 0)
	})
}

func TestAChangedPastUnbindsThinkingButNotEncryptedReasoning(t *testing.T) {
	for name, change := range map[string]func(*talk){
		"compaction":    func(c *talk) { c.Messages[0].Content = "summary" },
		"system prompt": func(c *talk) { c.System = "Be briefer." },
	} {
		t.Run(name, func(t *testing.T) {
			eachStatefulWire(t, func(t *testing.T, config Config) {
				kept := map[API]int{Responses: 2}[config.API]
				c := newTalk(t, thinkThenSay)
				c.step(config)
				change(c)
				c.wantReplayed(config, kept)
				c.wantReplayed(config, kept+2)
			})
		})
	}
}

func TestRejectedStateIsDroppedOnceAndNewStateIsKept(t *testing.T) {
	eachStatefulWire(t, func(t *testing.T, config Config) {
		config.MaxRetries = -1
		c := newTalk(t, thinkThenSay)
		c.step(config)
		c.Messages[3].Replay = strings.NewReplacer(`"signature":"`, `"signature":"x`, `"encrypted_content":"`, `"encrypted_content":"x`).Replace(c.Messages[3].Replay)
		c.wantReplayed(config, 2, 0)
		c.wantReplayed(config, 2)
	})
}

func TestCutOffOrUnreadableStateIsNotSent(t *testing.T) {
	eachStatefulWire(t, func(t *testing.T, config Config) {
		c := newTalk(t, func(x *exchange) { x.Reason("hm"); x.Delta("{"); x.CutOff() })
		c.Messages[1].Replay = `{"parts":[`
		c.wantReplayed(config, 0)
		c.wantReplayed(config, 0)
	})
}

func TestNoEditOfAConversationGetsItRejected(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := newTalk(t, thinkThenSay)
	replayed := 0
	for i := range 120 {
		switch at := random.IntN(len(c.Messages)); random.IntN(10) {
		case 0:
			c.Messages[at].Content, c.Messages[at].Replay = strings.Repeat(" ", i%2), ""
		case 1:
			c.Messages = slices.Delete(c.Messages, at, at+1)
		case 2:
			c.Messages = c.Messages[at:]
		case 3:
			c.Messages = c.Messages[:at+1]
		case 4:
			c.System = fmt.Sprint("prompt ", i%2)
		}
		for _, sent := range c.step(Config{API: []API{Messages, Messages, Messages, Responses, Chat}[random.IntN(5)]}) {
			if replayed += sent.Replayed; sent.Rejection != "" {
				t.Fatalf("step %d: %s in %s", i, sent.Rejection, sent.Body)
			}
		}
	}
	if replayed == 0 {
		t.Error("nothing was ever replayed")
	}
}

func TestHistoryOnlyGrows(t *testing.T) {
	eachWire(t, func(t *testing.T, api API) {
		c := newTalk(t, thinkThenSay)
		var earlier mockmodel.Request
		for i := range 4 {
			sent := c.step(Config{API: api})[0]
			if i > 0 && (sent.System != earlier.System || !slices.Equal(sent.Messages[:len(earlier.Messages)], earlier.Messages)) {
				t.Fatalf("%s does not extend %s", sent.Body, earlier.Body)
			}
			earlier = sent
		}
	})
}
