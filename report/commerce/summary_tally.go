package commerce

import (
	"cmp"
	"context"
	"maps"
	"net/url"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

func anyKey(string) string { return "1" }

// tally measures the subjects whose key meets the condition that among gives.
func (s subject) tally(q *shopQuery, measures []measure, among func(key string) string) tally {
	t := tally{
		measures: measures,
		keys: func(rows *plan.Source) []string {
			keys := []string{s.keyOn(q, rows)}
			for _, key := range s.keys[1:] {
				keys = append(keys, q.keyOf(key, rows))
			}
			if q.Plan.Interval != query.Whole {
				keys = append(keys, q.Plan.PeriodSQL("day"))
			}
			return keys
		},
		condition: func(rows *plan.Source) string {
			condition := q.Plan.SQL("$range AND ", nil) + among(s.keyOn(q, rows)) + " AND " + q.inSegments(rows)
			if key := s.keys[0]; key == skuIDField || key.Source == buyerField.Source {
				condition += " AND " + key.Source + " != ''"
			}
			return condition
		},
	}
	for _, key := range s.keys {
		t.keyColumns = append(t.keyColumns, key.Name)
	}
	t.keyColumns = append(t.keyColumns, report.PeriodColumn.Name)
	return t
}

// summaryCounts opens nothing in a row that is itself a person. It needs a row's key, since filters pick among the
// rows.
func summaryCounts() report.People {
	counts := map[string]string{}
	for _, s := range subjects {
		if !s.many {
			maps.Copy(counts, peopleOf(s.measures))
			maps.Copy(counts, peopleOf(overWindows(s.measures, 0)))
		}
	}
	people := finder(summaryPeople).behind(counts)
	people.Applies = func(values url.Values, c *report.Count) bool {
		s := subjects[cmp.Or(values.Get("subject"), subjectNames[0])]
		_, named := c.Key(s.keys[0].Name)
		return named && !s.many
	}
	return people
}

func summaryPeople(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	s, _, err := q.subject()
	if err != nil {
		return nil, err
	}
	c.Key(s.label.Name) // it follows from the key
	return s.tally(q, s.measuresFor(q), anyKey).people(ctx, q, c, c.Column)
}
