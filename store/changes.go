package store

import (
	"context"
	"fmt"
	"time"

	"footfall/calendar"
)

// Changes says what has happened to the events since some change. Derived tables use it to know what to build again.
type Changes struct {
	// Changed lists, in order, the days on which events have come or gone, up to the change numbered Latest, and
	// those of a move that is under way.
	Changed []calendar.Day
	// Moved holds those of them on which events got another owner, and Rewritten those with any change but that and a
	// new batch. On all other days the new events are those of later batches.
	Moved, Rewritten []calendar.Day
	Latest           uint64
	// Oldest is when the first of the changes began.
	Oldest time.Time
	// Moving says that a move is under way, or was interrupted.
	Moving bool

	// lastEdit numbers the latest change to stored events, finished or not.
	lastEdit uint64
}

// EditedAfter reports whether stored events have been moved, removed or brought back after a change, even in part.
// If not, the batches up to that change are exactly as it left them.
func (c Changes) EditedAfter(change uint64) bool { return c.lastEdit > change }

// ReadChanges returns the changes after the one numbered since.
func (p *Project) ReadChanges(ctx context.Context, since uint64) (c Changes, err error) {
	var changed, moved, rewritten []time.Time
	var oldest, lastMove uint64
	err = p.DB.Scan(ctx, fmt.Sprintf(`
		WITH notEmpty(days) AS touches, kind = %d AS moves
		SELECT arraySort(groupUniqArrayArrayIf(days, closed OR moves)), arraySort(groupUniqArrayArrayIf(days, moves)),
			arraySort(groupUniqArrayArrayIf(days, closed AND kind = %d)), maxIf(number, closed), minIf(number, touches),
			maxIf(number, touches AND moves), maxIf(number, touches AND kind != %d)
		FROM journal WHERE number > %d`, moveEntry, otherEntry, batchEntry, since),
		nil, &changed, &moved, &rewritten, &c.Latest, &oldest, &lastMove, &c.lastEdit)
	c.Changed, c.Moved, c.Rewritten = calendar.DaysOf(changed), calendar.DaysOf(moved), calendar.DaysOf(rewritten)
	c.Latest, c.Oldest = max(c.Latest, since), time.UnixMicro(int64(oldest)) // a change's number is its time
	c.Moving = lastMove > c.Latest
	return c, err
}

// ChangesSince returns Changed and Latest of ReadChanges.
func (p *Project) ChangesSince(ctx context.Context, since uint64) (days []calendar.Day, latest uint64, err error) {
	changes, err := p.ReadChanges(ctx, since)
	return changes.Changed, changes.Latest, err
}
