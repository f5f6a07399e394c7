package mockmodel

import (
	"context"
	"io"
	"net/http"
	"time"
)

// The usage that every finished reply reports.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 20
)

// Exchange is one request and the means to answer it, in the format of the
// wire that was asked. A turn that returns without Finish ends the stream early.
type Exchange struct {
	Request

	ctx     context.Context
	w       http.ResponseWriter
	dialect dialect
}

// dialect writes the events of one wire.
type dialect interface {
	item(phase string)
	text(delta string)
	reasoning(delta string)
	redacted()
	refusal(delta string)
	failure(code, message string)
	finish(cutOff bool)
	whole(text string)
}

// Delta sends a piece of the reply.
func (x *Exchange) Delta(text string) { x.dialect.text(text) }

// Reason sends a piece of the model's reasoning.
func (x *Exchange) Reason(text string) { x.dialect.reasoning(text) }

// Redact sends reasoning that only the server can read. Chat has none.
func (x *Exchange) Redact() { x.dialect.redacted() }

// Refuse sends the model's refusal to answer.
func (x *Exchange) Refuse(text string) { x.dialect.refusal(text) }

// Item begins a new message item with a phase, which may be empty. Only
// Responses has items.
func (x *Exchange) Item(phase string) { x.dialect.item(phase) }

// StreamError reports an error inside the stream, after status 200.
func (x *Exchange) StreamError(code, message string) { x.dialect.failure(code, message) }

// Finish ends the reply normally.
func (x *Exchange) Finish() { x.dialect.finish(false) }

// CutOff ends the reply at the output limit.
func (x *Exchange) CutOff() { x.dialect.finish(true) }

// Whole answers with one JSON document, as a server that cannot stream does.
func (x *Exchange) Whole(text string) { x.dialect.whole(text) }

// SetHeader sets a response header. It must come before any output.
func (x *Exchange) SetHeader(name, value string) { x.w.Header().Set(name, value) }

// Respond answers with a status and a body instead of a stream.
func (x *Exchange) Respond(status int, body string) {
	x.SetHeader("Content-Type", "application/json")
	x.w.WriteHeader(status)
	_, _ = io.WriteString(x.w, body)
}

// Raw sends bytes of the stream as they are.
func (x *Exchange) Raw(text string) {
	x.SetHeader("Content-Type", "text/event-stream")
	// A client that has left is no fault of the script.
	_, _ = io.WriteString(x.w, text)
	_ = http.NewResponseController(x.w).Flush()
}

// Drop breaks the connection. It does not return.
func (x *Exchange) Drop() { panic(http.ErrAbortHandler) }

// Hang returns when the client has left or the server is closed.
func (x *Exchange) Hang() { <-x.ctx.Done() }

// Pause waits for d and reports whether the client is still there.
func (x *Exchange) Pause(d time.Duration) bool {
	select {
	case <-x.ctx.Done():
	case <-time.After(d):
	}
	return x.ctx.Err() == nil
}
