package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Removal selects data to delete.
type Removal struct {
	// Condition is SQL over events. It is kept in the journal, so it must stand alone: numbers and no
	// bound values.
	Condition string
	// Users, if given, promises that the condition matches nobody else, which makes the repair cheaper.
	Users []uint64
	// Batches lose what was attached to them.
	Batches []uint64
}

// Remove deletes events and corrects the views. If it is interrupted, the next writer finishes it.
func (w *Writer) Remove(ctx context.Context, removal Removal) error {
	intent := entry{Number: w.nextNumber(), Condition: removal.Condition, Batches: removal.Batches}
	if len(removal.Users) > 0 {
		intent.Users = NumberList(removal.Users)
	}
	err := w.DB.Scan(ctx, "SELECT arraySort(groupUniqArray(day)) FROM events WHERE "+removal.Condition, nil, &intent.Days)
	if err != nil {
		return err
	}
	if err := w.record(ctx, intent); err != nil {
		return err
	}
	return w.erase(ctx, intent)
}

// Undo removes whole batches, with everything attached to them.
func (w *Writer) Undo(ctx context.Context, batches []uint64) error {
	if len(batches) == 0 {
		return nil
	}
	return w.Remove(ctx, Removal{Condition: "batch IN " + NumberList(batches), Batches: batches})
}

// erase carries out an open entry's deletions and closes it. It can be repeated from any point.
func (w *Writer) erase(ctx context.Context, e entry) error {
	statements, err := w.attachmentDeletions(ctx, e.Batches)
	if err != nil {
		return err
	}
	// Attachments go last, because the entry's condition may read them.
	for _, statement := range append(repairStatements(e), statements...) {
		if err := w.DB.Exec(ctx, statement); err != nil {
			return fmt.Errorf("repairing: %w", err)
		}
	}
	return w.close(ctx, e)
}

func (w *Writer) attachmentDeletions(ctx context.Context, batches []uint64) (statements []string, err error) {
	if len(batches) == 0 {
		return nil, nil
	}
	var tables []string
	err = w.DB.Scan(ctx, `
		SELECT groupArray(name) FROM system.tables
		WHERE database = currentDatabase() AND name != 'events' AND engine LIKE '%MergeTree' AND total_rows > 0
			AND name IN (SELECT table FROM system.columns WHERE database = currentDatabase() AND name = 'batch')`, nil, &tables)
	for _, table := range tables {
		statements = append(statements, "DELETE FROM "+table+" WHERE batch IN "+NumberList(batches))
	}
	return statements, err
}

// repairStatements deletes an entry's events, and builds the views of its days again from what is left.
func repairStatements(e entry) []string {
	if len(e.Days) == 0 {
		return nil
	}
	var words []Day
	for _, day := range e.days() {
		words = append(words, day/64)
	}
	users := ""
	if e.Users != "" {
		users = " AND user IN " + e.Users
	}
	scope := "day IN " + NumberList(e.days()) + users
	return []string{
		"DELETE FROM events WHERE " + scope + " AND (" + e.Condition + ")",
		"DELETE FROM user_days WHERE " + scope,
		"DELETE FROM first_events WHERE " + scope,
		"DELETE FROM day_masks WHERE word IN " + NumberList(slices.Compact(words)) + users,
		// Passing the other days through their views again restores the masks, and finds the next
		// first event of whoever lost theirs.
		"INSERT INTO user_days SELECT * FROM user_days WHERE day >= " + (words[0] * 64).SQL() + users,
		"INSERT INTO activity SELECT day, hour, time, seq, user, not_new, " + strings.Join(Dimensions, ", ") +
			" FROM events WHERE " + scope,
	}
}
