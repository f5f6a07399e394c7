package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Describe returns the wire and the JSON mode that the next request will use.
func (c *Client) Describe() (API, JSONMode) {
	next := call{config: &c.config, quirks: quirks(c.known.Load())}
	next.Schema = json.RawMessage("{}")
	if next.quirks.has(noChat) {
		return Responses, next.mode()
	}
	return Chat, next.mode()
}

// Models returns the ids of the models that the server offers.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.config.BaseURL+"/models", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.config.APIKey)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var list struct{ Data []struct{ ID string } }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxEventBytes)).Decode(&list); err != nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("no list of models (HTTP %d)", response.StatusCode)
	}
	var ids []string
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	return ids, nil
}
