package provider

import (
	"context"
	"fmt"
	"time"
)

// usageGrace is how long a finished reply waits for its token counts.
const usageGrace = 2 * time.Second

// watchdog cancels a request when the model is silent for too long. It is fed
// by decoded output and not by bytes, because keep-alives would defeat it.
type watchdog struct {
	timer     *time.Timer
	idleLimit time.Duration
	cancel    context.CancelCauseFunc
}

func watch(ctx context.Context, firstLimit, idleLimit time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watchdog{idleLimit: idleLimit, cancel: cancel}
	w.arm(firstLimit, "the model did not begin its reply within %v (SAYSO_FIRST_TOKEN_TIMEOUT_MS sets this limit)")
	return ctx, w
}

func (w *watchdog) arm(limit time.Duration, symptom string) {
	w.timer = time.AfterFunc(limit, func() {
		w.cancel(&fault{kind: transient, summary: fmt.Sprintf(symptom, limit)})
	})
}

func (w *watchdog) pause() { w.timer.Stop() }

// resume starts a new wait, now that the model has said something.
func (w *watchdog) resume(finished bool) {
	w.pause()
	limit := w.idleLimit
	if finished {
		limit = min(limit, usageGrace)
	}
	w.arm(limit, "the reply stalled for %v (OPENAI_TIMEOUT_MS sets this limit)")
}

func (w *watchdog) release() {
	w.pause()
	w.cancel(nil)
}
