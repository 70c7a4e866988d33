package why

import (
	"math"
	"slices"

	"footfall/report"
	"footfall/report/why/cause"
)

// The causes of the rows that follow the findings, so that the effects add up to the change.
const (
	Open cause.Kind = "open"
	Rest cause.Kind = "rest"
)

type explanation struct {
	cells
	metric    Metric
	q, before *report.Query
	isVersion []bool
}

func (w explanation) isRate() bool { return w.metric.Column.Type == report.Rate }

func (w explanation) value(tally cause.Tally) any {
	if w.isRate() {
		return report.Ratio(tally.Hits, tally.Users)
	}
	return int64(tally.Users)
}

func (w explanation) change(pair cause.Pair) float64 {
	return report.Float(w.value(pair.Now)) - report.Float(w.value(pair.Before))
}

func (w explanation) columns() []report.Column {
	kind := w.metric.Column.Type
	return w.q.Columns(nil,
		report.Column{Name: "cause", Label: "Cause", Type: report.Text, Key: true},
		report.Column{Name: "before", Label: "Before", Type: kind},
		report.Column{Name: "now", Label: "Now", Type: kind},
		report.Column{Name: "users_before", Label: "Users before", Type: report.Integer},
		report.Column{Name: "users_now", Label: "Users now", Type: report.Integer},
		report.Column{Name: "peers", Label: "Peers", Type: kind, Help: "The rate that the group is judged against."},
		report.Column{Name: "effect", Label: "Effect", Type: kind,
			Help: "What the group added to the change, beyond moving as the rest did."},
		report.Column{Name: "share", Label: "Share of the change", Type: report.Rate})
}

func (w explanation) table() *report.Table {
	total := cause.Sum(w.shown, cause.Everyone)
	table := &report.Table{Columns: w.columns(), Meta: report.Meta{Extra: map[string]any{"totals": w.totals(total)}}}
	if total.Before.Users == 0 || total.Now.Users == 0 && (w.isRate() || w.q.Plan.From > w.q.Plan.Horizon) {
		return table
	}
	left := w.change(total)
	add := func(f cause.Finding, group cause.Pair) {
		var effect any = f.Effect
		if !w.isRate() {
			effect = int64(math.Round(f.Effect))
		}
		left -= report.Float(effect)
		row := make([]any, len(w.q.Plan.By))
		for _, term := range f.Terms {
			row[term.Dimension] = term.Value
		}
		table.Rows = append(table.Rows, append(row, string(f.Kind), w.value(group.Before), w.value(group.Now),
			int64(group.Before.Users), int64(group.Now.Users), w.peers(f, total), effect,
			report.Ratio(report.Float(effect), w.change(total))))
	}
	findings := w.findings()
	for _, f := range findings {
		add(f, cause.Sum(w.shown, f.Covers))
	}
	if fair := cause.Sum(w.fair, cause.Everyone); fair != total {
		add(cause.Finding{Kind: Open, Effect: fair.Before.Rate() - total.Before.Rate()}, total)
	}
	add(cause.Finding{Kind: Rest, Effect: left}, cause.Sum(w.shown, outside(findings)))
	return table
}

func (w explanation) findings() []cause.Finding {
	return cause.Explain(cause.Question{Cells: w.fair, IsRate: w.isRate(), IsVersion: w.isVersion})
}

func outside(findings []cause.Finding) func(values []string) bool {
	return func(values []string) bool {
		return !slices.ContainsFunc(findings, func(f cause.Finding) bool { return f.Covers(values) })
	}
}

func (w explanation) totals(total cause.Pair) Totals {
	evidence := cause.CountEvidence(total)
	if w.isRate() {
		evidence = cause.GapEvidence(total.Before, total.Now)
	}
	return Totals{
		Before: w.value(total.Before), Now: w.value(total.Now), UsersBefore: int64(total.Before.Users),
		UsersNow:     int64(total.Now.Users),
		BaselineFrom: w.before.Plan.From, BaselineTo: w.before.Plan.To, Notable: evidence > cause.Notable,
	}
}

// peers is, for a release, the earlier rate of such users on other versions. For a mix, it is the rate
// of all others in the period in which the group had the larger share.
func (w explanation) peers(f cause.Finding, total cause.Pair) any {
	switch f.Kind {
	case cause.Release:
		return w.value(cause.Sum(w.shown, func(values []string) bool { return f.ArePeers(values, w.isVersion) }).Before)
	case cause.Mix:
		others := cause.Sum(w.shown, func(values []string) bool { return !f.Covers(values) })
		if others.Now.Users/total.Now.Users < others.Before.Users/total.Before.Users {
			return w.value(others.Now)
		}
		return w.value(others.Before)
	default:
		return nil
	}
}
