package behaviour

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// hourlyTally adds up what a plan.Hourly selects.
type hourlyTally struct {
	p    *plan.Plan
	kpis []string
	rows *plan.PeriodRows
	// all holds the KPIs of one row after another.
	all [][24]uint64
}

// of returns a row's amounts for each KPI.
func (t *hourlyTally) of(row uint32) [][24]uint64 {
	return plan.Grown(&t.all, int(row+1)*len(t.kpis))[int(row)*len(t.kpis):]
}

func (t *hourlyTally) addSums(ctx context.Context, sql string) error {
	if sql == "" {
		return nil
	}
	var hours proto.ColUInt8
	results, columns, list := proto.Results{{Data: &hours}}, make([]proto.ColUInt64, len(t.kpis)), "hour"
	for i, kpi := range t.kpis {
		results, list = append(results, proto.ResultColumn{Data: &columns[i]}), list+", all_"+kpi
	}
	results, keys := t.rows.Results(results, "day")
	return t.p.Columnar(ctx, ch.Query{
		Body: "SELECT " + list + keys + " FROM (" + sql + ")", Result: results,
		OnResult: func(context.Context, proto.Block) error {
			for i, row := range t.rows.Next() {
				for kpi, column := range columns {
					t.of(row)[kpi][hours[i]] += column[i]
				}
			}
			return report.CheckSize(len(t.all))
		},
	})
}

var hourScanner = stream.NewUserScanner[struct{}](plan.EventsPerRange)

func (t *hourlyTally) addActiveUsers(ctx context.Context, sql string) error {
	if sql == "" {
		return nil
	}
	var users proto.ColUInt64
	var hours proto.ColUInt8
	results, keys := t.rows.Results(proto.Results{{Data: &users}, {Data: &hours}}, "day")
	counts := make([][][24]uint32, stream.Workers)
	// With the row and the hour as the time, a user's repeats stand side by side.
	err := hourScanner.Follow(ctx, t.p.Columnar, func(worker int, events []stream.Event[struct{}]) {
		rows := plan.Grown(&counts[worker], t.rows.Count())
		for i, event := range events {
			if event.User != 0 && (i == 0 || event.Time != events[i-1].Time) {
				rows[event.Time/24][event.Time%24]++
			}
		}
	}, stream.Source[struct{}]{
		SQL: "SELECT user, hour" + keys + " FROM (" + sql + ")", Results: results,
		Add: func(into *stream.Timelines[struct{}]) error {
			events := into.Add(users)
			for i, row := range t.rows.Next() {
				events[i].Time = int64(row)*24 + int64(hours[i])
			}
			return report.CheckSize(t.rows.Count() * len(t.kpis))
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
