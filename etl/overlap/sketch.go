package overlap

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"footfall/store"
	"footfall/store/clickhouse"
)

// aspect is a way to look at a row.
type aspect int

const (
	// butIDs leaves out the user, and the ids of accounts, sessions, events and the like.
	butIDs aspect = iota
	butEvent
	butTime
	// onTheClock has the time that a clock showed in the zone in which the file was read.
	onTheClock
	asItIs
	// butZone is butIDs with only that part of the time which is the same in every zone.
	butZone
	// toTheMinute leaves out the seconds, as a spreadsheet does when it saves a table.
	toTheMinute
	aspects
)

// sketchSize is how many of the lowest hashes stand for a source's rows. Two sources thus give the same sample.
const sketchSize = 512

// sketch sums up one aspect of all the rows of a source.
type sketch struct {
	Source   uint64   `ch:"source"`
	Aspect   int64    `ch:"aspect"`
	Sum      uint64   `ch:"total"`
	Distinct int64    `ch:"kinds"`
	Rows     int64    `ch:"rows"`
	Lowest   []uint64 `ch:"lowest"`
	// Varied says that the rows differ in more than their times.
	Varied bool `ch:"varied"`
	// Detailed says that they differ in more than their users, events and times.
	Detailed bool `ch:"detailed"`
	// Pauses counts the different lengths of the pauses between the first events.
	Pauses int64 `ch:"pauses"`
}

// sketches takes one pass over the rows of some sources.
func (s *settlement) sketches(ctx context.Context, of map[uint64]*source) (map[uint64][aspects]sketch, error) {
	var periods []Period
	numbered, zones := []uint64{}, map[string][]uint64{}
	for id, src := range of {
		if periods = append(periods, src.Period); src.Numbered {
			numbered = append(numbered, id)
		}
		zones[src.Zone] = append(zones[src.Zone], id)
	}
	clock := ""
	for _, ids := range zones {
		there := store.Project{Location: of[ids[0]].location()}
		clock += fmt.Sprintf("source IN %s, 1000 * %s + at %% 1000, ",
			clickhouse.NumberList(ids), there.LocalSecondSQL("time"))
	}
	sc := s.scopeOf(periods)
	sc.sources = slices.Collect(maps.Keys(of))
	columns := fmt.Sprintf(
		"source, time, event, %s AS sender, cityHash64(%s, if(source IN %s, 0, %s)) AS content, %s AS details",
		store.SenderSQL, sc.contentSQL(true), clickhouse.NumberList(numbered), numberSQL, sc.contentSQL(false))
	listed, err := clickhouse.Select[sketch](ctx, s.w.DB, fmt.Sprintf(`
		WITH cityHash64(sender, event, content) AS timeless, cityHash64(event, details) AS anonymous,
			cityHash64(rest, moment) AS key
		SELECT source, toInt64(way) AS aspect, sum(key) AS total, toInt64(uniq(key)) AS kinds, toInt64(count()) AS rows,
			groupArraySorted(%[1]d)(key) AS lowest, toBool(min(rest) != max(rest)) AS varied,
			toBool(min(content) != max(content)) AS detailed,
			toInt64(arrayUniq(arrayFilter(pause -> pause > 0, arrayMap(
				pause -> if(way = %[4]d, intDiv(pause + 500, 1000) %% %[5]d, pause),
				arrayDifference(groupArraySorted(100)(at)))))) AS pauses
		FROM %[2]s
		ARRAY JOIN [0, 1, 2, 3, 4, 5, 6] AS way,
			[anonymous, cityHash64(sender, content), timeless, timeless, timeless, anonymous, timeless] AS rest,
			[at, at, 0, multiIf(%[3]sat), at, intDiv(at, 1000) %% %[5]d, intDiv(at, 60000)] AS moment
		GROUP BY source, way`, sketchSize, sc.selectSQL(columns), clock, butZone, zoneStep))
	sketches := map[uint64][aspects]sketch{}
	for _, one := range listed {
		own := sketches[one.Source]
		own[one.Aspect] = one
		sketches[one.Source] = own
	}
	return sketches, err
}

// likeness compares the samples of two sketches.
type likeness struct {
	// same says that all rows are equal, and not only those of the samples.
	same                    bool
	shared, smaller, larger int
}

func (a sketch) likeness(b sketch) likeness {
	x, y := a.Lowest, b.Lowest
	for _, full := range [][]uint64{x, y} {
		if len(full) == sketchSize { // it may lack rows from its highest hash on
			below := func(hashes []uint64) []uint64 {
				end, _ := slices.BinarySearch(hashes, full[sketchSize-1])
				return hashes[:end]
			}
			x, y = below(x), below(y)
		}
	}
	l := likeness{same: a.Rows > 0 && a.Sum == b.Sum, smaller: min(len(x), len(y)), larger: max(len(x), len(y))}
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			x, y, l.shared = x[1:], y[1:], l.shared+1
		}
	}
	return l
}
