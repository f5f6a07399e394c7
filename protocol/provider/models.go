package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"
)

const listTimeout = 30 * time.Second

// Models returns the ids of the models that the server offers, sorted.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	var ids []string
	f := c.transport.authorized(ctx, func(s sender) *fault {
		var err error
		if ids, err = s.listModels(ctx); err != nil {
			return asFault(err, c.config.BaseURL).masked(s.mask)
		}
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f != nil:
		return nil, f.final(c.config)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func (s sender) listModels(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	address := s.config.BaseURL + "/models"
	if s.config.API == Messages {
		address += "?limit=1000" // The default page holds 20.
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.send(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var list struct {
		Object       string
		Data, Models []struct{ ID, Slug string }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxEventBytes)).Decode(&list)
	if err != nil || (list.Data == nil && list.Models == nil && list.Object != "list") {
		return nil, &fault{kind: noRoute, summary: "the answer is not a list of models"}
	}
	var ids []string
	for _, model := range slices.Concat(list.Data, list.Models) {
		if id := cmp.Or(model.ID, model.Slug); id != "" {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
