package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reporttest"
	"footfall/report/why"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// changingShop has two weeks from 1 June. In the second, Android's payments are halved and ads bring four times the
// visitors, whose payments are small. Nothing else changes.
func changingShop(random *rand.Rand) (events []schema.Event) {
	for week := range 2 {
		for n := range 800 + 600*week {
			e := schema.Event{
				User: fmt.Sprint(week, "-", n), OS: []string{"ios", "android", "web"}[random.IntN(3)], Channel: "store",
				Time: storetest.At("2025-06-01 09:00:00").AddDate(0, 0, 7*week+random.IntN(7)),
			}
			cents := 4000
			if n >= 600 {
				e.Channel, cents = "ads", 1000
			} else if week == 1 && e.OS == "android" {
				cents /= 2
			}
			for range 1 + random.IntN(6) {
				e.Time, e.Seq = e.Time.Add(time.Duration(random.IntN(50))*time.Minute), uint64(len(events))
				e.Name, e.Item = []string{"view", "view", "pay"}[random.IntN(3)], []string{"x", "y", "z"}[random.IntN(3)]
				e.Value, e.HasValue = int64(cents/2+random.IntN(cents))*10_000, true
				events = append(events, e)
			}
		}
	}
	return events
}

// naiveMeasure works out a measure of the events with a name, in the group that a test accepts.
func naiveMeasure(events []schema.Event, name, measure string, inGroup func(schema.Event) bool) float64 {
	var count, users, sum float64
	seen := map[string]bool{}
	for _, e := range events {
		if e.Name != name {
			continue
		}
		if inGroup(e) {
			if count, sum = count+1, sum+float64(e.Value)/1e6; !seen[e.User] {
				users++
			}
		}
		seen[e.User] = true
	}
	return map[string]float64{"events": count, "users": users, "sum": sum, "avg": sum / count}[measure]
}

func TestWhyExplainsTrends(t *testing.T) {
	t.Parallel()
	random, project := rand.New(rand.NewPCG(7, 1)), storetest.Project(t, "UTC")
	events := changingShop(random)
	storetest.Insert(t, project, events...)
	second := slices.IndexFunc(events, func(e schema.Event) bool { return e.User == "1-0" })
	ask := func(args string) (*report.Table, why.Totals) {
		table := reporttest.Run(t, project, "why", strings.Fields("metric=trend from=2025-06-08 to=2025-06-14 dims=os,channel,item "+args)...)
		return table, table.Meta.Extra["totals"].(why.Totals)
	}
	sum := func(table *report.Table, column string) (sum float64) {
		for _, row := range table.Rows {
			sum += report.Float(row[table.Index(column)])
		}
		return sum
	}

	t.Run("an average splits into mix and rate", func(t *testing.T) {
		table, totals := ask("event=pay measure=avg")
		assert.Equal(t, []string{"null,ads,null,mix", "android,null,null,rate", "null,null,null,rest"},
			reporttest.Rows(t, table, "os,channel,item,cause"))
		change := report.Float(totals.Now) - report.Float(totals.Before)
		assert.InDelta(t, change, report.Float(totals.MixEffect)+report.Float(totals.RateEffect), 1e-9)
		assert.InDelta(t, totals.MixEffect, sum(table, "mix_effect"), 1e-9)
		assert.InDelta(t, totals.RateEffect, sum(table, "rate_effect"), 1e-9)
		assert.InEpsilon(t, table.Rows[0][table.Index("effect")], table.Rows[0][table.Index("mix_effect")], 0.15)
		assert.NotEmpty(t, checkCounts(t, project, table, random, 3))
	})
	t.Run("totals are those of the trends report", func(t *testing.T) {
		for _, args := range []string{
			"measure=sessions event=pay", "measure=distinct field=item", "event=pay first=true filter1=item:eq:x", "measure=users",
			"measure=sum event=pay filter=os:ne:web",
		} {
			table, totals := ask(args)
			trend := reporttest.Run(t, project, "trends", strings.Fields("from=2025-06-08 to=2025-06-14 interval=none compare=previous "+args)...)
			assert.Equal(t, []float64{sum(trend.Previous, "value"), sum(trend, "value")},
				[]float64{report.Float(totals.Before), report.Float(totals.Now)}, args)
			checkCounts(t, project, table, random, 1)
		}
	})
	t.Run("each group's figures match the reference", func(t *testing.T) {
		formulas := map[string]func(a, b float64) float64{
			"A": func(a, _ float64) float64 { return a }, "A/B": func(a, b float64) float64 { return a / b },
			"2*A-B/4": func(a, b float64) float64 { return 2*a - b/4 }, "100*(1-A/(A+B))": func(a, b float64) float64 { return 100 * b / (a + b) },
		}
		for round := range 12 {
			formula, measures := []string{"A", "A/B", "2*A-B/4", "100*(1-A/(A+B))"}[round%4], []string{"events", "users", "sum"}
			a, b := measures[random.IntN(3)], measures[random.IntN(3)]
			args := fmt.Sprintf("event=pay measure=%s event2=view measure2=%s formula=%s", a, b, formula)
			table, totals := ask(args)
			figure := func(events []schema.Event, inGroup func(schema.Event) bool) float64 {
				return formulas[formula](naiveMeasure(events, "pay", a, inGroup), naiveMeasure(events, "view", b, inGroup))
			}
			covers := func(row []any, e schema.Event) bool {
				return (row[0] == nil || row[0] == e.OS) && (row[1] == nil || row[1] == e.Channel) && (row[2] == nil || row[2] == e.Item)
			}
			findings := table.Rows[:len(table.Rows)-1]
			for i, row := range table.Rows {
				inGroup := func(e schema.Event) bool {
					if i < len(findings) {
						return covers(row, e)
					}
					return !slices.ContainsFunc(findings, func(row []any) bool { return covers(row, e) })
				}
				assert.InDelta(t, figure(events[:second], inGroup), row[table.Index("before")], 1e-6, args)
				assert.InDelta(t, figure(events[second:], inGroup), row[table.Index("now")], 1e-6, args)
			}
			assert.InDelta(t, report.Float(totals.Now)-report.Float(totals.Before), sum(table, "effect"), 1e-6, args)
		}
	})
	t.Run("chance names no group", func(t *testing.T) {
		for _, measure := range []string{"events", "sum", "avg"} {
			table, _ := ask("filter=channel:eq:store filter=os:ne:android measure=" + measure)
			assert.Equal(t, []string{"rest"}, reporttest.Rows(t, table, "cause"), measure)
		}
	})
	t.Run("what cannot be split says so", func(t *testing.T) {
		for args, want := range map[string]string{
			"measure=p90": "measure: a percentile, minimum or maximum cannot be split", "measure=max formula=A*2": "formula: a percentile",
			"event2=pay formula=A*B": "formula: this formula cannot", "formula=A+1": "cannot be split", "formula=A/0": "cannot be split",
			"formula=1/A": "cannot be split", "formula=A-A": "cannot be split", "step=pay": "step: needs metric=funnel",
		} {
			_, err := reporttest.Try(t, project, "why", strings.Fields("metric=trend "+args)...)
			require.ErrorContains(t, err, want, args)
		}
	})
}
