// Package provider asks a model over HTTP and returns its text. It hides the
// differences between wires and servers, and retries what is worth retrying.
// It must not know what a reply means, where settings come from, or how
// progress is shown.
//
// A wire only builds a request and decodes events into a draft. Limits, the
// classification of faults, step-downs and retries are shared by all wires.
package provider

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"sayso/protocol"
)

// Client asks one model at one endpoint. It is safe for concurrent use.
type Client struct {
	config       Config
	transport    *transport
	firstBackoff time.Duration
	// known holds the quirks under which a request has succeeded.
	known atomic.Uint32
}

// New checks config and returns a Client. It does not use the network.
func New(config Config) (*Client, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	c := &Client{config: config, transport: newTransport(config), firstBackoff: defaultFirstBackoff}
	c.known.Store(uint32(config.quirks()))
	return c, nil
}

// Reply returns the model's next reply. It calls progress, which may be nil,
// on the caller's goroutine. When ctx ends, the error is ctx.Err(). When the
// request is too large, the error wraps [protocol.ErrContextOverflow].
//
// Not every server applies req.Schema, so req.System must describe the format
// too, and the caller must validate the reply.
func (c *Client) Reply(ctx context.Context, req protocol.Request, progress func(protocol.Progress)) (protocol.Reply, error) {
	if progress == nil {
		progress = func(protocol.Progress) {}
	}
	next := call{Request: req, config: &c.config, quirks: quirks(c.known.Load())}
	var spent protocol.Usage
	for retries := 0; ; {
		d, f := c.attempt(ctx, next, progress)
		spent = spent.Add(d.usage)
		if ctx.Err() != nil {
			return protocol.Reply{}, ctx.Err()
		}
		if f == nil {
			// Only success proves that a step-down was the cure.
			c.known.Or(uint32(next.quirks))
			return protocol.Reply{Text: d.text.String(), CutOff: d.cutOff, Usage: spent}, nil
		}
		c.transport.log(ctx, "model request failed", slog.String("fault", f.Error()))

		if step, ok := next.stepDown(f); ok {
			next.quirks |= step.learn
			d.discard()
			progress(protocol.Progress{Notice: step.notice})
			continue
		}
		wait, err := c.retryWait(f, retries)
		if err != nil {
			return protocol.Reply{}, err
		}
		retries++
		d.discard()
		progress(protocol.Progress{Notice: c.retryNotice(f, wait, retries)})
		select {
		case <-ctx.Done():
			return protocol.Reply{}, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// attempt makes one request. The draft is a reply only if there is no fault.
func (c *Client) attempt(ctx context.Context, next call, progress func(protocol.Progress)) (*draft, *fault) {
	ctx, dog := watch(ctx, c.config.FirstTokenTimeout, c.config.IdleTimeout)
	defer dog.release()
	d := &draft{constrained: next.mode() != Prompt, progress: progress, dog: dog}

	err := c.converse(ctx, next, d)
	if err == nil {
		return d, nil
	}
	if _, classified := errors.AsType[*fault](err); !classified && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return d, asFault(err, c.config.BaseURL).masked(c.transport.mask)
}

func (c *Client) converse(ctx context.Context, next call, d *draft) error {
	w := next.wire()
	events, err := w.open(ctx, c.transport, next)
	if err != nil {
		return unsent(err)
	}
	defer events.Close()
	return d.fill(w, events.RecvRaw)
}
