package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

func init() {
	RegisterDerivation(Derivation{Name: "identities", Stage: 10, Every: 20 * time.Second, Run: applyLinks})
}

// movesAtOnce bounds the memory of a move's queries, and on a cluster their length, since they list the users.
func (db *Database) movesAtOnce() int {
	if db.shards != nil {
		return 20_000
	}
	return 1_000_000
}

// move gives a visitor's events to another owner.
type move struct {
	Visitor uint64 `ch:"visitor"`
	From    uint64 `ch:"source"`
	To      uint64 `ch:"target"`
	// ToID is empty when the events go back to the visitor.
	ToID string `ch:"target_id"`
}

// linkChanges compares the links with those that were applied last.
type linkChanges struct {
	applied, total, newest uint64
	added, removed         bool
}

func (p *Project) linkChanges(ctx context.Context) (c linkChanges, err error) {
	var appliedTotal, remaining uint64
	err = p.DB.Scan(ctx, "SELECT total, newest FROM links_applied ORDER BY number DESC LIMIT 1", nil, &appliedTotal, &c.applied)
	if err != nil {
		return c, err
	}
	err = p.DB.Scan(ctx, fmt.Sprintf("SELECT count(), max(batch), countIf(batch <= %d) FROM links", c.applied), nil, &c.total, &c.newest, &remaining)
	c.added, c.removed = c.total > remaining, remaining != appliedTotal
	return c, err
}

// applyLinks moves the events of every visitor whose owner is not the one that the links call for.
func applyLinks(ctx context.Context, p *Project) error {
	if changes, err := p.linkChanges(ctx); err != nil || !changes.added && !changes.removed {
		return err
	}
	return p.Write(ctx, func(ctx context.Context, w *Writer) error { return w.applyLinks(ctx) })
}

func (w *Writer) applyLinks(ctx context.Context) error {
	changes, err := w.linkChanges(ctx) // again, now that no batch is open
	if err != nil {
		return err
	}
	moves, err := w.dueMoves(ctx, changes)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(moves, w.DB.movesAtOnce()) {
		if err := w.move(ctx, some); err != nil {
			return err
		}
	}
	return w.DB.Insert(ctx, "links_applied (number, total, newest)", []any{w.nextNumber(), changes.total, changes.newest})
}

// dueMoves holds the rules: a visitor belongs to the user of their earliest link, unless the visitor is
// a known user too. The result depends only on which links exist, never on the order in which they came.
func (w *Writer) dueMoves(ctx context.Context, changes linkChanges) ([]move, error) {
	touched := "1"
	if !changes.removed {
		touched = fmt.Sprintf("$ IN (SELECT arrayJoin([visitor, user]) FROM links WHERE batch > %d)", changes.applied)
	}
	visitors, users := strings.Replace(touched, "$", "visitor", 1), strings.Replace(touched, "$", "user", 1)
	return Select[move](ctx, w.DB, `
		SELECT visitor, if(max(present) = 0, visitor, max(present)) AS source,
			if(max(due) = 0, visitor, max(due)) AS target, max(due_id) AS target_id
		FROM (
			SELECT visitor, toUInt64(0) AS present, argMin(user, (time, seq, user)) AS due, argMin(user_id, (time, seq, user)) AS due_id
			FROM links WHERE visitor != 0 AND `+visitors+` AND visitor NOT IN (SELECT user FROM links WHERE `+users+`)
			GROUP BY visitor
			UNION ALL
			SELECT visitor, owner, 0, '' FROM (`+ownersSQL(visitors)+`)
		)
		GROUP BY visitor HAVING source != target`)
}

// move takes three steps. Recovery from the first two deletes the new owners and the copies of the
// events. From the third on it deletes the originals, so that exactly one of the two always remains.
func (w *Writer) move(ctx context.Context, moves []move) error {
	batch := w.nextNumber()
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
		JOIN (SELECT visitor, user FROM owners WHERE batch = %d AND user != visitor) AS moved ON moved.visitor = known.user`, batch))
	if err != nil {
		return err
	}
	err = w.DB.Scan(ctx, fmt.Sprintf(`
		SELECT arraySort(groupUniqArray(day)) FROM events WHERE user IN %s AND %s AND day IN (
			SELECT toDate(word * 64 + arrayJoin(bitPositionsToArray(groupBitOr(bits)))) FROM day_masks
			WHERE user IN %[1]s GROUP BY word)`, originals.Users, originals.Condition), nil, &originals.Days)
	if err != nil {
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

// movingEvents selects the events of a batch's visitors that lie with the owner in a column of owners.
func (w *Writer) movingEvents(batch uint64, owner string) entry {
	return entry{
		Number:    w.nextNumber(),
		Users:     fmt.Sprintf("(SELECT %s FROM owners WHERE batch = %d)", owner, batch),
		Condition: fmt.Sprintf("(user, xxh3(anonymous_id)) IN (SELECT %s, visitor FROM owners WHERE batch = %d)", owner, batch),
	}
}

// copyToOwners keeps each event's own batch, so that undoing a load still finds it.
func (w *Writer) copyToOwners(ctx context.Context, originals entry, batch uint64) error {
	return w.DB.Exec(ctx, fmt.Sprintf(`
		INSERT INTO events
		SELECT old.* REPLACE (target AS user, if(target_id = '', anonymous_id, target_id) AS user_id)
		FROM (SELECT * FROM events WHERE day IN %s AND user IN %s AND %s) AS old
		JOIN (SELECT visitor, user AS target, user_id AS target_id FROM owners WHERE batch = %d) AS moved
			ON moved.visitor = xxh3(old.anonymous_id)`, NumberList(originals.days()), originals.Users, originals.Condition, batch))
}
