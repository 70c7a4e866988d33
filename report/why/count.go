package why

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/users"
	"footfall/report/why/cause"
)

// cells are both periods' users by their values of the dimensions.
type cells struct {
	// shown has the numbers of the metric's own report. fair lacks the earlier period's conversions
	// that took more time than the later period's users have had yet.
	shown, fair []cause.Cell
	// users has those of each shown cell, before and now, where a user may be in several.
	users [][2][]uint64
}

// period collects one period's counts.
type period struct {
	// seenUntil is the moment in this period that matches the end of the data in the later one.
	seenUntil time.Time
	counts    map[string]tally
}

type tally struct {
	cause.Tally
	lateHits float64
	users    []uint64
}

func counted(users, hits int64) tally {
	return tally{Tally: cause.Tally{Size: float64(users), Hits: float64(hits)}}
}

// valueSeparator is no valid UTF-8, so no stored value holds it.
const valueSeparator = "\xff"

func textsOf(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i], _ = value.(string)
		texts[i] = strings.ToValidUTF8(texts[i], "\uFFFD")
	}
	return texts
}

func (p *period) add(values []any, more tally) {
	key := strings.Join(textsOf(values), valueSeparator)
	sum := p.counts[key]
	p.counts[key] = tally{sum.Plus(1, more.Tally), sum.lateHits + more.lateHits, append(sum.users, more.users...)}
}

func (m Metric) compare(ctx context.Context, before, now *report.Query) (cells cells, err error) {
	p, dataEnd := now.Plan, now.Plan.DataEnd()
	earlier := period{seenUntil: dataEnd.AddDate(0, 0, int(before.Plan.From-p.From)), counts: map[string]tally{}}
	later := period{seenUntil: dataEnd, counts: map[string]tally{}}
	if err := m.count(ctx, before, &earlier); err != nil {
		return cells, err
	}
	if err := m.count(ctx, now, &later); err != nil {
		return cells, err
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(earlier.counts)), maps.Keys(later.counts))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		was, is := earlier.counts[key], later.counts[key]
		cell := cause.Cell{Values: strings.Split(key, valueSeparator), Pair: cause.Pair{Before: was.Tally, Now: is.Tally}}
		cells.shown, cells.users = append(cells.shown, cell), append(cells.users, [2][]uint64{was.users, is.users})
		cell.Before.Hits -= was.lateHits
		cells.fair = append(cells.fair, cell)
	}
	return cells, nil
}

// userSQL is Plan.Earliest or Plan.Newcomers.
type userSQL func(*plan.Plan, query.EventSelector) string

func countUsers(users userSQL) func(context.Context, *report.Query, *period) error {
	return func(ctx context.Context, q *report.Query, period *period) error {
		table, err := q.Select(ctx, q.Columns([]report.Column{{Type: report.Integer}}),
			q.Plan.SQL("SELECT count() $by FROM ($users) GROUP BY period $by",
				plan.Parts{"users": users(q.Plan, query.Events())}))
		if err != nil {
			return err
		}
		for _, row := range table.Rows {
			period.add(row[1:], counted(row[0].(int64), 0))
		}
		return nil
	}
}

// dailyCohorts follows each day's users for one day.
func dailyCohorts(q *report.Query) users.Cohorts {
	cohorts := users.ParseCohorts(q.Using(q.Plan.Per(query.Daily)))
	cohorts.Periods = 1
	return cohorts
}

func countRetained(ctx context.Context, q *report.Query, period *period) error {
	question := dailyCohorts(q)
	cohorts, err := question.Count(ctx)
	for _, cohort := range cohorts {
		if len(cohort.Retained) > 1 && cohort.Start+1 < question.Running() {
			period.add(cohort.Group, counted(cohort.Size, cohort.Retained[1]))
		}
	}
	return err
}

func countConverted(ctx context.Context, q *report.Query, period *period) error {
	f, err := funnel.Parse(ctx, q)
	if err != nil {
		return err
	}
	groups, last, seenUntil := map[uint32]tally{}, len(f.Names)-1, period.seenUntil.UnixMilli()
	err = f.Walk(ctx, func(outcome *funnel.Outcome) {
		count := groups[outcome.Group]
		count.Size += float64(outcome.Reached & 1)
		count.Hits += float64(outcome.Reached >> last & 1)
		if len(outcome.Times) > last && outcome.Began < seenUntil && outcome.Times[last] >= seenUntil {
			count.lateHits++
		}
		groups[outcome.Group] = count
	})
	for group, count := range groups {
		period.add(f.Groups.Cells(group), count)
	}
	return err
}
