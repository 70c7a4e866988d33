package assistant

import (
	"cmp"
	"context"
	"net/url"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/web"
)

// mostValues is how many values the planner suggests.
const mostValues = 50

// listValues gives no counts, since those of suggestions come from a sample and would pass for figures.
func listValues(ctx context.Context, c call, values url.Values) (any, error) {
	r, err := findReport(cmp.Or(values.Get("report"), "trends"))
	if err != nil {
		return nil, err
	}
	field, dates := values.Get("field"), web.Changed(values, "report", "", "field", "", "search", "")
	found, err := r.SuggestValues(ctx, c.ask(dates), field, values.Get("search"))
	if err != nil {
		return nil, err
	}
	meta, err := report.Inspect(ctx, c.ask(dates), func(_ context.Context, p *plan.Plan) (report.Meta, error) {
		return report.Meta{From: p.From, To: p.To, Horizon: p.Horizon}, nil
	})
	var cut cuts
	names := make([]string, len(found))
	for i, suggestion := range found {
		names[i] = cut.text(suggestion.Value)
	}
	if len(found) >= mostValues {
		cut.add("These are only the most common values. search finds the others.")
	}
	answer := object{
		"values": names, "from": meta.From, "to": meta.To, "link": c.link("/"+r.Name, nil),
		"note": "In a large project these come from a sample, so a rare value may show only with search.",
	}
	if r.Name == "trends" && field != query.SegmentField.Name {
		answer["link"] = c.linkTo(r, web.Changed(dates, "by", field, "interval", "none", "sort", "-value"), meta)
	}
	put(answer, "cut", cut)
	return answer, err
}
