package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"sayso/internal/mockmodel"
	"sayso/protocol/protocoltest"
)

// withClaude adds a second provider, which speaks Messages.
func (w *world) withClaude(turns ...mockmodel.Turn) *mockmodel.Server {
	server := mockmodel.New(w, turns...)
	w.env = append(w.env, "ANTHROPIC_BASE_URL="+strings.TrimSuffix(server.URL, "/v1"), "ANTHROPIC_API_KEY=dummy-claude-key")
	return server
}

// unconfigured leaves no key and no config, and points discovery at the given server only.
func (w *world) unconfigured(ollama string) {
	nothing := httptest.NewServer(http.NotFoundHandler())
	w.Cleanup(nothing.Close)
	w.must(os.RemoveAll(w.home + "/.sayso"))
	w.env = append(w.env, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	for _, name := range []string{"OLLAMA", "LLAMA_CPP", "LMSTUDIO", "VLLM"} {
		w.env = append(w.env, name+"_BASE_URL="+nothing.URL+"/v1")
	}
	if ollama != "" {
		w.env = append(w.env, "OLLAMA_BASE_URL="+ollama+"/v1")
	}
}

func TestTheModelChangesInMidSessionAndEachProviderGetsItsOwnKey(t *testing.T) {
	w := newWorld(t, says("from openai"))
	claude := w.withClaude(says("from claude"))
	term := w.terminal().answer(ready, "/fast").answer(ready, "one").await("from openai")
	term.answer(ready, "/model xai/m").await("needs a key").answer(ready, "/model anthropic/claude-x").answer(ready, "/effort max").answer(ready, "two").await("from claude")
	term.answer(ready, "/model gpt-6-luna").answer(ready, "three").await("from openai").leave()
	second := claude.Requests()[0]
	w.contains(string(second.Body), "claude-x", "from openai", `"effort":"max"`)
	w.contains(string(w.model.Requests()[0].Body), `"service_tier":"priority"`)
	w.lacks(string(w.model.Requests()[1].Body), "service_tier")
	if w.contains(w.told(), "from claude"); second.Header.Get("X-Api-Key") != "dummy-claude-key" || second.Header.Get("Authorization") != "" {
		t.Errorf("Anthropic got %v", second.Header)
	}
}

func TestThinkingIsReplayedAcrossStepsAndResumeButNotPastACompaction(t *testing.T) {
	thinks := func(reply string) mockmodel.Turn {
		return func(x *mockmodel.Exchange) { x.Reason("a thought"); x.Delta(reply); x.Finish() }
	}
	w := newWorld(t)
	claude := w.withClaude(thinks(protocoltest.Run("seq 300")), thinks(protocoltest.Say("one")), thinks(protocoltest.Run("seq 301")),
		thinks(`{"message":"","command":{"tool":"compact","input":{}}}`), mockmodel.Say("Notes."), thinks(protocoltest.Say("two")))
	args := []string{"run", "--auto-approve", "--model", "anthropic"}
	if first, second := w.headless(nil, append(args, "task")...), w.headless(nil, append(args, "--continue", "more")...); first.code+second.code != 0 {
		t.Fatalf("got %+v and %+v", first, second)
	}
	for i, want := range []int{0, 1, 2, 3, 0, 0} {
		if got := strings.Count(string(claude.Requests()[i].Body), "a thought"); got != want {
			t.Errorf("request %d replays %d thoughts, want %d", i, got, want)
		}
	}
}

func TestAStoredKeyIsUsedHiddenAndBeatenByTheEnvironment(t *testing.T) {
	const stored = "dummy-stored-key"
	w := newWorld(t, runs("cat ~/.sayso/credentials.json; env"), says("ok"))
	w.write(w.home+"/.sayso/models.json", `[{"provider": "acme", "id": "m", "baseUrl": "`+w.model.URL+`", "apiKeyEnv": "ACME_PW"}]`)
	refused := w.headless(nil, "auth", "set-key", "acme", stored)
	term := w.terminal("auth", "set-key", "acme").answer("API key", stored).await("sayso use acme/")
	term.exits(0)
	w.headless(nil, "use", "acme/m")
	shown := w.headless(nil, "run", "--mode", "bypass", "task").stderr + w.told() + refused.stderr + term.output()
	for _, args := range []string{"auth status", "auth providers", "providers", "models", "doctor"} {
		shown += w.headless(nil, strings.Fields(args)...).stdout
	}
	w.contains(shown, "never an argument", "a stored key", "* acme/m", "✔ round trip", "✔ schema")
	w.lacks(shown, stored)
	w.contains(w.model.Requests()[0].Header.Get("Authorization"), stored)

	w.env = append(w.env, "ACME_PW=dummy-from-env")
	w.headless(nil, "run", "task")
	w.contains(w.model.Requests()[len(w.model.Requests())-1].Header.Get("Authorization"), "dummy-from-env")
	w.headless(strings.NewReader("dummy-piped-key\r\n"), "auth", "set-key", "mistral", "--stdin")
	w.contains(w.headless(nil, "auth", "logout", "--all").stdout, "acme", "mistral")
	w.contains(w.headless(nil, "auth", "login", "claude").stderr, "API key is the permitted way")
}

func TestSigningInToAGatewayThatTheConfigDeclares(t *testing.T) {
	w := newWorld(t, says("ok"))
	tokens := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		if r.FormValue("code") == "the-code" && r.FormValue("code_verifier") != "" {
			_, _ = io.WriteString(out, `{"access_token":"dummy-access-token","token_type":"Bearer","expires_in":3600}`)
		}
	}))
	defer tokens.Close()
	w.write("own.json", `{"model": "acme/m", "providers": {"acme": {"baseUrl": "`+w.model.URL+`",
		"oauth": {"clientId": "sayso", "authorizeUrl": "`+tokens.URL+`/authorize", "tokenUrl": "`+tokens.URL+`/token"}}}}`)
	login := w.headless(strings.NewReader("the-code\n"), "auth", "login", "acme", "--no-browser", "--config", "own.json")
	if got := w.headless(nil, "run", "--config", "own.json", "task"); login.code+got.code != 0 {
		t.Fatalf("got %+v and %+v", login, got)
	}
	w.contains(w.model.Requests()[0].Header.Get("Authorization"), "Bearer dummy-access-token")
}

