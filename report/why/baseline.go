package why

import (
	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

// Baseline returns the span that another is compared with: its previous one, or as many days from a first one.
func Baseline(span query.Span, against query.Against, first string, toHorizon bool) query.Span {
	from, err := calendar.ParseDay(first)
	if err != nil {
		return span.Previous(against, toHorizon)
	}
	if span.Days, span.Months = 0, 0; against != query.Adjacent { // months would differ in length
		against = query.PeriodBefore
	}
	before := span.Previous(against, toHorizon)
	return before.Moved(from - before.From)
}

func baseline(q *report.Query) (*report.Query, error) {
	p := q.Plan
	before := Baseline(p.Span, q.Against(), q.Text("baseline"), q.CutsAtHorizon())
	switch {
	case before.To < p.From:
		return q.Using(p.Over(before)), nil
	case q.Given("baseline"):
		return nil, query.Invalid("baseline", "must be %s or earlier, so that its days end before the range begins",
			p.From-(p.To-p.From+1))
	}
	return nil, query.Invalid("against", "a year before overlaps a range of this length")
}
