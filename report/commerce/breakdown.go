package commerce

import (
	"context"
	"strings"

	"footfall/report"
)

// breakdown is a report of measures by period and by some fields.
type breakdown struct {
	// lead names the measure whose largest values come first.
	lead     string
	measures []measure
	// prepare settles the query's fields and notes.
	prepare func(*query)
}

func (b breakdown) register(r report.Report, fields report.FieldSet) {
	r.People = finder(b.people).behind(peopleOf(b.measures))
	register(r, fields, b.run)
}

func (b breakdown) tally(q *query) tally {
	b.prepare(q)
	periodic := q.Interval != report.Whole
	t := tally{
		measures:  q.countingFirstLines(b.measures),
		condition: func(*source) string { return q.SQL("$range AND $filters", nil) },
		keys: func(s *source) (keys []string) {
			if periodic {
				keys = append(keys, q.PeriodSQL("day"))
			}
			for _, field := range q.By {
				keys = append(keys, keyOf(field, s))
			}
			return keys
		},
	}
	if periodic {
		t.keyColumns = []string{report.PeriodColumn.Name}
	}
	for _, field := range q.By {
		t.keyColumns = append(t.keyColumns, field.Name)
	}
	return t
}

func (b breakdown) people(ctx context.Context, q *query, c *report.Count) ([]uint64, error) {
	return b.tally(q).people(ctx, q, c, c.Column)
}

func (b breakdown) run(ctx context.Context, q *query) (*report.Table, error) {
	periodic := q.Interval != report.Whole
	sql, columns := b.tally(q).sql(q, periodic), columnsOf(b.measures)
	if !periodic {
		return q.SelectPage(ctx, q.Columns(nil, columns...), sql, strings.Join(append([]string{"m_" + b.lead + " DESC"}, keyNames(len(q.By))...), ", "))
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.PeriodColumn}, append(columns, report.CompleteColumn)...),
		q.SQL("SELECT *, toBool(k0 < $running) FROM ($tally)", report.Parts{"tally": sql, "running": q.Shift(q.Today, 0).SQL()}),
		"k0, m_"+b.lead+" DESC, "+strings.Join(keyNames(len(q.By)+1), ", "))
}
