package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// KPIs lists what the hourly report can count, in the order of its rows.
var KPIs = []string{"active_users", "new_users", "installs", "sessions", "session_seconds", "events", "page_views"}

func init() {
	Register(Report{
		Name: "hourly", Title: "Hourly", Group: Behaviour, Position: 60,
		Summary: "Key figures for each hour of the local clock, by day, platform and version.",
		Params: Shared(
			Param{Name: "kpi", Label: "Figures", Kind: ChoiceParam, Choices: KPIs, Repeated: true, Help: "What to count. All by default."},
			Param{
				Name: "split", Label: "Rows for", Kind: ChoiceParam, Default: "version", Choices: []string{"version", "platform", "none"},
				Help: "A row for each platform and version, for each platform, or one for all. What is not split is null.",
			}),
		Run:    hourly,
		People: People{Counts: hourCounts(), Applies: hourCountsUsers, Find: hourlyPeople},
	})
}

func hourly(ctx context.Context, q *Query) (*Table, error) {
	source, err := newHourlySource(ctx, q)
	if err != nil {
		return nil, err
	}
	keys := []Column{
		{Name: "day", Label: "Day", Type: Date, Key: true},
		{Name: "platform", Label: "Platform", Type: Text, Key: true},
		{Name: "version", Label: "Version", Type: Text, Key: true},
	}
	columns := []Column{{Name: "kpi", Label: "Figure", Type: Text, Key: true}}
	for hour := range 24 {
		columns = append(columns, Column{Name: fmt.Sprintf("hour%02d", hour), Label: fmt.Sprintf("%02d", hour), Type: Number})
	}
	tally := &hourlyTally{hourlySource: source, rows: newPeriodRows(source.q)}
	if err := cmp.Or(tally.addSums(ctx), tally.addActiveUsers(ctx)); err != nil {
		return nil, err
	}
	table, split := &Table{Columns: q.Columns(keys, columns...)}, len(hourlySplits[q.Text("split")])
	for _, row := range tally.rows.sorted(nil) {
		key := slices.Insert(tally.rows.key(row), 1+split, make([]any, 2-split)...)
		for i, kpi := range source.kpis {
			cells := append(append(make([]any, 0, len(key)+25), key...), kpi)
			for _, amount := range tally.of(row)[i] {
				if kpi == "session_seconds" {
					cells = append(cells, float64(amount)/1000)
				} else {
					cells = append(cells, int64(amount))
				}
			}
			table.Rows = append(table.Rows, cells)
		}
	}
	return source.sessions.finish(table, nil)
}
