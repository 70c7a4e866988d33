// Package identity decides which known user each visitor is, and looks people up.
package identity

import (
	"context"
	"fmt"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// Derivation keeps each visitor's events with their owner.
var Derivation = store.Derivation{Name: "identities", Every: 20 * time.Second, Run: applyChangedLinks}

// linkChanges compares the links with those that were applied last.
type linkChanges struct {
	applied, total, newest uint64
	added, removed         bool
	// strongest is the highest kind among the links.
	strongest schema.LinkKind
}

func readChanges(ctx context.Context, p *store.Project) (c linkChanges, err error) {
	var appliedTotal, remaining uint64
	err = p.DB.Scan(ctx, "SELECT total, newest FROM links_applied ORDER BY number DESC LIMIT 1",
		nil, &appliedTotal, &c.applied)
	if err != nil {
		return c, err
	}
	err = p.DB.Scan(ctx, fmt.Sprintf("SELECT count(), max(batch), countIf(batch <= %d), max(kind) FROM links", c.applied),
		nil, &c.total, &c.newest, &remaining, (*uint8)(&c.strongest))
	c.added, c.removed = c.total > remaining, remaining != appliedTotal
	return c, err
}

// applyChangedLinks takes the write lock only if there is something to do.
func applyChangedLinks(ctx context.Context, p *store.Project) error {
	if changes, err := readChanges(ctx, p); err != nil || !changes.added && !changes.removed {
		return err
	}
	return p.WriteMoves(ctx, ApplyLinks)
}

// ApplyLinks moves the events of every visitor whose owner is not the one that the links call for.
func ApplyLinks(ctx context.Context, w *store.Writer) error {
	changes, err := readChanges(ctx, w.Project) // again, now that no batch is open
	if err != nil {
		return err
	}
	moves, err := dueMoves(ctx, w, changes)
	if err == nil && changes.strongest != schema.SignIn {
		moves, err = withAliases(ctx, w.DB, moves)
	}
	if err != nil {
		return err
	}
	if err := w.MoveEvents(ctx, moves); err != nil {
		return err
	}
	return w.DB.Insert(ctx, "links_applied (number, total, newest)",
		[]any{w.NextNumber(), changes.total, changes.newest})
}

// dueOwnersSQL holds the rules: a visitor belongs to the user of their earliest sign-in, unless the visitor is
// a known user too. The result depends only on which links exist, never on the order in which they came.
func dueOwnersSQL(visitors, users string) string {
	return `
		SELECT visitor, argMin(user, (time, seq, user)) AS due, argMin(user_id, (time, seq, user)) AS due_id
		FROM links WHERE kind = 0 AND visitor != 0 AND ` + visitors + `
			AND visitor NOT IN (SELECT user FROM links WHERE kind = 0 AND ` + users + `)
		GROUP BY visitor`
}

func dueMoves(ctx context.Context, w *store.Writer, changes linkChanges) ([]store.Move, error) {
	touched := "1"
	if !changes.removed && changes.strongest != schema.Merge { // a merge reaches beyond the ends of a new link
		touched = fmt.Sprintf("$ IN (SELECT arrayJoin([visitor, user]) FROM links WHERE batch > %d)", changes.applied)
	}
	visitors, users := strings.Replace(touched, "$", "visitor", 1), strings.Replace(touched, "$", "user", 1)
	return clickhouse.Select[store.Move](ctx, w.DB, `
		SELECT visitor, if(max(present) = 0, visitor, max(present)) AS source,
			if(max(due) = 0, visitor, max(due)) AS target, max(due_id) AS target_id
		FROM (
			SELECT visitor, toUInt64(0) AS present, due, due_id FROM (`+dueOwnersSQL(visitors, users)+`)
			UNION ALL
			SELECT visitor, owner, 0, '' FROM (`+store.OwnersSQL(visitors)+`)
		)
		GROUP BY visitor HAVING source != target`)
}
