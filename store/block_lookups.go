package store

import (
	"context"
	"strings"

	"footfall/store/schema"
)

type lookupValue struct {
	schema.GroupTrait
	rank int64
	seq  uint64
}

// SetGroupTraits puts what an event says about groups into their lookup tables.
func (b *Block) SetGroupTraits(e *schema.Event) {
	for _, t := range e.GroupTraits {
		rank := e.Time.UnixMilli()
		if t.Once {
			rank = -rank
		}
		// An export may repeat a value with every event, of which only the highest rank can count.
		if i, seen := b.lookupAt[t]; seen {
			if v := &b.lookups[i]; rank >= v.rank {
				v.rank, v.seq = rank, e.Seq
			}
			continue
		}
		for _, text := range []*string{&t.Type, &t.Key, &t.Name, &t.Value} {
			*text = strings.Clone(*text)
			b.textLength += len(*text) + 24
		}
		if b.lookupAt == nil {
			b.lookupAt = map[schema.GroupTrait]int{}
		}
		b.lookupAt[t], b.lookups = len(b.lookups), append(b.lookups, lookupValue{t, rank, e.Seq})
	}
}

func (w *Writer) sendLookups(ctx context.Context, blocks []*Block, batch uint64) error {
	var rows [][]any
	for _, block := range blocks {
		for _, v := range block.lookups {
			rows = append(rows, []any{v.Type, v.Key, v.Name, v.Value, v.rank, v.seq, batch})
		}
	}
	return w.DB.Insert(ctx, "lookup_values (lookup, key, name, value, rank, seq, batch)", rows...)
}
