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
	plan := entry{Number: batch, Kind: moveEntry, Batches: []uint64{batch}}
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
	found, err := w.findOriginals(ctx, originals)
	if err != nil {
		return err
	}
	if found.moving == 0 {
		return w.close(ctx, plan)
	}
	originals.Days, copies.Days, copies.Batches = found.days, found.days, plan.Batches
	insertCopies, err := w.prepareCopies(ctx, copiesSQL(originals, batch), found.moving)
	if err != nil {
		return err
	}
	if found.staying == 0 && !anyTakesAndGives(moves) {
		originals.Condition = everyEvent // which spares the deletion every event's id, and the views their repair
	}
	if originals.removesUsers() && !slices.ContainsFunc(moves, func(m Move) bool { return m.From != m.Visitor }) {
		plan.Kind, copies.Kind, originals.Kind = renameEntry, renameEntry, renameEntry
	}
	if err := w.proceed(ctx, plan, copies); err != nil {
		return err
	}
	w.DB.Moves.Writing()()
	if err := insertCopies(); err != nil {
		return err
	}
	if err := w.proceed(ctx, copies, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}

func anyTakesAndGives(moves []Move) bool {
	gives := make(map[uint64]bool, len(moves))
	for _, m := range moves {
		gives[m.From] = true
	}
	return slices.ContainsFunc(moves, func(m Move) bool { return gives[m.To] })
}

// formerOwnersEvents counts the events of those who give some away, and lists the days of the moving ones.
type formerOwnersEvents struct {
	days            []time.Time
	moving, staying uint64
}

// findOriginals lets the users' masks narrow the search, unless there are passive events, which these do not know.
func (w *Writer) findOriginals(ctx context.Context, e entry) (found formerOwnersEvents, err error) {
	sql := "SELECT arraySort(groupUniqArrayIf(day, moves)), countIf(moves), countIf(NOT moves) FROM (SELECT day, " +
		e.Condition + " AS moves FROM events WHERE user IN " + e.Users
	hasPassive, err := w.HasPassive(ctx)
	if err != nil {
		return found, err
	}
	if !hasPassive {
		sql += ` AND (day, user) IN (
			SELECT toDate(word * 64 + arrayJoin(bitPositionsToArray(bits))), user FROM day_masks
			WHERE user IN ` + e.Users + ")"
	}
	err = w.DB.Scan(ctx, sql+")", nil, &found.days, &found.moving, &found.staying)
	return found, err
}

// movingEvents selects the events of a batch's visitors that lie with the owner in a column of owners.
func (w *Writer) movingEvents(batch uint64, owner string) entry {
	return entry{
		Number: w.NextNumber(),
		Kind:   moveEntry,
		Users:  fmt.Sprintf("(SELECT %s FROM owners WHERE batch = %d)", owner, batch),
		Condition: fmt.Sprintf("(user, xxh3(anonymous_id)) IN (SELECT %s, visitor FROM owners WHERE batch = %d)",
			owner, batch),
	}
}

// copiesSQL keeps each event's own batch, so that undoing a load still finds it.
func copiesSQL(originals entry, batch uint64) string {
	return fmt.Sprintf(`
		SELECT old.* REPLACE (target AS user, if(target_id = '', anonymous_id, target_id) AS user_id)
		FROM (SELECT * FROM events WHERE day IN %s AND user IN %s AND %s) AS old
		JOIN (SELECT visitor, user AS target, user_id AS target_id FROM owners WHERE batch = %d) AS moved
			ON moved.visitor = xxh3(old.anonymous_id)`, clickhouse.NumberList(originals.days()), originals.Users,
		originals.Condition, batch)
}

// copiesInMemory is how many events a move reads before it inserts any.
const copiesInMemory = 50_000

// prepareCopies returns the function that inserts the events of a select. Reports wait for that function, and
// finding scattered events takes much longer than storing them, so a few are read beforehand.
func (w *Writer) prepareCopies(ctx context.Context, sql string, count uint64) (insert func() error, err error) {
	if count > copiesInMemory {
		return func() error {
			return w.DB.Exec(clickhouse.WithSettings(ctx, clickhouse.LowMemoryInserts), "INSERT INTO events "+sql)
		}, nil
	}
	rows, err := w.DB.Fetch(ctx, "events", sql)
	return func() error { return rows.Insert(ctx) }, err
}
