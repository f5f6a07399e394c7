package host

import (
	"log/slog"
	"os"
	"path/filepath"

	"sayso/internal/secrets"
	"sayso/loop"
)

// debugLog records requests, raw replies and events, masked. A nil log records nothing.
type debugLog struct {
	file   *os.File
	logger *slog.Logger
}

func openDebugLog(path string, masker *secrets.Masker) (*debugLog, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	mask := func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(masker.MaskString(attr.Value.String()))
		}
		return attr
	}
	return &debugLog{file, slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: mask}))}, nil
}

func (d *debugLog) event(event loop.Event) {
	if d != nil {
		d.logger.Debug("event", "json", string(loop.MarshalEvent(event)))
	}
}

func (d *debugLog) close() {
	if d != nil {
		_ = d.file.Close()
	}
}
