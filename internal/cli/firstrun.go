package cli

import (
	"context"
	"fmt"

	"sayso/internal/config"
	"sayso/render"
)

const waysToAModel = `There are three ways to go on:

  With an OpenAI key, here or in a .env file:
    export OPENAI_API_KEY=sk-...

  With a local server such as Ollama or llama.cpp, which needs no key,
  or another provider's OpenAI-compatible API and its key:
    export OPENAI_BASE_URL=http://localhost:11434/v1
    export OPENAI_MODEL=the-model-id

  With no model, to see how sayso works:
    sayso demo`

// firstRun explains how to get a model. In a session it also offers to take a key.
func (f *frontEnd) firstRun(ctx context.Context) (key string, err error) {
	if f.screen != f.stdout || !f.console.CanAsk() {
		return "", usage(fmt.Errorf("%w. %s", config.ErrNoModel, waysToAModel))
	}
	f.console.Print("No model is configured. " + waysToAModel + "\n")
	choice, err := f.console.Choose(ctx, "What now?", []string{"Paste a key for this session", "Leave"})
	if err != nil {
		return "", err
	} else if choice == 1 {
		return "", render.ErrQuit
	}
	return f.console.ReadSecret(ctx, "API key (not shown, not saved):")
}
