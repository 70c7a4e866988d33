package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// listedAtOnce bounds the length of a statement that lists events, and the memory of a release.
const listedAtOnce = 50_000

// EventRef names an event that a file brought. Its time, in Unix milliseconds, only narrows the search.
type EventRef struct {
	Source uint64 `ch:"source"`
	Seq    uint64 `ch:"seq"`
	Time   int64  `ch:"at"`
}

// BetweenSQL is the condition that a row of events or of held_events lies between two times in Unix milliseconds.
func (p *Project) BetweenSQL(table string, first, last int64) string {
	sql := fmt.Sprintf("time BETWEEN fromUnixTimestamp64Milli(toInt64(%d)) AND fromUnixTimestamp64Milli(toInt64(%d))",
		first, last)
	if table == schema.HeldTable {
		return sql
	}
	dayOf := func(at int64) calendar.Day { return calendar.DayOf(time.UnixMilli(at).In(p.Location)) }
	// Where the clocks go back at midnight, a later moment can belong to an earlier day.
	return fmt.Sprintf("day BETWEEN %s AND %s AND %s",
		dayOf(first-time.Hour.Milliseconds()).SQL(), dayOf(last+time.Hour.Milliseconds()).SQL(), sql)
}

func (p *Project) listSQL(table string, events []EventRef) string {
	seqs, first, last := map[uint64][]uint64{}, events[0].Time, events[0].Time
	for _, e := range events {
		seqs[e.Source], first, last = append(seqs[e.Source], e.Seq), min(first, e.Time), max(last, e.Time)
	}
	var tests []string
	for _, source := range slices.Sorted(maps.Keys(seqs)) {
		tests = append(tests, fmt.Sprintf("source = %d AND seq IN %s", source, clickhouse.NumberList(seqs[source])))
	}
	return p.BetweenSQL(table, first, last) + " AND (" + strings.Join(tests, " OR ") + ")"
}

// Hold takes events out of every report, and keeps them in held_events.
func (w *Writer) Hold(ctx context.Context, events []EventRef) error {
	for some := range slices.Chunk(events, w.movedAtOnce()) {
		if err := w.hold(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// HoldWhere is Hold for the events of files that meet a condition.
func (w *Writer) HoldWhere(ctx context.Context, condition string) error {
	for {
		events, err := clickhouse.Select[EventRef](ctx, w.DB, fmt.Sprintf(`
			SELECT source, seq, toUnixTimestamp64Milli(time) AS at FROM events WHERE %s ORDER BY day LIMIT %d`,
			condition, w.movedAtOnce()))
		if err == nil {
			err = w.Hold(ctx, events)
		}
		if err != nil || len(events) < w.movedAtOnce() {
			return err
		}
	}
}

// hold takes two steps. Recovery from the first deletes the copies, and from the second the originals.
func (w *Writer) hold(ctx context.Context, events []EventRef) error {
	number := w.NextNumber()
	copies := entry{Number: number, Held: fmt.Sprint("moved = ", number)}
	if err := w.record(ctx, copies); err != nil {
		return err
	}
	columns := []string{"time", "seq", "source", "batch", "session", "event_key", "value", "duration_ms", "entry",
		"not_new", "passive"}
	for _, field := range textFields {
		if field.Column != "user_id" {
			columns = append(columns, field.Column)
		}
	}
	for some := range slices.Chunk(events, listedAtOnce) {
		err := w.DB.Exec(ctx, fmt.Sprintf(`
			INSERT INTO held_events (%[1]s, user, user_id, other_props, moved)
			SELECT %[1]s, %[2]s, if(anonymous_id = '', user_id, anonymous_id), props, %[3]d FROM events WHERE %[4]s`,
			strings.Join(columns, ", "), SenderSQL, number, w.listSQL("events", some)))
		if err != nil {
			return err
		}
	}
	originals := entry{
		Number: w.NextNumber(), Days: w.daysOf(events),
		Condition: "(source, seq) IN (SELECT source, seq FROM held_events WHERE " + copies.Held + ")",
	}
	if err := w.proceed(ctx, copies, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}

// SenderSQL is the key of the id that an event was sent with, which stays when the event gets another owner.
const SenderSQL = "if(anonymous_id = '', user, xxh3(anonymous_id))"

func (p *Project) daysOf(events []EventRef) (days []time.Time) {
	clock, seen := calendar.NewClock(p.Location), map[calendar.Day]bool{}
	for _, e := range events {
		day, _ := clock.Read(time.UnixMilli(e.Time))
		seen[day] = true
	}
	for _, day := range slices.Sorted(maps.Keys(seen)) {
		days = append(days, day.Time())
	}
	return days
}

// Release makes held events count again. They come in as new ones do, under the present owners, columns and
// privacy rules, but keep their batches.
func (w *Writer) Release(ctx context.Context, events []EventRef) error {
	for some := range slices.Chunk(events, listedAtOnce) {
		if err := w.release(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// release is hold the other way round.
func (w *Writer) release(ctx context.Context, events []EventRef) error {
	listed := w.listSQL(schema.HeldTable, events)
	blocks, err := w.readHeld(ctx, listed)
	if err != nil {
		return err
	}
	if blocks, err = w.giveToOwners(ctx, blocks); err != nil {
		return err
	}
	filter, err := w.PrivacyFilter(ctx)
	if err != nil {
		return err
	}
	blocks, _, _ = filter.Apply(blocks)
	columns, err := w.columnsFor(ctx, blocks)
	if err != nil {
		return err
	}
	copies := entry{Number: w.NextNumber(), Days: daysIn(blocks), Condition: w.listSQL("events", events)}
	if err := w.record(ctx, copies); err != nil {
		return err
	}
	if err := w.send(ctx, blocks, columns, 0); err != nil {
		return err
	}
	originals := entry{Number: w.NextNumber(), Held: listed}
	if err := w.record(ctx, entry{Number: copies.Number, Closed: true, Days: copies.Days}, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}

// readHeld returns a block for each batch.
func (w *Writer) readHeld(ctx context.Context, condition string) (blocks []*Block, err error) {
	var (
		e            schema.Event
		batch        uint64
		passive      bool
		names, texts []string
	)
	columns := `batch, time, seq, source, toInt64(toDecimal128(ifNull(value, 0), 6) * 1000000), toBool(value IS NOT NULL),
		ifNull(duration_ms, 0), toBool(duration_ms IS NOT NULL), entry, not_new, passive,
		mapKeys(other_props), mapValues(other_props)`
	targets := []any{&batch, &e.Time, &e.Seq, &e.Source, &e.Value, &e.HasValue,
		&e.DurationMS, &e.HasDuration, &e.Entry, &e.NotNew, &passive, &names, &texts}
	for _, field := range textFields {
		columns, targets = columns+", "+field.Column, append(targets, field.Of(&e))
	}
	byBatch := map[uint64]*Block{}
	err = w.DB.Each(ctx, "SELECT "+columns+" FROM held_events WHERE "+condition, nil, func(row clickhouse.Row) error {
		if err := row.Scan(targets...); err != nil {
			return err
		}
		if byBatch[batch] == nil {
			block := w.NewBlock()
			block.batch, byBatch[batch], blocks = batch, block, append(blocks, block)
		}
		e.Props = e.Props[:0]
		for i, name := range names {
			e.Props = append(e.Props, schema.Prop{Name: name, Value: texts[i]})
		}
		byBatch[batch].append(&e, passive)
		return nil
	})
	return blocks, err
}
