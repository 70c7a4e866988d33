package views

import (
	"fmt"
	"math"

	"footfall/query"
	"footfall/report"
	"footfall/report/why"
	"footfall/report/why/cause"
)

func (w whyRow) namesVersion() bool {
	for i, column := range w.Table.Columns[:w.cells.Cause.Index] {
		field, _ := query.EventFields.Find(column.Name)
		if field.Type == query.Version && w.cells.Cause.Row[i] != nil {
			return true
		}
	}
	return false
}

func (w whyRow) sentence() string {
	metric, before, now := whyColumn(w.Result).Label, w.text(w.cells.Before), w.text(w.cells.Now)
	switch w.kind() {
	case cause.Count:
		if w.isTrend() {
			return w.T("%s went from %s to %s in this group.", metric, before, now)
		}
		if w.cells.Before.Float() == 0 {
			return w.T("This group had nobody before, and has %s users now.", now)
		}
		if w.namesVersion() {
			return w.T("This group went from %s to %s users, and other versions did not make up the loss.", before, now)
		}
		return w.T("This group went from %s to %s users.", before, now)
	case cause.Rate:
		return w.T("%s went from %s to %s in this group, which has %s users now.", metric, before, now,
			w.count(w.cells.UsersNow))
	case cause.Release:
		return w.T("%s is %s among these %s users. Their peers on other versions had %s before.", metric, now,
			w.count(w.cells.UsersNow), w.text(w.cells.Peers))
	case cause.Mix:
		return w.mixSentence(metric)
	case why.Open:
		return w.T("The latest attempts have not had their full time. In the earlier period, this much conversion came after the same point.")
	}
	switch {
	case !w.isEveryone() && before == now:
		return w.T("%s stayed at %s outside the groups above.", metric, now)
	case !w.isEveryone():
		return w.T("%s went from %s to %s outside the groups above.", metric, before, now)
	case whyTotals(w.Result).Notable:
		return w.T("No group moved clearly more than the others. The cause may affect everyone, or lie in another dimension.")
	}
	return w.T("No group moved beyond random variation. A longer range can show smaller causes.")
}

func (w whyRow) mixSentence(metric string) string {
	if w.isTrend() {
		return w.T("This group’s share of the total changed. %s went from %s to %s in it, against %s for everyone else.",
			metric, w.text(w.cells.Before), w.text(w.cells.Now), w.text(w.cells.Peers))
	}
	totals, rate := whyTotals(w.Result), w.text(w.cells.Now)
	before, now := w.cells.UsersBefore.Float()/float64(totals.UsersBefore),
		w.cells.UsersNow.Float()/float64(totals.UsersNow)
	if before > now {
		rate = w.text(w.cells.Before)
	}
	return w.T("This group went from %s to %s of the users. %s is %s in it, against %s for everyone else.",
		w.Format(report.Rate, before), w.Format(report.Rate, now), metric, rate, w.text(w.cells.Peers))
}

func (w whyRow) share() string {
	switch percent := math.Round(100 * w.cells.Share.Float()); {
	case w.cells.Share.Value() == nil:
		return ""
	case percent < 0:
		return w.T("Against the change")
	case percent > 100:
		return w.T("More than the whole change")
	default:
		return w.T("%s of the change", fmt.Sprintf("%.0f%%", math.Abs(percent)))
	}
}
