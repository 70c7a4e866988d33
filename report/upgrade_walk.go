package report

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

// Both of these order a user's rows by day and within it. No day comes from both tables.
const (
	eventPlace = "bitShiftLeft(toInt64(day), 48) + toUnixTimestamp64Milli(time)"
	hourPlace  = "bitShiftLeft(toInt64(day), 48) + place"
)

// upgrade is an event on a higher version than the user's previous one.
type upgrade struct {
	user, seq uint64
	at        int64
	row       uint32
	from, to  string
}

// sighting is an event with a version. Its group is uncounted before the range, and where the filters do not hold.
type sighting struct {
	seq            uint64
	version, group uint32
}

const uncounted = math.MaxUint32

var versionFollower = stream.NewUserScanner[sighting](eventsPerRange)

// upgradeWalk follows each user's versions. A change of version begins a new row of user_hours, so those
// rows can stand in for the events.
type upgradeWalk struct {
	q *Query
	// needsEvents asks for the real time and seq of each upgrade.
	needsEvents bool
	rows        *periodRows
	versions    stream.Dictionary
	// numbers holds what each version compares by.
	numbers [][]uint64
}

func newUpgradeWalk(q *Query) *upgradeWalk {
	return &upgradeWalk{q: q, rows: newPeriodRows(q), needsEvents: !q.cutoff.IsZero() || !q.usesOnly(func(f Field) bool { return f.Dimension })}
}

// run calls visit with the upgrades in the range that pass the filters, a user at a time.
func (w *upgradeWalk) run(ctx context.Context, visit func(upgrade)) error {
	var visiting sync.Mutex
	before := w.q.With(func(before *Query) { before.From, before.To = 0, w.q.From-1 })
	return versionFollower.Follow(ctx, w.q.Columnar, func(_ int, events []stream.Event[sighting]) {
		stream.OrderTies(events, func(s *sighting) uint64 { return s.seq })
		locked := false
		for i := 1; i < len(events); i++ {
			previous, now := events[i-1].Data.version, events[i].Data
			if now.version == previous || now.group == uncounted || slices.Compare(w.numbers[now.version], w.numbers[previous]) <= 0 {
				continue
			}
			if !locked {
				locked = true
				visiting.Lock()
				defer visiting.Unlock()
			}
			row := w.rows.number(w.q.Start(w.q.Number(calendar.Day(events[i].Time>>48))), now.group)
			visit(upgrade{events[i].User, now.seq, events[i].Time, row, w.versions.Values[previous], w.versions.Values[now.version]})
		}
	}, w.source(ctx, before, false), w.source(ctx, w.q, true))
}

func (w *upgradeWalk) source(ctx context.Context, days *Query, inRange bool) stream.Source[sighting] {
	var (
		users, seqs proto.ColUInt64
		places      proto.ColInt64
		counted     proto.ColUInt8
		codes       []uint32
	)
	versions := stream.NewText(&stream.Dictionary{})
	results, keys, more := proto.Results{{Data: &users}, {Data: &places}, {Data: &seqs}, {Data: versions}}, "", ""
	if inRange {
		results, keys = w.rows.groups.results(append(results, proto.ResultColumn{Data: &counted}), byAlias)
		keys, more = ", CAST(counted != 0 AS UInt8)"+keys, days.SQL(", $filters AS counted $by_values", nil)
	}
	const hasVersion = "version != '' AND user != 0"
	fromEvents := "SELECT user, day, " + eventPlace + " AS at, seq, version" + more + " FROM events"
	rows := days.builtOrEvents("SELECT user, day, "+hourPlace+" AS at, toUInt64(0) AS seq, version"+more+" FROM user_hours", fromEvents, hasVersion, hasVersion)
	if inRange && w.needsEvents {
		rows = fromEvents + " WHERE " + days.rangeSQL() + " AND " + hasVersion
	}
	return stream.Source[sighting]{
		SQL: "SELECT user, at, seq, version" + keys + " FROM (" + rows + ")", Results: results,
		Add: func(into *stream.Timelines[sighting]) error {
			for _, version := range versions.Dictionary.Values[len(codes):] {
				codes = append(codes, w.versions.Code(version))
			}
			events := into.Add(users)
			for i := range events {
				events[i].Time, events[i].Data = places[i], sighting{seqs[i], codes[versions.Codes[i]], uncounted}
			}
			if !inRange {
				return w.readNumbers(ctx)
			}
			groups := w.rows.groups
			groups.next()
			for i := range events {
				if counted[i] != 0 {
					events[i].Data.group = groups.of(i)
				}
			}
			return cmp.Or(checkTally(groups.count()), w.readNumbers(ctx))
		},
	}
}

// readNumbers leaves it to the engine to take new versions apart, as it does for filters.
func (w *upgradeWalk) readNumbers(ctx context.Context) error {
	if len(w.numbers) == len(w.versions.Values) {
		return nil
	}
	var numbers [][]uint64
	list, _ := json.Marshal(w.versions.Values[len(w.numbers):])
	err := w.q.Project.DB.Scan(ctx, "SELECT arrayMap(version -> "+VersionSQL("version")+", JSONExtract({list:String}, 'Array(String)'))",
		[]any{clickhouse.Named("list", string(list))}, &numbers)
	w.numbers = append(w.numbers, numbers...)
	return err
}
