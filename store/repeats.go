package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/zeebo/xxh3"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// repeatWindow is how close in time two events with one id must be to count as one.
const repeatWindow = 24 * time.Hour

// uniqueIDLength is the length from which an id other than a number is taken to be random, as a UUID is.
const uniqueIDLength = 12

var idField, nameField = textField("event_id"), textField("event")

// repeatColumnsSQL selects what fileSighting needs, as id_text, sender and name.
const repeatColumnsSQL = "event_id AS id_text, " + SenderSQL + " AS sender, CAST(event AS String) AS name"

// sighting is one use of an event id: its time in milliseconds and, for a file, a hash of its user and event name.
type sighting struct {
	at     int64
	action uint64
}

// repeats reports whether two uses of an id are one event. A retry changes the time and a correction may change
// the user or the name, but an id that comes with both changed is that of an order or a concert. An export may
// cut a time to its second, which is no change.
func (s sighting) repeats(other sighting) bool {
	apart := max(s.at-other.at, other.at-s.at)
	sameTime := apart == 0 || apart < 1000 && min(s.at, other.at)%1000 == 0
	return sameTime || s.action == other.action && apart <= repeatWindow.Milliseconds()
}

// fileSighting returns the key that a file's event shares with its repeats. A short id may come again for another
// user or event at the same time, and a number may be a counter that starts afresh at any moment.
func fileSighting(key uint64, id, name []byte, sender uint64, at int64) (uint64, sighting) {
	use := sighting{at, xxh3.HashSeed(name, sender)}
	switch {
	case !slices.ContainsFunc(id, func(c byte) bool { return (c < '0' || c > '9') && c != '.' }):
		return (key*31+use.action)*31 + uint64(at), use
	case len(id) < uniqueIDLength:
		return key*31 + use.action, use
	}
	return key, use
}

// sightings holds the stored uses of each event id. Nearly every id has one, which then needs no list.
type sightings struct {
	first map[uint64]sighting
	later map[uint64][]sighting
}

func (s sightings) note(key uint64, use sighting) {
	if _, seen := s.first[key]; seen {
		s.later[key] = append(s.later[key], use)
	} else {
		s.first[key] = use
	}
}

// add notes an event and reports whether it is the first of its kind.
func (s sightings) add(key uint64, use sighting) bool {
	if first, seen := s.first[key]; seen && (use.repeats(first) || slices.ContainsFunc(s.later[key], use.repeats)) {
		return false
	}
	s.note(key, use)
	return true
}

// dropRepeats sets apart the events whose id is stored already or comes earlier in the blocks.
func (w *Writer) dropRepeats(ctx context.Context, blocks []*Block, files bool) (kept, repeats []*Block, err error) {
	seen, err := w.storedSightings(ctx, blocks, files)
	if err != nil {
		return nil, nil, err
	}
	for _, block := range blocks {
		repeated := make([]bool, block.Len())
		ids, names := block.texts[idField].wire, block.texts[nameField].wire
		for row, key := range block.eventKeys[:block.texts[idField].rows] {
			id, name, use := nextText(&ids), nextText(&names), sighting{at: block.times[row]}
			if len(id) > 0 && files {
				key, use = fileSighting(key, id, name, block.users[row], use.at)
			}
			repeated[row] = len(id) > 0 && !seen.add(key, use)
		}
		if slices.Contains(repeated, true) {
			first := make([]bool, len(repeated))
			for row := range first {
				first[row] = !repeated[row]
			}
			block, repeats = block.without(repeated), append(repeats, block.without(first))
		}
		kept = append(kept, block)
	}
	return kept, repeats, nil
}

// ReleaseRepeats releases the held events with an id between two times, unless an event with that id counts.
// Only those that meet a condition qualify, and of several the one that was stored first.
func (w *Writer) ReleaseRepeats(ctx context.Context, first, last int64, condition string) error {
	window := repeatWindow.Milliseconds()
	held := "FROM held_events WHERE event_key != 0 AND " + condition + " AND " +
		w.BetweenSQL(schema.HeldTable, first-window, last+window)
	const columns = "SELECT event_key, source, seq, toUnixTimestamp64Milli(time) AS at, batch, " +
		repeatColumnsSQL + ", "
	var due []EventRef
	var current uint64
	seen := map[uint64][]sighting{}
	err := w.DB.Each(ctx, fmt.Sprintf(`
		SELECT event_key, source, seq, at, held, id_text, sender, name FROM (
			%[1]s true AS held %[2]s UNION ALL
			%[1]s false AS held FROM events WHERE %[3]s AND event_key IN (SELECT event_key %[2]s))
		ORDER BY event_key, held, batch, seq`, columns, held, w.BetweenSQL("events", first-2*window, last+2*window)),
		nil, func(row clickhouse.Row) error {
			var key, sender uint64
			var id, name string
			var e EventRef
			var isHeld bool
			err := row.Scan(&key, &e.Source, &e.Seq, &e.Time, &isHeld, &id, &sender, &name)
			if key != current {
				current = key
				clear(seen)
			}
			key, use := fileSighting(key, []byte(id), []byte(name), sender, e.Time)
			if isHeld && slices.ContainsFunc(seen[key], use.repeats) {
				return err
			}
			if seen[key] = append(seen[key], use); isHeld {
				due = append(due, e)
			}
			return err
		})
	if err != nil {
		return err
	}
	slices.SortFunc(due, func(a, b EventRef) int { return cmp.Compare(a.Time, b.Time) })
	return w.Release(ctx, due)
}

func (w *Writer) storedSightings(ctx context.Context, blocks []*Block, files bool) (sightings, error) {
	var wanted proto.ColUInt64
	for _, block := range blocks {
		for _, key := range block.eventKeys {
			if key != 0 {
				wanted = append(wanted, key)
			}
		}
	}
	seen := sightings{make(map[uint64]sighting, len(wanted)), map[uint64][]sighting{}}
	if len(wanted) == 0 {
		return seen, nil
	}
	var nearDays []calendar.Day
	for _, date := range daysIn(blocks) {
		// The window reaches past the neighbouring day only where the clocks go forward.
		start, end := calendar.DayOf(date).Start(w.Location), (calendar.DayOf(date) + 1).Start(w.Location)
		last := calendar.DayOf(end.Add(repeatWindow - time.Millisecond))
		for day := calendar.DayOf(start.Add(-repeatWindow)); day <= last; day++ {
			nearDays = append(nearDays, day)
		}
	}
	var keys, senders proto.ColUInt64
	var times proto.ColInt64
	var ids, names proto.ColStr
	return seen, w.DB.Columnar(ctx, ch.Query{
		Body: `SELECT event_key, toUnixTimestamp64Milli(time) AS at, ` + repeatColumnsSQL + ` FROM events
			WHERE day IN ` + clickhouse.NumberList(nearDays) + ` AND event_key IN wanted`,
		ExternalTable: "wanted",
		ExternalData:  []proto.InputColumn{{Name: "key", Data: wanted}},
		Result: proto.Results{
			{Name: "event_key", Data: &keys}, {Name: "at", Data: &times},
			{Name: "id_text", Data: &ids}, {Name: "sender", Data: &senders}, {Name: "name", Data: &names},
		},
		OnResult: func(context.Context, proto.Block) error {
			for row, key := range keys {
				use := sighting{at: times[row]}
				if files {
					key, use = fileSighting(key, ids.RowBytes(row), names.RowBytes(row), senders[row], use.at)
				}
				seen.note(key, use)
			}
			return nil
		},
	})
}
