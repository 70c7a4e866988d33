package store

import (
	"context"
	"fmt"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// entry is the record of one change to events. It is written open before the change and closed after.
// An insert and a removal recover in the same way: delete what the entry names and repair its days.
type entry struct {
	Number uint64      `ch:"number"`
	Closed bool        `ch:"closed"`
	Days   []time.Time `ch:"days"`
	// Users, unless empty, is the right side of an IN that holds all whose derived rows the change touches.
	Users string `ch:"users"`
	// Condition selects the events to delete.
	Condition string `ch:"condition"`
	// Batches lose their rows in every table that is declared as Batched.
	Batches []uint64 `ch:"batches"`
	// Held selects the held events to delete.
	Held string `ch:"held"`
	Kind uint8  `ch:"kind"`
}

// The kinds of entries. Derived tables follow batches and moves user by user, and other changes day by day.
const (
	otherEntry = iota
	batchEntry
	moveEntry
	// renameEntry is a move in which each visitor gives all that they have to a user.
	renameEntry
)

func (e entry) moves() bool { return e.Kind == moveEntry || e.Kind == renameEntry }

// everyEvent is the condition of a move's originals, if their users are left with no event on any day.
const everyEvent = "true"

func (e entry) removesUsers() bool { return e.moves() && e.Condition == everyEvent }

func (e entry) days() []calendar.Day {
	return calendar.DaysOf(e.Days)
}

// Writer changes a project's data. There is one at a time across all processes.
type Writer struct {
	*Project
	last uint64
	// current is the project's entry as it is now, which that of a long-lived Project may not be.
	current ProjectInfo
}

// Write runs work with the project's write lock, after undoing whatever an interrupted writer left.
// Queries must use the context that work is given, so that the next writer can find and end them.
// Once a Writer's method has failed, work must return.
func (p *Project) Write(ctx context.Context, work func(context.Context, *Writer) error) error {
	return p.Store.Locked(ctx, p.DB.Name(), func() error {
		w, err := p.newWriter(ctx)
		if err != nil {
			return err
		}
		return work(w.tagged(ctx), w)
	})
}

// RepairIfIdle undoes whatever an interrupted writer left, unless a living one outlasts the caller's patience.
func (p *Project) RepairIfIdle(ctx context.Context, patience time.Duration) error {
	_, err := p.Store.LockedWithin(ctx, patience, p.DB.Name(), func() error {
		_, err := p.newWriter(ctx)
		return err
	})
	return err
}

func (p *Project) newWriter(ctx context.Context) (*Writer, error) {
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	w := &Writer{Project: p, current: current}
	if err := w.recover(ctx); err != nil {
		return nil, fmt.Errorf("checking for an interrupted write: %w", err)
	}
	return w, nil
}

func (w *Writer) tag() string { return "write " + w.DB.Name() }

func (w *Writer) tagged(ctx context.Context) context.Context {
	return clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": w.tag()})
}

func (w *Writer) recover(ctx context.Context) error {
	// A dead writer's query lives on in the server, and may be the very one that closes its entry.
	if err := w.DB.KillTagged(ctx, w.tag()); err != nil {
		return err
	}
	latest, err := w.lastEntry(ctx)
	if w.last = latest.Number; err != nil || latest.Closed {
		return err
	}
	// This fails on a full disk, where every attempt at the deletions would leave one more of them waiting.
	ctx = w.tagged(ctx)
	if err := w.record(ctx, latest); err != nil {
		return err
	}
	if len(latest.Batches) > 0 { // a derivation may have seen what now goes
		latest.Kind = otherEntry
	}
	return w.erase(ctx, latest)
}

// lastEntry returns the only entry that may be open.
func (p *Project) lastEntry(ctx context.Context) (entry, error) {
	latest, err := clickhouse.Select[entry](ctx, p.DB, `
		SELECT * FROM journal WHERE number = (SELECT number FROM journal ORDER BY number DESC LIMIT 1)
		ORDER BY closed DESC LIMIT 1`)
	if err != nil || len(latest) == 0 {
		return entry{Closed: true}, err
	}
	return latest[0], nil
}

// NextNumber numbers a change. It follows the clock, so that a number that a dead writer may have used
// never comes again.
func (w *Writer) NextNumber() uint64 {
	w.last = max(w.last+1, uint64(time.Now().UnixMicro()))
	return w.last
}

// record stores all of the entries or none.
func (w *Writer) record(ctx context.Context, entries ...entry) error {
	var rows [][]any
	for _, e := range entries {
		rows = append(rows, []any{e.Number, e.Closed, e.Days, e.Users, e.Condition, e.Batches, e.Held, e.Kind})
	}
	return w.DB.Insert(ctx, "journal (number, closed, days, users, condition, batches, held, kind)", rows...)
}

// proceed closes one entry and opens the next at once, for a change in several steps.
func (w *Writer) proceed(ctx context.Context, done, next entry) error {
	return w.record(ctx, entry{Number: done.Number, Closed: true, Kind: done.Kind}, next)
}

func (w *Writer) close(ctx context.Context, e entry) error {
	return w.record(ctx, entry{Number: e.Number, Closed: true, Days: e.Days, Kind: e.Kind})
}
