package report

import (
	"math"
	"slices"

	"footfall/report/cause"
)

// The causes of the rows that follow the findings, so that the effects add up to the change.
const (
	WhyOpen cause.Kind = "open"
	WhyRest cause.Kind = "rest"
)

type whyTable struct {
	whyCells
	metric    WhyMetric
	q, before *Query
	isVersion []bool
}

func (w whyTable) isRate() bool { return w.metric.Column.Type == Rate }

func (w whyTable) value(tally cause.Tally) any {
	if w.isRate() {
		return Ratio(tally.Hits, tally.Users)
	}
	return int64(tally.Users)
}

func (w whyTable) change(pair cause.Pair) float64 {
	return Float(w.value(pair.Now)) - Float(w.value(pair.Before))
}

func (w whyTable) columns() []Column {
	kind := w.metric.Column.Type
	return w.q.Columns(nil,
		Column{Name: "cause", Label: "Cause", Type: Text, Key: true},
		Column{Name: "before", Label: "Before", Type: kind},
		Column{Name: "now", Label: "Now", Type: kind},
		Column{Name: "users_before", Label: "Users before", Type: Integer},
		Column{Name: "users_now", Label: "Users now", Type: Integer},
		Column{Name: "peers", Label: "Peers", Type: kind, Help: "The rate that the group is judged against."},
		Column{Name: "effect", Label: "Effect", Type: kind, Help: "What the group added to the change, beyond moving as the rest did."},
		Column{Name: "share", Label: "Share of the change", Type: Rate})
}

func (w whyTable) table() *Table {
	total := cause.Sum(w.shown, cause.Everyone)
	table := &Table{Columns: w.columns(), Meta: Meta{Extra: map[string]any{"totals": w.totals(total)}}}
	if total.Before.Users == 0 || total.Now.Users == 0 && (w.isRate() || w.q.From > w.q.Horizon) {
		return table
	}
	left := w.change(total)
	add := func(f cause.Finding, group cause.Pair) {
		var effect any = f.Effect
		if !w.isRate() {
			effect = int64(math.Round(f.Effect))
		}
		left -= Float(effect)
		row := make([]any, len(w.q.By))
		for _, term := range f.Terms {
			row[term.Dimension] = term.Value
		}
		table.Rows = append(table.Rows, append(row, string(f.Kind), w.value(group.Before), w.value(group.Now),
			int64(group.Before.Users), int64(group.Now.Users), w.peers(f, total), effect, Ratio(Float(effect), w.change(total))))
	}
	findings := w.findings()
	for _, f := range findings {
		add(f, cause.Sum(w.shown, f.Covers))
	}
	if fair := cause.Sum(w.fair, cause.Everyone); fair != total {
		add(cause.Finding{Kind: WhyOpen, Effect: fair.Before.Rate() - total.Before.Rate()}, total)
	}
	add(cause.Finding{Kind: WhyRest, Effect: left}, cause.Sum(w.shown, outside(findings)))
	return table
}

func (w whyTable) findings() []cause.Finding {
	return cause.Explain(cause.Question{Cells: w.fair, IsRate: w.isRate(), IsVersion: w.isVersion})
}

func outside(findings []cause.Finding) func(values []string) bool {
	return func(values []string) bool {
		return !slices.ContainsFunc(findings, func(f cause.Finding) bool { return f.Covers(values) })
	}
}

func (w whyTable) totals(total cause.Pair) WhyTotals {
	evidence := cause.CountEvidence(total)
	if w.isRate() {
		evidence = cause.GapEvidence(total.Before, total.Now)
	}
	return WhyTotals{
		Before: w.value(total.Before), Now: w.value(total.Now), UsersBefore: int64(total.Before.Users), UsersNow: int64(total.Now.Users),
		BaselineFrom: w.before.From, BaselineTo: w.before.To, Notable: evidence > cause.Notable,
	}
}

// peers is, for a release, the earlier rate of such users on other versions. For a mix, it is the rate
// of all others in the period in which the group had the larger share.
func (w whyTable) peers(f cause.Finding, total cause.Pair) any {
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
