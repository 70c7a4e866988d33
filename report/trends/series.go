package trends

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// series is one metric of a trend.
type series struct {
	plan.Series
	p          *plan.Plan
	measure    query.Measure
	cumulative bool
}

func planSeries(ctx context.Context, q *report.Query) ([]series, error) {
	metrics, err := readMetrics(q)
	if err != nil {
		return nil, err
	}
	p, kept := q.Plan, ""
	if q.Int("top") > 0 && len(p.By) > 0 {
		if kept, err = largest(ctx, cmp.Or(q.Later, p), metrics[0], q.Int("top")); err != nil {
			return nil, err
		}
		p = p.WithWholeLists()
	}
	var all []series
	for _, metric := range metrics {
		planned, err := p.Series(ctx, metric)
		if err != nil {
			return nil, err
		}
		if kept != "" { // before measuring, so that users are still counted once
			planned.Rows = p.Folded(planned.Rows, kept, report.Other)
		}
		all = append(all, series{planned, q.Plan, metric.Measure, q.Bool("cumulative")})
	}
	return all, nil
}

// largest is SQL for the top groups of the breakdown over the whole range, as Plan.Folded takes them.
func largest(ctx context.Context, p *plan.Plan, metric query.Metric, top int) (string, error) {
	if slices.ContainsFunc(p.By, func(f query.Field) bool { return report.ColumnOf(f).Type != report.Text }) {
		return "", query.Invalid("top", "needs a breakdown by text, not by a number")
	}
	planned, err := p.Series(ctx, metric)
	return p.SQL("SELECT tuple(0 $by) FROM ($rows) GROUP BY tuple() $by ORDER BY $amount DESC $by_order LIMIT $top",
		plan.Parts{"rows": planned.Rows, "amount": planned.Amount, "top": fmt.Sprint(top)}), err
}

// sql gives period, breakdown and amount.
func (s series) sql() string {
	parts := plan.Parts{"rows": s.Rows, "amount": s.Amount, "unit": s.measure.Unit.Source}
	values := s.p.SQL("SELECT $period AS period $by, $amount AS amount FROM ($rows) GROUP BY period $by", parts)
	if s.cumulative && s.measure.Aggregate == query.Distinct { // a user or session adds to its first period only
		values = s.p.SQL(`
			SELECT period $by, count() AS amount
			FROM (SELECT min($period) AS period $by FROM ($rows) WHERE user != 0 GROUP BY $unit $by)
			GROUP BY period $by`, parts)
	}
	if s.cumulative {
		values = cumulated(s.p, values)
	}
	if len(s.p.By) > 0 {
		return values
	}
	total, empty := "max(part)", "NULL"
	if s.measure.Additive() {
		total, empty = "sum(part)", "0"
	}
	return s.p.SQL(`
		SELECT period, $total AS amount FROM (SELECT period, amount AS part FROM ($values) $empty) GROUP BY period`,
		plan.Parts{"total": total, "values": values, "empty": s.p.EmptyPeriods(empty)})
}

// cumulated adds each period's amount to every later period.
func cumulated(p *plan.Plan, values string) string {
	return p.SQL(`
		SELECT toDate(later) AS period $by, running AS amount
		FROM (
			SELECT groupArray(toUInt16(period)) AS periods, groupArray(amount) AS amounts $by
			FROM ($values) GROUP BY tuple() $by
		)
		ARRAY JOIN $all AS later, arrayCumSum(arrayMap(p -> amounts[indexOf(periods, p)], $all)) AS running
		WHERE later >= arrayMin(periods)`,
		plan.Parts{"values": values, "all": clickhouse.NumberList(p.Periods())})
}
