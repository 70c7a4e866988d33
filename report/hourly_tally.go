package report

import (
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/stream"
)

// hourlyTally adds up what an hourlySource selects.
type hourlyTally struct {
	*hourlySource
	rows *periodRows
	// all holds the KPIs of one row after another.
	all [][24]uint64
}

// of returns a row's amounts for each KPI.
func (t *hourlyTally) of(row uint32) [][24]uint64 {
	return grown(&t.all, int(row+1)*len(t.kpis))[int(row)*len(t.kpis):]
}

func (t *hourlyTally) addSums(ctx context.Context) error {
	selects := t.selects()
	if len(selects) == 0 {
		return nil
	}
	var hours proto.ColUInt8
	results, columns, list := proto.Results{{Data: &hours}}, make([]proto.ColUInt64, len(t.kpis)), "hour"
	for i, kpi := range t.kpis {
		results, list = append(results, proto.ResultColumn{Data: &columns[i]}), list+", all_"+kpi
	}
	results, keys := t.rows.results(results, "day")
	return t.q.Columnar(ctx, ch.Query{
		Body: "SELECT " + list + keys + " FROM (" + strings.Join(selects, " UNION ALL ") + ")", Result: results,
		OnResult: func(context.Context, proto.Block) error {
			for i, row := range t.rows.next() {
				for kpi, column := range columns {
					t.of(row)[kpi][hours[i]] += column[i]
				}
			}
			return CheckSize(len(t.all))
		},
	})
}

var hourFollower = stream.NewUserScanner[struct{}](eventsPerRange)

func (t *hourlyTally) addActiveUsers(ctx context.Context) error {
	sql := t.activeHours()
	if sql == "" {
		return nil
	}
	var users proto.ColUInt64
	var hours proto.ColUInt8
	results, keys := t.rows.results(proto.Results{{Data: &users}, {Data: &hours}}, "day")
	counts := make([][][24]uint32, stream.Workers)
	// With the row and the hour as the time, a user's repeats stand side by side.
	err := hourFollower.Follow(ctx, t.q.Columnar, func(worker int, events []stream.Event[struct{}]) {
		rows := grown(&counts[worker], t.rows.count())
		for i, event := range events {
			if event.User != 0 && (i == 0 || event.Time != events[i-1].Time) {
				rows[event.Time/24][event.Time%24]++
			}
		}
	}, stream.Source[struct{}]{
		SQL: "SELECT user, hour" + keys + " FROM (" + sql + ")", Results: results,
		Add: func(into *stream.Timelines[struct{}]) error {
			events := into.Add(users)
			for i, row := range t.rows.next() {
				events[i].Time = int64(row)*24 + int64(hours[i])
			}
			return CheckSize(t.rows.count() * len(t.kpis))
		},
	})
	if kpi := slices.Index(t.kpis, "active_users"); kpi >= 0 {
		for _, rows := range counts {
			for row, hours := range rows {
				for hour, count := range hours {
					t.of(uint32(row))[kpi][hour] += uint64(count)
				}
			}
		}
	}
	return err
}
