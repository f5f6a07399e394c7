package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"sayso/internal/auth"
	"sayso/internal/config"
	"sayso/internal/host"
)

const waysToAModel = `Run sayso in a terminal to set one up, or:

  With an OpenAI key, here or in a .env file:
    export OPENAI_API_KEY=sk-...

  With another provider's key (sayso providers lists them):
    export ANTHROPIC_API_KEY=...
    sayso use anthropic

  With a local server such as Ollama or llama.cpp, which needs no key:
    sayso use ollama/MODEL

  With no model, to see how sayso works:
    sayso demo`

// way is one line of the first-run menu.
type way struct {
	label    string
	provider config.Provider
	// prepare gets what the provider needs, and returns its models if it knows them.
	prepare func(ctx context.Context) ([]string, error)
}

// setUpModel has the user pick a provider and a model, and saves the choice.
func (f *frontEnd) setUpModel(ctx context.Context, w *host.Workspace) error {
	f.console.Print("No model is configured. To look around without one, leave with exit and run: sayso demo")
	ways := f.ways(ctx, w)
	var labels []string
	for _, way := range ways {
		labels = append(labels, way.label)
	}
	choice, err := f.console.Choose(ctx, "Where should the model come from?", labels)
	if err != nil {
		return err
	}
	p := ways[choice].provider
	ids, err := ways[choice].prepare(ctx)
	if err != nil {
		return err
	}
	id, err := f.pickModel(ctx, w, p, ids)
	if err != nil {
		return err
	}
	f.flags.Model = p.ID + "/" + id
	if f.options.NoJournal {
		return nil
	} else if err := config.Set(w.Config, "model", f.flags.Model); err != nil {
		f.console.Warn("The choice holds for this session only: " + err.Error())
	}
	return nil
}

// ways lists what is ready for use first.
func (f *frontEnd) ways(ctx context.Context, w *host.Workspace) (ways []way) {
	for _, server := range host.Discover(ctx, w.Config) {
		ways = append(ways, way{fmt.Sprintf("%s, found at %s", server.Provider.Name, server.BaseURL), server.Provider, func(context.Context) ([]string, error) {
			return server.Models, rememberAddress(w.Config, server)
		}})
	}
	var others []way
	for _, p := range w.Config.Providers {
		if state, _ := keyState(w, p); state != "" {
			ways = append(ways, way{p.Name + ", with " + state, p, func(context.Context) ([]string, error) { return nil, nil }})
			continue
		} else if p.IsLocal() {
			continue
		}
		others = append(others, way{p.Name + ": paste an API key", p, func(ctx context.Context) ([]string, error) { return nil, f.takeKey(ctx, w.Config, p) }})
		if _, ok := p.Vendor(); ok {
			label := p.Name + ": sign in"
			if p.SignIn == "chatgpt" {
				label = "Continue with ChatGPT"
			}
			others = append(others, way{label, p, func(ctx context.Context) ([]string, error) {
				return nil, f.signIn(ctx, f.console, w.Config, p, auth.Browser)
			}})
		}
	}
	return append(ways, others...)
}

// rememberAddress saves where a server was found, if its preset would look elsewhere.
func rememberAddress(own *config.User, server host.LocalServer) error {
	p := server.Provider
	if server.BaseURL == p.BaseURL || os.Getenv(p.URLVariable()) != "" {
		return nil
	}
	own.Providers[slices.IndexFunc(own.Providers, func(other config.Provider) bool { return other.ID == p.ID })].BaseURL = server.BaseURL
	declared := map[string]json.RawMessage{p.ID: fmt.Appendf(nil, `{"baseUrl":%q}`, server.BaseURL)}
	maps.Copy(declared, own.File.Providers)
	return config.Set(own, "providers", declared)
}

func (f *frontEnd) takeKey(ctx context.Context, own *config.User, p config.Provider) error {
	key, err := f.console.ReadSecret(ctx, "API key for "+p.Name+":")
	if err != nil {
		return err
	} else if key == "" {
		return usagef("no key was given")
	}
	if f.options.NoJournal {
		f.flags.TypedKey = key
	} else if err := own.Credentials().SetKey(p.ID, key); err != nil {
		f.flags.TypedKey = key
		f.console.Warn("The key is not stored: " + err.Error())
	}
	return nil
}

// pickModel takes a preset's default, or else lets the user choose among those that are served.
func (f *frontEnd) pickModel(ctx context.Context, w *host.Workspace, p config.Provider, ids []string) (id string, err error) {
	if ids == nil && len(p.Models) > 0 {
		return p.Models[0], nil
	} else if ids == nil {
		if ids, err = w.ServedModels(ctx, p, f.flags.TypedKey); err != nil {
			f.console.Warn("Its models could not be listed: " + err.Error())
		}
	}
	switch len(ids) {
	case 0:
		id, err = f.console.Ask(ctx, "What is the model's id?", nil)
		if id == "" {
			err = cmp.Or(err, context.Canceled)
		}
		return id, err
	case 1:
		return ids[0], nil
	}
	choice, err := f.console.Choose(ctx, "Which model?", ids)
	return ids[choice], err
}
