package web

import (
	"context"
	"fmt"
	"math"
	"slices"

	"footfall/report"
	"footfall/report/cause"
)

// whyFinding is one row of the "why-findings" template.
type whyFinding struct {
	// Rank is 0 for the rows that name no group, which have a Title instead of Terms.
	Rank                   int
	Title, Cause, Sentence string
	Terms                  []Option
	Effect, Share, Tone    string
	URL                    string
	// People open the group's users in the two periods.
	People []Option
	// Length is the bar's, in per cent of the longest.
	Length float64
}

var whyCauses = map[cause.Kind]string{cause.Rate: "Rate changed", cause.Release: "New version", cause.Mix: "Mix of users"}

// whyRow reads a row of the why report by the names of its columns.
type whyRow struct {
	*Result
	cells []any
}

func (w whyRow) cell(name string) any { return w.cells[w.Table.Index(name)] }

func (w whyRow) number(name string) float64 { return report.Float(w.cell(name)) }

func (w whyRow) text(name string) string {
	return w.Format(w.Table.Columns[w.Table.Index(name)].Type, w.cell(name))
}

func (w whyRow) kind() cause.Kind { return cause.Kind(w.cell("cause").(string)) }

func whyFindings(_ context.Context, r *Result) (*Block, error) {
	largest := math.SmallestNonzeroFloat64
	for _, cells := range r.Table.Rows {
		largest = max(largest, math.Abs(whyRow{r, cells}.number("effect")))
	}
	var findings []whyFinding
	for i, cells := range r.Table.Rows {
		row := whyRow{r, cells}
		effect := row.number("effect")
		finding := whyFinding{
			Cause: r.T(whyCauses[row.kind()]), Sentence: row.sentence(), Share: row.share(),
			People: row.people(), Effect: r.signed(effect), Length: 100 * (math.Abs(effect) / largest),
		}
		switch {
		case row.kind() == report.WhyOpen:
			finding.Title = r.T("Attempts still open")
		case row.kind() == report.WhyRest && row.isEveryone():
			finding.Title = r.T("No group stands out")
		case row.kind() == report.WhyRest:
			finding.Title = r.T("Everyone else")
		default:
			finding.Rank, finding.Tone = i+1, map[bool]string{true: "good", false: "bad"}[effect > 0]
			finding.Terms, finding.URL = row.group()
		}
		findings = append(findings, finding)
	}
	return &Block{"why-findings", findings}, nil
}

func (w whyRow) people() (links []Option) {
	labels := map[string]string{"users_before": w.T("Users before: %s", w.text("users_before")), "users_now": w.T("Users now: %s", w.text("users_now"))}
	for _, column := range []string{"users_before", "users_now"} {
		if address := LinkToPeople(w.Result, w.cells, w.Table.Index(column)); address != "" && w.kind() != report.WhyOpen {
			links = append(links, Option{Label: labels[column], URL: address})
		}
	}
	return links
}

func (w whyRow) isEveryone() bool {
	totals := w.whyTotals()
	return w.cell("users_before") == totals.UsersBefore && w.cell("users_now") == totals.UsersNow
}

// group names the row's combination, and links to the metric's own report filtered to it.
func (w whyRow) group() (terms []Option, address string) {
	metric := w.whyMetric()
	values := changed(w.whyQuestion(metric), []string{"compare", "previous"})
	if w.Get("baseline") != "" { // the report would compare with other days than these
		values.Set("compare", "none")
	}
	for i, column := range w.Table.Columns[:w.Table.Index("cause")] {
		if value, named := w.cells[i].(string); named {
			terms = append(terms, Option{Field: w.FieldLabel(column.Name, column.Label), Label: w.Format(report.Text, value)})
			values["filter"] = append(slices.Clip(values["filter"]), FilterFor(column.Name, value))
		}
	}
	return terms, withQuery(w.ProjectURL("/"+metric.Report), values)
}

func (w whyRow) sentence() string {
	metric, before, now := w.T(w.whyMetric().Column.Label), w.text("before"), w.text("now")
	switch w.kind() {
	case cause.Count:
		if w.number("before") == 0 {
			return w.T("This group had nobody before, and has %s users now.", now)
		}
		return w.T("This group went from %s to %s users.", before, now)
	case cause.Rate:
		return w.T("%s went from %s to %s in this group, which has %s users now.", metric, before, now, w.text("users_now"))
	case cause.Release:
		return w.T("%s is %s among these %s users. Their peers on other versions had %s before.", metric, now, w.text("users_now"), w.text("peers"))
	case cause.Mix:
		return w.mixSentence(metric)
	case report.WhyOpen:
		return w.T("The latest attempts have not had their full time. In the earlier period, this much conversion came after the same point.")
	}
	switch {
	case !w.isEveryone() && before == now:
		return w.T("%s stayed at %s outside the groups above.", metric, now)
	case !w.isEveryone():
		return w.T("%s went from %s to %s outside the groups above.", metric, before, now)
	case w.whyTotals().Notable:
		return w.T("No group moved clearly more than the others. The cause may affect everyone, or lie in another dimension.")
	}
	return w.T("No group moved beyond random variation. A longer range can show smaller causes.")
}

func (w whyRow) mixSentence(metric string) string {
	totals, rate := w.whyTotals(), w.text("now")
	before, now := w.number("users_before")/float64(totals.UsersBefore), w.number("users_now")/float64(totals.UsersNow)
	if before > now {
		rate = w.text("before")
	}
	return w.T("This group went from %s to %s of the users. %s is %s in it, against %s for everyone else.",
		w.Format(report.Rate, before), w.Format(report.Rate, now), metric, rate, w.text("peers"))
}

func (w whyRow) share() string {
	switch percent := math.Round(100 * w.number("share")); {
	case w.cell("share") == nil:
		return ""
	case percent < 0:
		return w.T("Against the change")
	case percent > 100:
		return w.T("More than the whole change")
	default:
		return w.T("%s of the change", fmt.Sprintf("%.0f%%", math.Abs(percent)))
	}
}

// signed writes a difference in the metric: users, or points of a rate.
func (r *Result) signed(difference float64) string {
	size := math.Round(math.Abs(difference))
	text := r.Count(int64(size))
	if r.whyMetric().Column.Type == report.Rate {
		size = math.Round(1000*math.Abs(difference)) / 10
		text = fmt.Sprintf("%.1f", size) + r.T(" pt")
	}
	switch {
	case size == 0:
		return text
	case difference < 0:
		return "−" + text
	}
	return "+" + text
}
