package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
)

// Measuring says how Amounts adds up.
type Measuring struct {
	// Cumulative counts from the start of the range.
	Cumulative bool
	// Kept, if set, is SQL for the groups that stay apart, as Largest gives it. The rest are one, called Other.
	Kept, Other string
}

func amountName(place int) string { return fmt.Sprint("amount", place) }

// Amounts is SQL for period, the breakdown's aliases, and a column for each metric, which FormulaSQL reads. Without a
// breakdown every period has a row.
func (p *Plan) Amounts(ctx context.Context, metrics []*query.Metric, how Measuring) (string, error) {
	var selects []string
	for _, together := range p.passes(metrics, how.Cumulative) {
		s, err := p.folding(how).series(ctx, together, how.Cumulative)
		if err != nil {
			return "", err
		}
		parts := Parts{"rows": p.folded(s.rows, how)}
		for i, metric := range metrics {
			amount := "NULL"
			if at := slices.Index(together, metric); at >= 0 {
				amount = s.amounts[at]
			}
			parts["amounts"] += fmt.Sprintf(", %s AS part%d", amount, i)
		}
		if how.Cumulative && isDistinct(together[0]) {
			selects = append(selects, p.SQL("SELECT period $by $amounts FROM ($firsts) GROUP BY period $by",
				Parts{"amounts": parts["amounts"], "firsts": p.firstPeriods(*together[0], parts["rows"])}))
		} else {
			selects = append(selects, p.SQL("SELECT $period AS period $by $amounts FROM ($rows) GROUP BY period $by", parts))
		}
	}
	if how.Cumulative {
		return p.cumulated(p.sideBySide(selects, metrics), len(metrics)), nil
	}
	return p.sideBySide(selects, metrics), nil
}

func isDistinct(metric *query.Metric) bool {
	return metric.Measure.Aggregate == query.Distinct || metric.Measure.Aggregate == query.DistinctValues
}

// firstPeriods has a row for each user, session or value, in the first period that has it.
func (p *Plan) firstPeriods(metric query.Metric, rows string) string {
	parts := Parts{"rows": rows, "counted": "measured", "known": "user != 0"}
	if metric.Measure.Aggregate == query.DistinctValues {
		parts["known"] = "measured IS NOT NULL"
		if metric.Field.Type == query.List {
			parts["counted"] = "arrayJoin(measured)"
		}
	}
	return p.SQL("SELECT min($period) AS period $by FROM ($rows) WHERE $known GROUP BY $counted $by", parts)
}

// sideBySide joins selects that each have some of the metrics. Where one has no row, counts and sums are zero.
func (p *Plan) sideBySide(selects []string, metrics []*query.Metric) string {
	parts, grouping := Parts{"selects": strings.Join(selects, " UNION ALL ")}, len(selects) > 1 || len(p.By) == 0
	for i, metric := range metrics {
		amount := fmt.Sprint("part", i)
		if grouping {
			amount = "max(" + amount + ")"
		}
		if metric.Measure.Additive() {
			amount = "ifNull(" + amount + ", 0)"
		}
		parts["amounts"] += ", " + amount + " AS " + amountName(i)
	}
	if !grouping {
		return p.SQL("SELECT period $by $amounts FROM ($selects)", parts)
	}
	parts["empty"] = p.EmptyPeriods("NULL" + strings.Repeat(", NULL", len(metrics)-1))
	return p.SQL("SELECT period $by $amounts FROM ($selects $empty) GROUP BY period $by", parts)
}

// cumulated adds each period's amounts to every later period.
func (p *Plan) cumulated(amounts string, count int) string {
	parts := Parts{"amounts": amounts, "all": p.allPeriods()}
	for i := range count {
		parts["names"] += fmt.Sprintf(", running%d AS %s", i, amountName(i))
		parts["lists"] += fmt.Sprintf(", groupArray(%s) AS list%d", amountName(i), i)
		parts["sums"] += fmt.Sprintf(", arrayCumSum(arrayMap(place -> list%d[place], places)) AS running%[1]d", i)
	}
	return p.SQL(`
		SELECT later AS period $by $names
		FROM (
			SELECT groupArray(period) AS periods, arrayMap(one -> indexOf(periods, one), $all) AS places $lists $by
			FROM ($amounts) GROUP BY tuple() $by
		)
		ARRAY JOIN $all AS later $sums WHERE later >= arrayMin(periods)`, parts)
}

func (p *Plan) folding(how Measuring) *Plan {
	if how.Kept == "" {
		return p
	}
	return p.WithWholeLists()
}

// folded comes before measuring, so that users are still counted once.
func (p *Plan) folded(rows string, how Measuring) string {
	if how.Kept == "" {
		return rows
	}
	return p.Folded(rows, how.Kept, how.Other)
}

// Largest is SQL for the groups in which a metric is largest over the whole range.
func (p *Plan) Largest(ctx context.Context, metric *query.Metric, count int) (string, error) {
	if !p.countsTimes() {
		p = p.Per(query.Whole)
	}
	s, err := p.series(ctx, []*query.Metric{metric}, false)
	if err != nil {
		return "", err
	}
	return p.SQL("SELECT tuple(0 $by) FROM ($rows) GROUP BY tuple() $by ORDER BY $amount DESC $by_order LIMIT $count",
		Parts{"rows": s.rows, "amount": s.amounts[0], "count": strconv.Itoa(count)}), nil
}

// Counted is SQL for the clock, user and the breakdown's aliases of the rows that Amounts measures for a metric.
func (p *Plan) Counted(ctx context.Context, metric query.Metric, how Measuring) (string, error) {
	rows, err := p.folding(how).MetricRows(ctx, metric)
	return p.folded(rows, how), err
}

// FormulaSQL works out a formula from the Amounts of some metrics. It is null where it divides by zero.
func FormulaSQL(f *query.Formula, metrics []*query.Metric) string {
	if f.Metric != nil {
		return amountName(slices.Index(metrics, f.Metric))
	}
	sql := arithmetic(f, metrics)
	if !f.Divides() { // or 0.1 + 0.2 would show the noise of floats
		sql = "round(" + sql + ", 9)"
	}
	return sql + " + 0" // which takes the sign off a zero
}

func arithmetic(f *query.Formula, metrics []*query.Metric) string {
	switch {
	case f.Metric != nil:
		return "toFloat64(" + FormulaSQL(f, metrics) + ")"
	case f.Operator == "":
		return fmt.Sprintf("toFloat64(%v)", f.Number)
	case f.Operator == "/":
		return "(" + arithmetic(f.Left, metrics) + " / nullIf(toFloat64(" + FormulaSQL(f.Right, metrics) + "), 0))"
	}
	return "(" + arithmetic(f.Left, metrics) + " " + f.Operator + " " + arithmetic(f.Right, metrics) + ")"
}
