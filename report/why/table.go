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

func (w explanation) columns() []report.Column {
	figure := func(name, label, help string) report.Column {
		return report.Column{Name: name, Label: label, Help: help, Type: w.metric.Column.Type, Shown: w.metric.Column.Shown}
	}
	columns := []report.Column{
		{Name: "cause", Label: "Cause", Type: report.Text, Key: true},
		figure("before", "Before", ""), figure("now", "Now", ""),
		{Name: "users_before", Label: "Users before", Type: report.Integer},
		{Name: "users_now", Label: "Users now", Type: report.Integer},
		figure("peers", "Peers", "The rate that the group is judged against."),
		figure("effect", "Effect", "What the group added to the change, beyond moving as the rest did."),
		{Name: "share", Label: "Share of the change", Type: report.Rate},
	}
	if w.splitsEffects() {
		columns = append(columns, figure("mix_effect", "Mix effect", MixHelp), figure("rate_effect", "Rate effect", RateHelp))
	}
	return w.q.Columns(nil, columns...)
}

// The two parts of a change in a ratio.
const (
	MixHelp  = "The part of the change that comes from groups growing or shrinking."
	RateHelp = "The part of the change that comes from the figure moving within groups."
)

func (w explanation) table() *report.Table {
	total := cause.Sum(w.shown, cause.Everyone)
	table, totals := &report.Table{Columns: w.columns()}, w.totals(total)
	if w.isComparable(total) {
		var mix float64
		if table.Rows, mix = w.rows(total); w.splitsEffects() {
			totals.MixEffect, totals.RateEffect = w.cell(mix, w.size(total)), w.cell(w.change(total)-mix, w.size(total))
		}
	}
	table.Meta.Extra = map[string]any{"totals": totals}
	return table
}

func (w explanation) isComparable(total cause.Pair) bool {
	if w.metric.isRatio {
		return total.Before.Size != 0 && total.Now.Size != 0
	}
	return total.Before != cause.Tally{} && w.q.Plan.From <= w.q.Plan.Horizon
}

func (w explanation) size(total cause.Pair) float64 {
	return max(math.Abs(report.Float(w.value(total.Before))), math.Abs(report.Float(w.value(total.Now))))
}

// rows also adds up the effects of the mix.
func (w explanation) rows(total cause.Pair) (rows [][]any, mix float64) {
	size := w.size(total)
	change := report.Float(w.cell(w.change(total), size))
	left := change
	add := func(f cause.Finding, test func(values []string) bool) {
		effect, group, row := w.cell(f.Effect, size), cause.Sum(w.shown, test), make([]any, len(w.q.Plan.By))
		left, mix = left-report.Float(effect), mix+f.MixEffect
		for _, term := range f.Terms {
			row[term.Dimension] = term.Value
		}
		usersBefore, usersNow := w.usersOf(test)
		row = append(row, string(f.Kind), w.value(group.Before), w.value(group.Now), usersBefore, usersNow,
			w.peers(f, total), effect, report.Ratio(report.Float(effect), change))
		if w.splitsEffects() {
			row = append(row, w.cell(f.MixEffect, size), w.cell(f.Effect-f.MixEffect, size))
		}
		rows = append(rows, row)
	}
	findings := w.findings()
	for _, f := range findings {
		add(f, f.Covers)
	}
	if fair := cause.Sum(w.fair, cause.Everyone); fair != total {
		add(cause.Finding{Kind: Open, Effect: fair.Before.Rate() - total.Before.Rate()}, cause.Everyone)
	}
	add(cause.Finding{Kind: Rest, Effect: left}, outside(findings))
	return rows, mix
}

func (w explanation) findings() []cause.Finding {
	return cause.Explain(cause.Question{Cells: w.fair, IsRate: w.metric.isRatio, IsVersion: w.isVersion})
}

func outside(findings []cause.Finding) func(values []string) bool {
	return func(values []string) bool {
		return !slices.ContainsFunc(findings, func(f cause.Finding) bool { return f.Covers(values) })
	}
}

func (w explanation) totals(total cause.Pair) Totals {
	evidence := cause.TotalEvidence(total, w.metric.isRatio)
	usersBefore, usersNow := w.usersOf(cause.Everyone)
	return Totals{
		Before: w.value(total.Before), Now: w.value(total.Now), UsersBefore: usersBefore, UsersNow: usersNow,
		Column: w.metric.Column, Filterable: w.filterable(),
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
		if others.Now.Size/total.Now.Size < others.Before.Size/total.Before.Size {
			return w.value(others.Now)
		}
		return w.value(others.Before)
	default:
		return nil
	}
}

func (w explanation) filterable() (names []string) {
	for _, dim := range w.q.Plan.By {
		if dim.Dimension || w.isTrend() {
			names = append(names, dim.Name)
		}
	}
	return names
}
