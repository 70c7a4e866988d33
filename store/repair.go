package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// Removal selects data to delete.
type Removal struct {
	// Condition is SQL over events. It is kept in the journal, so it must stand alone: numbers and no
	// bound values.
	Condition string
	// Users, if given, promises that the condition matches nobody else, which makes the repair cheaper.
	Users []uint64
	// Held selects held events that go too.
	Held string
	// Batches lose what was attached to them.
	Batches []uint64
}

// Remove deletes events and corrects the views. If it is interrupted, the next writer finishes it.
func (w *Writer) Remove(ctx context.Context, removal Removal) error {
	intent := entry{Number: w.NextNumber(), Condition: removal.Condition, Held: removal.Held, Batches: removal.Batches}
	if len(removal.Users) > 0 {
		intent.Users = clickhouse.NumberList(removal.Users)
	}
	err := w.DB.Scan(ctx, "SELECT arraySort(groupUniqArray(day)) FROM events WHERE "+removal.Condition,
		nil, &intent.Days)
	if err != nil {
		return err
	}
	if err := w.record(ctx, intent); err != nil {
		return err
	}
	return w.erase(ctx, intent)
}

// erase carries out an open entry's deletions and closes it. It can be repeated from any point.
func (w *Writer) erase(ctx context.Context, e entry) error {
	err := w.deleteEvents(ctx, e)
	if err == nil && e.Held != "" {
		err = w.DB.Delete(ctx, schema.HeldTable, e.Held)
	}
	if err == nil { // attachments go last, because the entry's condition may read them
		err = w.deleteAttachments(ctx, e.Batches)
	}
	if err != nil {
		return fmt.Errorf("repairing: %w", err)
	}
	return w.close(ctx, e)
}

func (w *Writer) deleteAttachments(ctx context.Context, batches []uint64) error {
	if len(batches) == 0 {
		return nil
	}
	attached := "batch IN " + clickhouse.NumberList(batches)
	for _, table := range schema.TablesThatAre(schema.Batched) {
		found, err := w.DB.HasRows(ctx, table, attached)
		if err == nil && found {
			err = w.DB.Delete(ctx, table, attached)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteEvents deletes an entry's events, and builds the views of its days again from what is left.
func (w *Writer) deleteEvents(ctx context.Context, e entry) error {
	if len(e.Days) == 0 {
		return nil
	}
	var words []calendar.Day
	for _, day := range e.days() {
		words = append(words, day/64)
	}
	users := ""
	if e.Users != "" {
		users = " AND user IN " + e.Users
	}
	scope := "day IN " + clickhouse.NumberList(e.days()) + users
	for _, rows := range []struct{ table, condition string }{
		{"events", scope + " AND (" + e.Condition + ")"},
		{"user_days", scope},
		{"first_events", scope},
		{"day_masks", "word IN " + clickhouse.NumberList(slices.Compact(words)) + users},
	} {
		if err := w.DB.Delete(ctx, rows.table, rows.condition); err != nil {
			return err
		}
	}
	if e.removesUsers() {
		return nil
	}
	return w.DB.ExecAll(ctx,
		// Passing the other days through their views again restores the masks, and finds the next
		// first event of whoever lost theirs.
		"INSERT INTO user_days SELECT * FROM user_days WHERE day >= "+(words[0]*64).SQL()+users,
		"INSERT INTO activity SELECT day, hour, time, seq, user, not_new, "+strings.Join(schema.Dimensions, ", ")+
			" FROM events WHERE NOT passive AND "+scope)
}
