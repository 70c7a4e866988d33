package store

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"
)

const progressEvery = 3 * time.Second

type progressKey struct{}

// NoteProgress says what a derivation is doing, which a long upgrade shows.
func NoteProgress(ctx context.Context, step string) {
	if current, ok := ctx.Value(progressKey{}).(*atomic.Value); ok {
		current.Store(step)
	}
}

// upgrade brings what an earlier version stored into today's form. It can be repeated from any point.
func (p *Project) upgrade(ctx context.Context) error {
	var step atomic.Value
	ctx, stop := context.WithCancel(context.WithValue(ctx, progressKey{}, &step))
	defer stop()
	go p.logProgress(ctx, &step)
	for _, d := range p.Store.Derivations {
		if !d.Upgrades {
			continue
		}
		NoteProgress(ctx, "deriving "+d.Name)
		if err := d.RunLocked(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) logProgress(ctx context.Context, step *atomic.Value) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(progressEvery):
			slog.Info("upgrading, which is safe to interrupt", "project", p.Name, "step", step.Load())
		}
	}
}
