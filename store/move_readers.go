package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"footfall/store/clickhouse"
)

// A move copies a visitor's events and then deletes the originals, so for a while both are stored. Readers therefore
// wait while the copies are inserted, which is brief, and leave out the originals until these are deleted. One that
// began earlier sees by the stamp of DB.Moves that it must begin again.
const (
	// A move waits for those who share movesLock, and then holds movingLock to its end.
	movesLock, movingLock = "moves", "moving"
	// maxListedMoves bounds the length of the settings that name the visitors who are moving.
	maxListedMoves = 10_000
)

// HoldMoves keeps further moves from beginning until release is called, so that a long reader can finish.
func (p *Project) HoldMoves(ctx context.Context) (release func(), err error) {
	return p.DB.Share(ctx, movesLock)
}

// WriteMoves is Write for work that moves events. It first waits for those who hold moves back.
func (p *Project) WriteMoves(ctx context.Context, work func(context.Context, *Writer) error) error {
	if err := p.DB.Locked(ctx, movesLock, func() error { return nil }); err != nil {
		return err
	}
	return p.DB.Locked(ctx, movingLock, func() error { return p.Write(ctx, work) })
}

// BetweenMoves runs work while no move is under way, for a derivation that copies events and so would keep both the
// originals and their copies.
func (p *Project) BetweenMoves(ctx context.Context, work func() error) error {
	release, err := p.DB.Share(ctx, movingLock)
	if err != nil {
		return err
	}
	defer release()
	latest, err := p.lastEntry(ctx)
	if err == nil && !latest.Closed && latest.moves() { // it was interrupted, and any writer begins by repairing that
		err = p.Write(ctx, func(context.Context, *Writer) error { return nil })
	}
	if err != nil {
		return err
	}
	return work()
}

// AwaitMove returns settings under which queries see each visitor of the move that is under way once.
// It waits until there are such settings, and finishes a move that was interrupted before that point.
func (p *Project) AwaitMove(ctx context.Context) (clickhouse.Settings, error) {
	for patience := 10 * time.Millisecond; ; patience = min(patience*5/4, time.Second) {
		e, err := p.lastEntry(ctx)
		if err != nil || e.Closed || !e.moves() || len(e.Days) == 0 {
			return nil, err
		}
		if e.removesUsers() {
			var leaving []uint64
			err := p.DB.Scan(ctx, fmt.Sprintf("SELECT groupArray(%d)(previous) FROM %s", maxListedMoves+1, e.Users),
				nil, &leaving)
			if err != nil || len(leaving) <= maxListedMoves {
				return without(leaving), err
			}
		}
		if err := p.RepairIfIdle(ctx, patience); err != nil {
			return nil, err
		}
	}
}

// without returns the settings that hide some users' events, and their rows of the views.
func without(users []uint64) clickhouse.Settings {
	var filters []string
	for _, table := range []string{"events", "user_days", "first_events", "day_masks"} {
		filters = append(filters, fmt.Sprintf("'%s':'user NOT IN %s'", table, clickhouse.NumberList(users)))
	}
	return clickhouse.Settings{"additional_table_filters": "{" + strings.Join(filters, ",") + "}"}
}

// RenamedUserSQL is the user who has taken over a row's user in some of Changes.Renames, or else that user.
func RenamedUserSQL(renames []uint64) string {
	return userBySQL("user", "renamed",
		"SELECT visitor, user AS owner FROM owners WHERE batch IN "+clickhouse.NumberList(renames))
}

// FormerUserSQL is an expression over events for the user who had an event when a change was made.
func FormerUserSQL(change uint64) string {
	return userBySQL("xxh3(anonymous_id)", "formers", fmt.Sprintf(
		"SELECT visitor, argMin(previous, batch) AS owner FROM owners WHERE batch > %d GROUP BY visitor", change))
}

// userBySQL looks a key up among the visitors that a select gives with an owner, and is user for any other.
func userBySQL(key, alias, owners string) string {
	lists := "assumeNotNull((SELECT (groupArray(visitor), groupArray(owner)) FROM (" + owners + ")))"
	return fmt.Sprintf("transform(%s, (%s AS %s).1, %[3]s.2, user)", key, lists, alias)
}
