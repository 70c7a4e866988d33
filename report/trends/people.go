package trends

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

func countNames() map[string]string {
	names := map[string]string{"numerator": "Users", "denominator": "Users"}
	for place := range MaxMetrics {
		names[Numbered("value", place)] = "Users"
	}
	return names
}

// countsUsers is true of the columns that are metrics. Whatever one measures, it opens the users behind its events.
func countsUsers(values url.Values, c *report.Count) bool {
	if Divides(values) {
		return c.Column == "numerator" || c.Column == "denominator"
	}
	for place := range CountMetrics(values) {
		if c.Column == Numbered("value", place) {
			return true
		}
	}
	return false
}

func people(ctx context.Context, q *report.Query, c *report.Count) (users []uint64, _ error) {
	t, err := newTrend(ctx, q)
	if err != nil {
		return nil, err
	}
	period, err := t.periodOf(c)
	if err != nil {
		return nil, err
	}
	figure := t.figures[slices.IndexFunc(t.columns, func(column report.Column) bool { return column.Name == c.Column })]
	for _, metric := range query.MetricsOf(figure.Formula) {
		rows, err := q.Plan.Counted(ctx, *metric, t.how)
		if err != nil {
			return nil, err
		}
		found, err := c.UsersOf(ctx, q.Plan, rows, period+" AND "+plan.IsMeasured(metric))
		if err != nil {
			return nil, err
		}
		users = append(users, found...)
	}
	return users, nil
}

// periodOf is the condition that a row counts in a count's period.
func (t *trend) periodOf(c *report.Count) (string, error) {
	p := t.Plan
	text, given := c.Text("period")
	if given && p.Interval == query.Hourly {
		hour, err := time.Parse(time.RFC3339, text)
		if err != nil || !slices.ContainsFunc(p.Hours(), hour.Equal) {
			return "", query.Invalid("at", "%s: %q begins no period of the range", "period", text)
		}
		relation := map[bool]string{false: "=", true: "<="}[t.how.Cumulative]
		return fmt.Sprint(p.SQL("$period ", nil), relation, query.HourNumber(hour.In(p.Now.Location()))), nil
	}
	days := c.Within(p, "period")
	if t.how.Cumulative {
		days = days.Days(p.From, days.To)
	}
	return days.SQL("day BETWEEN $from AND $to", nil), nil
}
