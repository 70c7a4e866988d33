package commerce

import (
	"context"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// breakdown is a report of measures by period and by some fields.
type breakdown struct {
	// lead names the measure whose largest values come first.
	lead     string
	measures []measure
	// prepare settles the query's fields and notes.
	prepare func(*shopQuery)
}

func (b breakdown) declare(r report.Report, fields plan.FieldSet) report.Report {
	r.Fields, r.Run, r.People = report.Always(fields), runner(b.run).answer, finder(b.people).behind(peopleOf(b.measures))
	return r
}

func (b breakdown) tally(q *shopQuery) tally {
	b.prepare(q)
	periodic := q.Plan.Interval != query.Whole
	t := tally{
		measures:  q.countingFirstLines(b.measures),
		condition: func(*plan.Source) string { return q.Plan.SQL("$range AND $filters", nil) },
		keys: func(s *plan.Source) (keys []string) {
			if periodic {
				keys = append(keys, q.Plan.PeriodSQL("day"))
			}
			for _, field := range q.Plan.By {
				keys = append(keys, q.keyOf(field, s))
			}
			return keys
		},
	}
	if periodic {
		t.keyColumns = []string{report.PeriodColumn.Name}
	}
	for _, field := range q.Plan.By {
		t.keyColumns = append(t.keyColumns, field.Name)
	}
	return t
}

func (b breakdown) people(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	return b.tally(q).people(ctx, q, c, c.Column)
}

func (b breakdown) run(ctx context.Context, q *shopQuery) (*report.Table, error) {
	t, p, columns := b.tally(q), q.Plan, columnsOf(b.measures)
	periodic := p.Interval != query.Whole
	parts := plan.Parts{"tally": t.sql(q, periodic), "running": p.Running().SQL(), "groups": ""}
	for i, key := range keyNames(len(t.keyColumns))[report.OneIf(periodic):] {
		parts["groups"] += ", " + key + " AS " + plan.Alias(i)
	}
	order := "m_" + b.lead + " DESC $by_order"
	if !periodic {
		return q.SelectPage(ctx, q.Columns(nil, columns...), p.SQL("SELECT * $groups FROM ($tally)", parts), order)
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.PeriodColumn}, append(columns, report.CompleteColumn)...),
		p.SQL("SELECT *, toBool(k0 < $running) $groups FROM ($tally)", parts), "k0, "+order)
}
