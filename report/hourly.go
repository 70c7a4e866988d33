package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	amounts, err := q.Select(ctx, q.Columns(keys, Column{Type: Text}, Column{}),
		"SELECT * FROM ("+strings.Join(source.selects(), " UNION ALL ")+") ORDER BY "+source.parts["key"])
	if err != nil {
		return nil, err
	}
	columns := []Column{{Name: "kpi", Label: "Figure", Type: Text, Key: true}}
	for hour := range 24 {
		columns = append(columns, Column{Name: fmt.Sprintf("hour%02d", hour), Label: fmt.Sprintf("%02d", hour), Type: Number})
	}
	rows, err := hourlyRows(amounts.Rows, len(keys)+len(q.By), source.kpis)
	return source.sessions.finish(&Table{Columns: q.Columns(keys, columns...), Rows: rows}, err)
}

// hourlyRows gives every key a row for every KPI, with zeros where it has no amounts.
func hourlyRows(amounts [][]any, keys int, kpis []string) (rows [][]any, err error) {
	for len(amounts) > 0 && err == nil {
		key, found := amounts[0][:keys], map[string][24]uint64{}
		for ; len(amounts) > 0 && slices.CompareFunc(amounts[0][:keys], key, CompareCells) == 0; amounts = amounts[1:] {
			var hours [24]uint64
			copy(hours[:], amounts[0][keys+1].([]uint64))
			found[amounts[0][keys].(string)] = hours
		}
		for _, kpi := range kpis {
			row := append(append(make([]any, 0, keys+25), key...), kpi)
			for _, amount := range found[kpi] {
				if kpi == "session_seconds" {
					row = append(row, float64(amount)/1000)
				} else {
					row = append(row, int64(amount))
				}
			}
			rows = append(rows, row)
		}
		err = CheckSize(len(rows))
	}
	return rows, err
}