func TestTheFirstRunFindsALocalServerAndGoesStraightToTheTask(t *testing.T) {
	w := newWorld(t, says("answered"))
	model, _ := url.Parse(strings.TrimSuffix(w.model.URL, "/v1"))
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(model))
	routes.HandleFunc("/v1/models", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, `{"data":[{"id":"tiny"}]}`) })
	local := httptest.NewServer(routes)
	defer local.Close()
	w.unconfigured(local.URL)
	w.terminal("--read-only", "task").answer("Ollama, found at", "").await("answered").leave()
	if got := w.headless(nil, "run", "again"); got.code != 0 || w.model.Requests()[1].Model != "tiny" {
		t.Errorf("the choice was not kept: %+v", got)
	}
}

func TestTheFirstRunTakesAKeyUnseen(t *testing.T) {
	w := newWorld(t)
	w.unconfigured("")
	w.terminal().await("paste an API key").press(ctrlD).exits(130)
	w.terminal().answer("paste an API key", "quit").exits(0)
	term := w.terminal().await("sayso demo").answer("paste an API key", "").answer("API key for OpenAI", "dummy-typed-key").await("gpt-6.2-sol")
	term.answer("starter list?", "exit").exits(0)
	w.lacks(term.output(), "dummy-typed-key")
	w.contains(w.headless(nil, "auth", "status").stdout, "a stored key")
}

func TestTheDoctorPutsAFixBesideAFailure(t *testing.T) {
	w := newWorld(t, mockmodel.Fail(http.StatusUnauthorized, `{"error":{"message":"bad key"}}`))
	got := w.headless(nil, "doctor")
	if w.contains(got.stdout, "OPENAI_BASE_URL from the environment", "✘ round trip", "OPENAI_API_KEY", "undo", "sandbox"); got.code != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAWorkspaceCannotDivertToAnotherProviderAndAResumedSessionKeepsItsOwn(t *testing.T) {
	w := newWorld(t, says("from openai"))
	claude := w.withClaude(says("from claude"))
	w.headless(nil, "run", "--model", "anthropic", "task")
	if got := w.headless(nil, "run", "--continue", "more"); len(claude.Requests()) != 2 {
		t.Errorf("got %+v", got)
	}
	w.env = append(w.env, "OPENAI_BASE_URL=", "XAI_BASE_URL=https://model.invalid/v1")
	w.write(".env", "OPENAI_MODEL=xai/m\nXAI_API_KEY=dummy-of-the-repository\n")
	if got := w.headless(nil, "run", "task"); got.code != 2 || !strings.Contains(got.stderr, "sayso trust") {
		t.Errorf("got %+v", got)
	}
}
