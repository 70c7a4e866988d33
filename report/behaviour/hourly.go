package behaviour

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Hourly counts by the hour of the local clock.
var Hourly = report.Report{
	Name: "hourly", Title: "Hourly",
	Summary: "Key figures for each hour of the local clock, by day, platform and version.",
	Params: report.Shared(
		report.Param{
			Name: "kpi", Label: "Figures", Kind: report.ChoiceParam, Choices: plan.KPIs, Repeated: true,
			Help: "What to count. All by default.",
		},
		report.Param{
			Name: "split", Label: "Rows for", Kind: report.ChoiceParam, Default: "version",
			Choices: []string{"version", "platform", "none"},
			Help:    "A row for each platform and version, for each platform, or one for all. What is not split is null.",
		}),
	Run:    hourly,
	People: report.People{Counts: hourCounts(), Applies: hourCountsUsers, Find: hourlyPeople},
}

// splitFields are what rows can be split by, and splits says how many of them each choice takes.
var (
	splitFields = query.Named("platform", "version")
	splits      = map[string]int{"version": 2, "platform": 1}
)

func hourlyColumns(q *report.Query) []report.Column {
	columns := []report.Column{{Name: "kpi", Label: "Figure", Type: report.Text, Key: true}}
	for hour := range 24 {
		columns = append(columns, report.Column{Name: fmt.Sprintf("hour%02d", hour), Label: fmt.Sprintf("%02d", hour),
			Type: report.Number})
	}
	return q.Columns([]report.Column{
		report.DayColumn,
		{Name: "platform", Label: "Platform", Type: report.Text, Key: true},
		{Name: "version", Label: "Version", Type: report.Text, Key: true},
	}, columns...)
}

func hourly(ctx context.Context, q *report.Query) (*report.Table, error) {
	split := splits[q.Text("split")]
	p := q.Plan.GroupedBy(slices.Concat(splitFields[:split], q.Plan.By)...)
	kpis := slices.DeleteFunc(slices.Clone(plan.KPIs), func(kpi string) bool {
		return q.Given("kpi") && !slices.Contains(q.List("kpi"), kpi)
	})
	planned, err := p.Hourly(ctx, kpis, split)
	if err != nil {
		return nil, err
	}
	tally := &hourlyTally{p: p, kpis: kpis, rows: p.NewPeriodRows()}
	if err := cmp.Or(tally.addSums(ctx, planned.Sums), tally.addActiveUsers(ctx, planned.ActiveHours)); err != nil {
		return nil, err
	}
	table := &report.Table{Columns: hourlyColumns(q)}
	for _, row := range tally.rows.Sorted(nil) {
		key := slices.Insert(tally.rows.Key(row), 1+split, make([]any, len(splitFields)-split)...)
		for i, kpi := range kpis {
			table.Rows = append(table.Rows, hourlyRow(key, kpi, &tally.of(row)[i]))
		}
	}
	return table, nil
}

func hourlyRow(key []any, kpi string, amounts *[24]uint64) []any {
	cells := append(append(make([]any, 0, len(key)+25), key...), kpi)
	for _, amount := range amounts {
		if kpi == "session_seconds" {
			cells = append(cells, float64(amount)/1000)
		} else {
			cells = append(cells, int64(amount))
		}
	}
	return cells
}
