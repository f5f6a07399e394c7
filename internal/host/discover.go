package host

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"sayso/internal/config"
	"sayso/protocol/provider"
)

const discoveryTimeout = time.Second

// LocalServer is a model server that answers on this machine.
type LocalServer struct {
	Provider config.Provider
	BaseURL  string
	Models   []string
}

// Discover asks the local presets, on their usual ports, for their models. It sends no key.
func Discover(ctx context.Context, own *config.User) []LocalServer {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	var servers []LocalServer
	for _, p := range own.Providers {
		addresses := []string{p.BaseURL, p.OtherBaseURL}
		if override := os.Getenv(p.URLVariable()); override != "" {
			addresses = []string{override}
		}
		for _, address := range addresses {
			if p.IsLocal() && config.IsLoopback(address) {
				servers = append(servers, LocalServer{Provider: p, BaseURL: address})
			}
		}
	}
	var asking sync.WaitGroup
	for i := range servers {
		asking.Go(func() {
			if client, err := provider.New(provider.Config{BaseURL: servers[i].BaseURL, API: provider.Chat, MaxRetries: -1}); err == nil {
				servers[i].Models, _ = client.Models(ctx)
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(servers, func(server LocalServer) bool { return len(server.Models) == 0 })
}

// ServedModels asks a provider for the ids of its models.
func (w *Workspace) ServedModels(ctx context.Context, p config.Provider, typedKey string) ([]string, error) {
	settings, err := w.Settings(ctx, config.Flags{Model: p.ID + "/any", TypedKey: typedKey})
	if err != nil {
		return nil, err
	}
	client, err := provider.New(settings.Provider)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return client.Models(ctx)
}
