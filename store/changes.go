package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// Changes says what has happened to the events since some change. Derived tables use it to know what to build again.
// Its lists are in order.
type Changes struct {
	// The changes are numbered from after Since up to Latest.
	Since, Latest uint64
	// Changed has the days on which events have come or gone, and those of a move that is under way.
	Changed []calendar.Day
	// Of those days, Added got new batches, on Moved events got another owner, and Rewritten had any other change.
	Added, Moved, Rewritten []calendar.Day
	// Renames numbers the moves in which each visitor gave all that they had to a user. Regrouped has the days of
	// the other moves.
	Renames   []uint64
	Regrouped []calendar.Day

	// These number the first change, and the latest move and change to stored events, finished or not.
	first, lastMove, lastEdit uint64
}

// AddedSQL is the condition for the events of the new batches.
func (c Changes) AddedSQL() string {
	return fmt.Sprintf("day IN %s AND batch > %d", clickhouse.NumberList(c.Added), c.Since)
}

// Oldest is when the first of the changes began.
func (c Changes) Oldest() time.Time { return time.UnixMicro(int64(c.first)) }

// Moving reports whether a move is under way, or was interrupted.
func (c Changes) Moving() bool { return c.lastMove > c.Latest }

// EditedAfter reports whether stored events have been moved, removed or brought back after a change, even in part.
// If not, the batches up to that change are exactly as it left them.
func (c Changes) EditedAfter(change uint64) bool { return c.lastEdit > change }

// ReadChanges returns the changes after the one numbered since.
func (p *Project) ReadChanges(ctx context.Context, since uint64) (Changes, error) {
	return p.ReadMoreChanges(ctx, Changes{Since: since, Latest: since})
}

// ReadMoreChanges adds to some changes those that have come since they were read.
func (p *Project) ReadMoreChanges(ctx context.Context, c Changes) (Changes, error) {
	var added, moved, rewritten, regrouped []time.Time
	var more Changes
	err := p.DB.Scan(ctx, fmt.Sprintf(`
		WITH notEmpty(days) AS touches, kind IN (%d, %d) AS moves
		SELECT groupUniqArrayArrayIf(days, closed AND kind = %d), groupUniqArrayArrayIf(days, moves),
			groupUniqArrayArrayIf(days, closed AND kind = %d), groupUniqArrayArrayIf(days, kind = %[1]d),
			groupUniqArrayIf(number, closed AND kind = %[2]d AND NOT touches), maxIf(number, closed),
			minIf(number, touches), maxIf(number, touches AND moves), maxIf(number, touches AND kind != %[3]d)
		FROM journal WHERE number > %[5]d`, moveEntry, renameEntry, batchEntry, otherEntry, c.Latest), nil,
		&added, &moved, &rewritten, &regrouped, &more.Renames, &more.Latest, &more.first, &more.lastMove, &more.lastEdit)
	c.Added, c.Moved = union(c.Added, calendar.DaysOf(added)), union(c.Moved, calendar.DaysOf(moved))
	c.Rewritten = union(c.Rewritten, calendar.DaysOf(rewritten))
	c.Regrouped = union(c.Regrouped, calendar.DaysOf(regrouped))
	c.Changed, c.Renames = union(c.Added, c.Moved, c.Rewritten), union(c.Renames, more.Renames)
	c.first, c.Latest = cmp.Or(c.first, more.first), max(c.Latest, more.Latest)
	c.lastMove, c.lastEdit = max(c.lastMove, more.lastMove), max(c.lastEdit, more.lastEdit)
	return c, err
}

func union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
