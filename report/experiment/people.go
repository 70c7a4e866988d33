package experiment

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/store/stream"
)

func people(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	d, err := parse(ctx, q)
	if err != nil {
		return nil, err
	}
	if name, given := c.Text("goal"); given {
		if d.goals = slices.DeleteFunc(d.goals, func(g goal) bool { return g.column.Label != name }); len(d.goals) == 0 {
			return nil, query.Invalid("at", "the experiment has no goal %q", name)
		}
	}
	if c.Column != "converted" {
		d.goals = nil
	}
	var variants stream.Dictionary
	variant, ofOne := c.Text("variant")
	found := make([][]uint64, stream.Workers)
	err = d.walk(ctx, &variants, func(worker int, m member, events []event) {
		if m.mixed == (c.Column == Mixed) && (!ofOne || variants.Values[m.variant] == variant) &&
			(d.goals == nil || slices.ContainsFunc(events, func(e event) bool { return d.counts(m, &e) })) {
			found[worker] = append(found[worker], events[0].User)
		}
	})
	return slices.Concat(found...), err
}
