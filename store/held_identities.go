package store

import (
	"context"
	"fmt"
	"math"
)

// HoldIdentities keeps out of use exactly the links and traits that meet a condition, and brings back
// all others. The condition gets SQL for a row's time in Unix milliseconds. It can be repeated from any point,
// because a link or a value that is there twice changes nothing.
func (w *Writer) HoldIdentities(ctx context.Context, condition func(time string) string) error {
	// What is derived from them looks at counts and batches, which may come out the same.
	applyAllLinks := fmt.Sprintf("INSERT INTO links_applied (number, total, newest) SELECT %d, %d, 0",
		w.NextNumber(), uint64(math.MaxUint64))
	const copyAllTraits, nothingDerived = "TRUNCATE TABLE user_traits", "SELECT 1"
	links, traits := condition("toUnixTimestamp64Milli(time)"), condition("abs(rank)")
	for _, move := range []struct{ from, to, condition, invalidate string }{
		{"links", "held_links", links, applyAllLinks},
		{"held_links", "links", "NOT (" + links + ")", applyAllLinks},
		{"traits", "held_traits", traits, copyAllTraits},
		{"held_traits", "traits", "NOT (" + traits + ")", copyAllTraits},
		{"lookup_values", "held_lookup_values", traits, nothingDerived},
		{"held_lookup_values", "lookup_values", "NOT (" + traits + ")", nothingDerived},
	} {
		found, err := w.DB.HasRows(ctx, move.from, move.condition)
		if err == nil && found {
			err = w.DB.ExecAll(ctx, move.invalidate,
				fmt.Sprintf("INSERT INTO %s SELECT * FROM %s WHERE %s", move.to, move.from, move.condition),
				fmt.Sprintf("DELETE FROM %s WHERE %s", move.from, move.condition))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
