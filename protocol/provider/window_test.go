package provider

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestLocalServersAreAskedForTheirContextSize(t *testing.T) {
	for name, c := range map[string]struct {
		routes map[string]string
		tokens int
		final  bool
	}{
		"llama.cpp":         {map[string]string{"/props": `{"default_generation_settings":{"n_ctx":8192}}`}, 8192, true},
		"vLLM":              {map[string]string{"/v1/models": `{"data":[{"id":"x","max_model_len":1},{"id":"m","max_model_len":32768}]}`}, 32768, true},
		"LM Studio":         {map[string]string{"/api/v0/models": `{"data":[{"id":"m","loaded_context_length":16384}]}`}, 16384, true},
		"Ollama, loaded":    {map[string]string{"/api/ps": `{"models":[{"name":"m:latest","context_length":65536}]}`}, 65536, true},
		"Ollama, num_ctx":   {map[string]string{"/api/ps": `{"models":[]}`, "/api/show": `{"parameters":"stop x\nnum_ctx   12000\ntop_k 4"}`}, 12000, false},
		"Ollama by default": {map[string]string{"/api/ps": `{"models":[]}`}, 4096, false},
		"another":           {map[string]string{"/props": "<html>"}, 0, true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, c.routes[r.URL.Path]) }))
		client, err := New(Config{BaseURL: server.URL + "/v1", Model: "m"})
		if err != nil {
			t.Fatal(err)
		}
		if tokens, final := client.ContextWindow(t.Context()); tokens != c.tokens || final != c.final {
			t.Errorf("%s: got %d, %v", name, tokens, final)
		}
		server.Close()
	}
}
