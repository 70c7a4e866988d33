package behaviour

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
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

var versionScanner = stream.NewUserScanner[sighting](plan.EventsPerRange)

// upgradeWalk follows each user's versions.
type upgradeWalk struct {
	p *plan.Plan
	// eachEvent asks for the real time and seq of each upgrade.
	eachEvent bool
	rows      *plan.PeriodRows
	versions  stream.Dictionary
	// numbers holds what each version compares by.
	numbers []string
}

func newUpgradeWalk(p *plan.Plan) *upgradeWalk {
	return &upgradeWalk{p: p.WithWholeLists(), rows: p.NewPeriodRows()}
}

// run calls visit with the upgrades in the range that pass the filters, a user at a time.
func (w *upgradeWalk) run(ctx context.Context, visit func(upgrade)) error {
	var visiting sync.Mutex
	before := w.p.With(func(before *plan.Plan) {
		before.From, before.To, before.Until, before.Filters, before.By = 0, w.p.From-1, time.Time{}, nil, nil
	})
	return versionScanner.Follow(ctx, w.p.Columnar, func(_ int, events []stream.Event[sighting]) {
		stream.OrderTies(events, func(s *sighting) uint64 { return s.seq })
		locked := false
		for i := 1; i < len(events); i++ {
			previous, now := events[i-1].Data.version, events[i].Data
			if now.version == previous || now.group == uncounted || w.numbers[now.version] <= w.numbers[previous] {
				continue
			}
			if !locked {
				locked = true
				visiting.Lock()
				defer visiting.Unlock()
			}
			period := w.p.Shift(calendar.Day(events[i].Time>>48), 0)
			for _, group := range w.rows.Groups.Elements(now.group) {
				row := w.rows.Number(period, group)
				visit(upgrade{events[i].User, now.seq, events[i].Time, row, w.versions.Values[previous],
					w.versions.Values[now.version]})
			}
		}
	}, w.source(before, false), w.source(w.p, true))
}

func (w *upgradeWalk) source(days *plan.Plan, inRange bool) stream.Source[sighting] {
	var (
		users, seqs proto.ColUInt64
		places      proto.ColInt64
		counted     proto.ColUInt8
		codes       []uint32
	)
	versions := stream.NewText(&stream.Dictionary{})
	results, keys := proto.Results{{Data: &users}, {Data: &places}, {Data: &seqs}, {Data: versions}}, ""
	if inRange {
		results, keys = w.rows.Groups.Results(append(results, proto.ResultColumn{Data: &counted}))
		keys = ", CAST(counted AS UInt8)" + keys
	}
	rows := days.Versions(inRange && w.eachEvent)
	return stream.Source[sighting]{
		SQL: "SELECT user, at, seq, version" + keys + " FROM (" + rows + ")", Results: results,
		Add: func(into *stream.Timelines[sighting]) error {
			for _, version := range versions.Dictionary.Values[len(codes):] {
				codes = append(codes, w.versions.Code(version))
			}
			for _, version := range w.versions.Values[len(w.numbers):] {
				w.numbers = append(w.numbers, query.VersionKey(version))
			}
			events := into.Add(users)
			for i := range events {
				events[i].Time, events[i].Data = places[i], sighting{seqs[i], codes[versions.Codes[i]], uncounted}
			}
			if !inRange {
				return nil
			}
			groups := w.rows.Groups
			groups.Next()
			for i := range events {
				if counted[i] != 0 {
					events[i].Data.group = groups.Of(i)
				}
			}
			return report.CheckTally(groups.Count())
		},
	}
}
