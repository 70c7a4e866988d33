package report

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/report/cause"
)

// whyCells are both periods' users by their values of the dimensions.
type whyCells struct {
	// shown has the numbers of the metric's own report. fair lacks the earlier period's conversions
	// that took more time than the later period's users have had yet.
	shown, fair []cause.Cell
}

// whyPeriod collects one period's counts.
type whyPeriod struct {
	// seenUntil is the moment in this period that matches the end of the data in the later one.
	seenUntil time.Time
	counts    map[string]whyCount
}

type whyCount struct{ users, hits, lateHits int64 }

// valueSeparator is no valid UTF-8, so no stored value holds it.
const valueSeparator = "\xff"

func whyTexts(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i], _ = value.(string)
		texts[i] = strings.ToValidUTF8(texts[i], "\uFFFD")
	}
	return texts
}

func (p *whyPeriod) add(values []any, more whyCount) {
	key := strings.Join(whyTexts(values), valueSeparator)
	sum := p.counts[key]
	p.counts[key] = whyCount{sum.users + more.users, sum.hits + more.hits, sum.lateHits + more.lateHits}
}

func (m WhyMetric) compare(ctx context.Context, before, now *Query) (cells whyCells, err error) {
	dataEnd := now.Now
	if now.Horizon < now.Today {
		dataEnd = (now.Horizon + 1).Start(now.Project.Location)
	}
	earlier := whyPeriod{seenUntil: dataEnd.AddDate(0, 0, int(before.From-now.From)), counts: map[string]whyCount{}}
	later := whyPeriod{seenUntil: dataEnd, counts: map[string]whyCount{}}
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
		cell := cause.Cell{Values: strings.Split(key, valueSeparator)}
		cell.Before = cause.Tally{Users: float64(was.users), Hits: float64(was.hits)}
		cell.Now = cause.Tally{Users: float64(is.users), Hits: float64(is.hits)}
		cells.shown = append(cells.shown, cell)
		cell.Before.Hits -= float64(was.lateHits)
		cells.fair = append(cells.fair, cell)
	}
	return cells, nil
}

func countUsers(users func(*Query, string) string) func(context.Context, *Query, *whyPeriod) error {
	return func(ctx context.Context, q *Query, period *whyPeriod) error {
		table, err := q.Select(ctx, q.Columns([]Column{{Type: Integer}}),
			q.SQL("SELECT count() $by FROM ($users) GROUP BY period $by", Parts{"users": users(q, "")}))
		if err != nil {
			return err
		}
		for _, row := range table.Rows {
			period.add(row[1:], whyCount{users: row[0].(int64)})
		}
		return nil
	}
}

func countRetained(ctx context.Context, q *Query, period *whyPeriod) error {
	table, err := retention(ctx, q.With(func(cohorts *Query) {
		cohorts.Interval, cohorts.values = Daily, maps.Clone(q.values)
		cohorts.values.Set("periods", "1")
	}))
	if err != nil {
		return err
	}
	size, day, retained, complete := table.Index("size"), table.Index("period"), table.Index("retained"), table.Index("complete")
	for _, row := range table.Rows {
		if row[day] == int64(1) && row[complete] == true {
			period.add(row[1:size], whyCount{users: row[size].(int64), hits: row[retained].(int64)})
		}
	}
	return nil
}

func countConverted(ctx context.Context, q *Query, period *whyPeriod) error {
	f, err := ParseFunnel(q)
	if err != nil {
		return err
	}
	groups, last, seenUntil := map[uint32]whyCount{}, len(f.Steps)-1, period.seenUntil.UnixMilli()
	err = f.Walk(ctx, func(outcome *Outcome) {
		count := groups[outcome.Group]
		count.users += int64(outcome.Reached & 1)
		count.hits += int64(outcome.Reached >> last & 1)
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
