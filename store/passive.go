package store

import (
	"context"
	"slices"
)

// HasPassiveSQL is the condition that a project may have passive events.
const HasPassiveSQL = "assumeNotNull((SELECT count() FROM passive_seen)) > 0"

// HasPassive is false for a project that has never had a passive event.
func (p *Project) HasPassive(ctx context.Context) (bool, error) {
	return p.DB.HasRows(ctx, "passive_seen", "1")
}

// notePassive comes before the events are stored. It is never undone, since it costs only time.
func (w *Writer) notePassive(ctx context.Context, blocks []*Block) error {
	if !slices.ContainsFunc(blocks, func(b *Block) bool { return slices.Contains(b.passive, true) }) {
		return nil
	}
	if noted, err := w.HasPassive(ctx); noted || err != nil {
		return err
	}
	return w.DB.Insert(ctx, "passive_seen (seen)", []any{true})
}
