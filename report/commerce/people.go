package commerce

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/report"
)

// finder finds the people behind one of a report's numbers.
type finder func(context.Context, *shopQuery, *report.Count) ([]uint64, error)

func (find finder) behind(counts map[string]string) report.People {
	return report.People{Counts: counts, Find: func(ctx context.Context, asked *report.Query, c *report.Count) ([]uint64,
		error) {
		q, err := newQuery(ctx, asked)
		if err != nil {
			return nil, err
		}
		return find(ctx, q, c)
	}}
}

// peopleOf names, by column, the people whom some measures open.
func peopleOf(measures []measure) map[string]string {
	counts := map[string]string{}
	for _, m := range measures {
		if m.people != "" {
			counts[m.Name] = m.people
		}
	}
	return counts
}

// buyersIn reads the buyers of the rows that meet a condition.
func (q *shopQuery) buyersIn(ctx context.Context, c *report.Count, rows, condition string) ([]uint64, error) {
	c.Buyers = q.shop.BuyerIDs()
	return q.Plan.Keys(ctx, "SELECT DISTINCT xxh3(buyer_id) FROM "+rows+" WHERE buyer_id != '' AND "+condition)
}

// people reads the users or buyers of the very rows that a measure aggregates for the count's keys.
func (t tally) people(ctx context.Context, q *shopQuery, c *report.Count, name string) ([]uint64, error) {
	i := slices.IndexFunc(t.measures, func(m measure) bool { return m.Name == name && m.people != "" })
	if i < 0 {
		return nil, query.Invalid("count", "%q is no column under these parameters", name)
	}
	m := t.measures[i]
	condition := q.Plan.Where(m.metric.Events.Conditions()) + " AND " + t.condition(m.source)
	for i, key := range t.keys(m.source) {
		condition += " AND " + c.Is(q.Plan, t.keyColumns[i], key)
	}
	if m.source.Anonymous {
		return q.Plan.Keys(ctx, "SELECT DISTINCT user FROM "+q.Plan.Rows(m.source)+" WHERE user != 0 AND "+condition)
	}
	return q.buyersIn(ctx, c, q.Plan.Rows(m.source), condition)
}
