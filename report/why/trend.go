package why

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/trends"
	"footfall/report/why/cause"
)

// Trend names the metric that the trends report's parameters describe.
const Trend = "trend"

func trendParams() (names []string) {
	for _, param := range trends.MetricParams() {
		if names = append(names, param.Name); param.Kind == report.FilterParam {
			names = append(names, report.AnyParam(param.Name))
		}
	}
	return names
}

// readTrend completes the metric for a request's first formula, or else its first metric.
func readTrend(ctx context.Context, q *report.Query, m Metric) (Metric, error) {
	figures, err := trends.Figures(ctx, q)
	if err != nil {
		return m, err
	}
	figure, param := figures[0], "measure"
	if q.Given("formula") {
		figure, param = figures[trends.CountMetrics(q.Values())], "formula"
	} else if q.Given("saved") {
		param = "saved"
	}
	split, err := quotientOf(figure.Formula)
	m.Column = report.Column{Label: figure.Name, Type: report.Number, Shown: figure.Format}
	if figure.Metric != nil && figure.Metric.Measure.Counts() {
		m.Column.Type = report.Integer
	}
	m.isRatio, m.count, m.list = split.isRatio(), split.count, split.list
	return m, report.Blame(param, err)
}

// count adds up each cell. A user's squares count once for each cell that the user is in, so that the squares of any
// group of cells are at least those of its users' whole amounts.
func (q quotient) count(ctx context.Context, of *report.Query, period *period) error {
	shares, err := q.shares(ctx, of.Plan)
	if err != nil {
		return err
	}
	columns := append(slices.Repeat([]report.Column{{Type: report.Number}}, 6), report.Column{})
	table, err := of.Select(ctx, of.Columns(columns), of.Plan.SQL(`
		SELECT sumKahan(size), sumKahan(hits), sum(1 / cells), sum(cells * size * size), sum(cells * size * hits),
			sum(cells * hits * hits), groupArrayIf(user, user != 0) $by
		FROM (SELECT *, count() OVER (PARTITION BY user, single) AS cells FROM ($shares)) GROUP BY tuple() $by`,
		plan.Parts{"shares": shares}))
	for _, row := range table.Rows {
		sum := func(i int) float64 { return report.Float(row[i]) }
		period.add(row[len(columns):], tally{users: row[6].([]uint64), Tally: cause.Tally{
			Size: sum(0), Hits: sum(1),
			Spread: cause.Spread{Users: sum(2), SizeSize: sum(3), SizeHits: sum(4), HitsHits: sum(5)},
		}})
	}
	return err
}

func (q quotient) list(ctx context.Context, of *report.Query, visit visitor) error {
	shares, err := q.shares(ctx, of.Plan)
	if err != nil {
		return err
	}
	return visitGroups(ctx, of, "SELECT *, 0 AS period FROM ("+shares+") WHERE user != 0", visit)
}

// shares is SQL for what each user adds to the size and the hits of each cell. single tells apart the events that
// have no user.
func (q quotient) shares(ctx context.Context, p *plan.Plan) (string, error) {
	size, hits := q.upper, terms{}
	if q.isRatio() {
		size, hits = q.lower, q.upper
	}
	var selects []string
	for i, t := range slices.Concat(size, hits) {
		rows, err := amounts(ctx, p, *t.metric)
		if err != nil {
			return "", err
		}
		parts := plan.Parts{"rows": rows, "size": "0", "hits": fmt.Sprintf("amount * %v", t.times)}
		if i < len(size) {
			parts["size"], parts["hits"] = parts["hits"], "0"
		}
		selects = append(selects,
			p.SQL("SELECT user, toFloat64($size) AS to_size, toFloat64($hits) AS to_hits $by FROM ($rows)", parts))
	}
	return p.SQL(`
		SELECT user, single, sumKahan(to_size) AS size, sumKahan(to_hits) AS hits $by
		FROM (SELECT *, if(user = 0, rowNumberInAllBlocks(), 0) AS single FROM ($selects)) GROUP BY user, single $by`,
		plan.Parts{"selects": strings.Join(selects, " UNION ALL ")}), nil
}

// amounts is SQL for user, amount and the breakdown's aliases, in rows that add up to a metric.
func amounts(ctx context.Context, p *plan.Plan, metric query.Metric) (string, error) {
	parts := plan.Parts{"amount": "1", "counts": "measured IS NOT NULL"}
	switch metric.Measure.Aggregate {
	case query.Distinct:
		return firsts(ctx, p, metric, "user != 0")
	case query.DistinctValues:
		return firsts(ctx, p, metric, parts["counts"])
	case query.Sum:
		parts["amount"] = "toFloat64(assumeNotNull(measured))"
	}
	rows, err := p.MetricRows(ctx, metric)
	parts["rows"] = rows
	return p.SQL("SELECT user, $amount AS amount $by FROM ($rows) WHERE $counts", parts), err
}

// firsts counts each user, session or value at its earliest event, so that no two cells share one.
func firsts(ctx context.Context, p *plan.Plan, metric query.Metric, counts string) (string, error) {
	rows, err := p.GroupedBy(append(slices.Clip(p.By), query.Field{Source: "precedence"})...).MetricRows(ctx, metric)
	parts := plan.Parts{"rows": rows, "counts": counts, "precedence": plan.Alias(len(p.By))}
	for i := range p.By {
		parts["values"] += fmt.Sprintf(", earliest.%d AS %s", i+2, plan.Alias(i))
	}
	return p.SQL(`
		SELECT earliest.1 AS user, 1 AS amount $values
		FROM (SELECT argMax(tuple(user $by), $precedence) AS earliest FROM ($rows) WHERE $counts GROUP BY measured)`,
		parts), err
}

// tidy takes the noise of floats off a number that was worked out from others of some size.
func tidy(number, size float64) float64 {
	scale := math.Pow(10, 13-math.Ceil(math.Log10(max(size, math.Abs(number), 1e-9))))
	return math.Round(number*scale)/scale + 0
}
