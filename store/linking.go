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

// movesAtOnce bounds the lists of keys in one journal entry.
const movesAtOnce = 50_000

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
	return p.Write(ctx, func(ctx context.Context, w *Writer) error {
		changes, err := w.linkChanges(ctx) // again, now that no batch is open
		if err != nil {
			return err
		}
		moves, err := w.dueMoves(ctx, changes)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(moves, movesAtOnce) {
			if err := w.move(ctx, some); err != nil {
				return err
			}
		}
		return w.DB.Insert(ctx, "links_applied (number, total, newest)", []any{w.nextNumber(), changes.total, changes.newest})
	})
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
		GROUP BY visitor HAVING source != target ORDER BY source`)
}

// move takes two journal entries. While the first is open, recovery deletes the copies and the new
// owners. One insert closes it and opens the second, and from then on recovery deletes the originals.
func (w *Writer) move(ctx context.Context, moves []move) error {
	copies := eventsOf(moves, func(m move) uint64 { return m.To })
	originals := eventsOf(moves, func(m move) uint64 { return m.From })
	copies.Number, originals.Number = w.nextNumber(), w.nextNumber()
	copies.Batches = []uint64{copies.Number}
	stored := "user IN " + NumberList(originals.Users) + " AND " + originals.Condition
	err := w.DB.Scan(ctx, `
		SELECT arraySort(groupUniqArray(day)) FROM events WHERE `+stored+` AND day IN (
			SELECT toDate(word * 64 + arrayJoin(bitPositionsToArray(groupBitOr(bits)))) FROM day_masks
			WHERE user IN `+NumberList(originals.Users)+` GROUP BY word)`, nil, &originals.Days)
	if err != nil {
		return err
	}
	copies.Days = originals.Days
	if err := w.record(ctx, copies); err != nil {
		return err
	}
	if err := w.copyToOwners(ctx, moves, copies, stored); err != nil {
		return err
	}
	if err := w.record(ctx, entry{Number: copies.Number, Closed: true}, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}

// eventsOf selects the events of the moves' visitors that lie with one of their two owners.
func eventsOf(moves []move, owner func(move) uint64) (e entry) {
	pairs := make([]string, len(moves))
	for i, m := range moves {
		e.Users = append(e.Users, owner(m))
		pairs[i] = fmt.Sprintf("(%d,%d)", owner(m), m.Visitor)
	}
	e.Condition = "(user, xxh3(anonymous_id)) IN [" + strings.Join(pairs, ",") + "]"
	return e
}

// copyToOwners keeps each event's batch, so that undoing a load still finds it.
func (w *Writer) copyToOwners(ctx context.Context, moves []move, copies entry, stored string) error {
	rows := make([][]any, len(moves))
	for i, m := range moves {
		rows[i] = []any{m.Visitor, m.To, m.ToID, copies.Number}
	}
	if err := w.DB.Insert(ctx, "owners (visitor, user, user_id, batch)", rows...); err != nil || len(copies.Days) == 0 {
		return err
	}
	return w.DB.Exec(ctx, fmt.Sprintf(`
		INSERT INTO events
		SELECT old.* REPLACE (target AS user, if(target_id = '', anonymous_id, target_id) AS user_id)
		FROM (SELECT * FROM events WHERE day IN %s AND %s) AS old
		JOIN (SELECT visitor, user AS target, user_id AS target_id FROM owners WHERE batch = %d) AS moved
			ON moved.visitor = xxh3(old.anonymous_id)`, NumberList(copies.days()), stored, copies.Number))
}
