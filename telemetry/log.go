package telemetry

import (
	"context"
	"io"
	"log/slog"
	"strings"

	"footfall/config"
)

// NewLogger writes the configured form of log, and counts its lines.
func NewLogger(out io.Writer, settings config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.Level}
	if settings.Format.JSON {
		return slog.New(counted{slog.NewJSONHandler(out, options)})
	}
	return slog.New(counted{slog.NewTextHandler(out, options)})
}

type counted struct{ slog.Handler }

func (h counted) Handle(ctx context.Context, record slog.Record) error {
	logLines.WithLabelValues(strings.ToLower(record.Level.String())).Inc()
	return h.Handler.Handle(ctx, record)
}

func (h counted) WithAttrs(attrs []slog.Attr) slog.Handler {
	return counted{h.Handler.WithAttrs(attrs)}
}

func (h counted) WithGroup(name string) slog.Handler { return counted{h.Handler.WithGroup(name)} }
