package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/store/clickhouse"
)

// Move gives a visitor's events to another owner.
type Move struct {
	Visitor uint64 `ch:"visitor"`
	From    uint64 `ch:"source"`
	To      uint64 `ch:"target"`
	// ToID is empty when the events go back to the visitor.
	ToID string `ch:"target_id"`
}

// MoveEvents gives visitors' events to their new owners.
func (w *Writer) MoveEvents(ctx context.Context, moves []Move) error {
	for some := range slices.Chunk(moves, w.movedAtOnce()) {
		if err := w.move(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// movedAtOnce bounds the memory of the queries, and on a cluster their length, since they list what moves.
func (w *Writer) movedAtOnce() int {
	if w.DB.Sharded() {
		return 20_000
	}
	return 1_000_000
}

// move takes three steps. Recovery from the first two deletes the new owners and the copies of the
// events. From the third on it deletes the originals, so that exactly one of the two always remains.
func (w *Writer) move(ctx context.Context, moves []Move) error {
	batch := w.NextNumber()
	plan := entry{Number: batch, Batches: []uint64{batch}}
	copies, originals := w.movingEvents(batch, "user"), w.movingEvents(batch, "previous")
	rows := make([][]any, len(moves))
	for i, m := range moves {
		rows[i] = []any{m.Visitor, m.To, m.ToID, m.From, batch}
	}
	if err := w.record(ctx, plan); err != nil {
		return err
	}
	if err := w.DB.Insert(ctx, "owners (visitor, user, user_id, previous, batch)", rows...); err != nil {
		return err
	}
	// A visitor whose events have expired has none left to show that the owner is not new.
	err := w.DB.Exec(ctx, fmt.Sprintf(`
		INSERT INTO known_users (user, batch) SELECT moved.user, known.batch FROM known_users AS known
		JOIN (SELECT visitor, user FROM owners WHERE batch = %d AND user != visitor) AS moved
			ON moved.visitor = known.user`, batch))
	if err != nil {
		return err
	}
	if originals.Days, err = w.daysWith(ctx, originals); err != nil {
		return err
	}
	if len(originals.Days) == 0 {
		return w.close(ctx, plan)
	}
	copies.Days, copies.Batches = originals.Days, plan.Batches
	if err := w.proceed(ctx, plan, copies); err != nil {
		return err
	}
	if err := w.copyToOwners(ctx, originals, batch); err != nil {
		return err
	}
	if err := w.proceed(ctx, copies, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}

// daysWith finds the days of an entry's events. Its users' masks narrow the search, but know no passive event.
func (w *Writer) daysWith(ctx context.Context, e entry) (days []time.Time, err error) {
	sql := "SELECT arraySort(groupUniqArray(day)) FROM events WHERE user IN " + e.Users + " AND " + e.Condition
	hasPassive, err := w.HasPassive(ctx)
	if err != nil {
		return nil, err
	}
	if !hasPassive {
		sql += ` AND day IN (
			SELECT toDate(word * 64 + arrayJoin(bitPositionsToArray(groupBitOr(bits)))) FROM day_masks
			WHERE user IN ` + e.Users + " GROUP BY word)"
	}
	err = w.DB.Scan(ctx, sql, nil, &days)
	return days, err
}

// movingEvents selects the events of a batch's visitors that lie with the owner in a column of owners.
func (w *Writer) movingEvents(batch uint64, owner string) entry {
	return entry{
		Number: w.NextNumber(),
		Users:  fmt.Sprintf("(SELECT %s FROM owners WHERE batch = %d)", owner, batch),
		Condition: fmt.Sprintf("(user, xxh3(anonymous_id)) IN (SELECT %s, visitor FROM owners WHERE batch = %d)",
			owner, batch),
	}
}

// copyToOwners keeps each event's own batch, so that undoing a load still finds it.
func (w *Writer) copyToOwners(ctx context.Context, originals entry, batch uint64) error {
	return w.DB.Exec(clickhouse.WithSettings(ctx, clickhouse.LowMemoryInserts), fmt.Sprintf(`
		INSERT INTO events
		SELECT old.* REPLACE (target AS user, if(target_id = '', anonymous_id, target_id) AS user_id)
		FROM (SELECT * FROM events WHERE day IN %s AND user IN %s AND %s) AS old
		JOIN (SELECT visitor, user AS target, user_id AS target_id FROM owners WHERE batch = %d) AS moved
			ON moved.visitor = xxh3(old.anonymous_id)`, clickhouse.NumberList(originals.days()), originals.Users,
		originals.Condition, batch))
}
