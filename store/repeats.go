package store

import (
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// repeatWindow is how close in time two events with one id must be to count as one.
const repeatWindow = 24 * time.Hour

// sightings holds the times, in milliseconds, at which each event id was stored. Nearly every id has
// one, which then needs no list.
type sightings struct {
	first map[uint64]int64
	later map[uint64][]int64
}

func (s sightings) note(key uint64, at int64) {
	if _, seen := s.first[key]; seen {
		s.later[key] = append(s.later[key], at)
	} else {
		s.first[key] = at
	}
}

// add notes an event and reports whether it is the first of its kind.
func (s sightings) add(key uint64, at int64) bool {
	near := func(earlier int64) bool { return max(at-earlier, earlier-at) <= repeatWindow.Milliseconds() }
	if first, seen := s.first[key]; seen && (near(first) || slices.ContainsFunc(s.later[key], near)) {
		return false
	}
	s.note(key, at)
	return true
}

// dropRepeats leaves out the events whose id is stored already or comes earlier in the blocks.
func (w *Writer) dropRepeats(ctx context.Context, blocks []*Block) (kept []*Block, repeats int, err error) {
	seen, err := w.storedSightings(ctx, blocks)
	if err != nil {
		return nil, 0, err
	}
	for _, block := range blocks {
		drop := make([]bool, block.Len())
		for row, key := range block.eventKeys {
			if key != 0 && !seen.add(key, block.times[row]) {
				drop[row] = true
				repeats++
			}
		}
		if slices.Contains(drop, true) {
			block = block.without(drop)
		}
		kept = append(kept, block)
	}
	return kept, repeats, nil
}

func (w *Writer) storedSightings(ctx context.Context, blocks []*Block) (sightings, error) {
	var wanted proto.ColUInt64
	for _, block := range blocks {
		for _, key := range block.eventKeys {
			if key != 0 {
				wanted = append(wanted, key)
			}
		}
	}
	seen := sightings{make(map[uint64]int64, len(wanted)), map[uint64][]int64{}}
	if len(wanted) == 0 {
		return seen, nil
	}
	var nearDays []calendar.Day
	for _, date := range daysIn(blocks) {
		// The window reaches past the neighbouring day only where the clocks go forward.
		start, end := calendar.DayOf(date).Start(w.Location), (calendar.DayOf(date) + 1).Start(w.Location)
		for day := calendar.DayOf(start.Add(-repeatWindow)); day <= calendar.DayOf(end.Add(repeatWindow-time.Millisecond)); day++ {
			nearDays = append(nearDays, day)
		}
	}
	var keys proto.ColUInt64
	var times proto.ColInt64
	return seen, w.DB.Columnar(ctx, ch.Query{
		Body: `SELECT event_key, toUnixTimestamp64Milli(time) AS at FROM events
			WHERE day IN ` + clickhouse.NumberList(nearDays) + ` AND event_key IN wanted`,
		ExternalTable: "wanted",
		ExternalData:  []proto.InputColumn{{Name: "key", Data: wanted}},
		Result:        proto.Results{{Name: "event_key", Data: &keys}, {Name: "at", Data: &times}},
		OnResult: func(context.Context, proto.Block) error {
			for row, key := range keys {
				seen.note(key, times[row])
			}
			return nil
		},
	})
}
