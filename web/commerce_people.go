package web

import (
	"strconv"
	"strings"

	"footfall/report"
	"footfall/report/commerce"
)

// describeCommerceKey puts a key of a commerce report into words, and reports whether it did. It empties one that says nothing new.
func (r *Result) describeCommerceKey(fact *Option, name, value string) bool {
	switch step, _ := strconv.Atoi(value); {
	case name == "name" || name == "coupon_id":
		*fact = Option{}
	case name == "step" && step >= 1 && step <= len(shopSteps):
		*fact = Option{Label: r.T(shopSteps[step-1])}
	case name == "milestone" || name == "after":
		fact.Label = r.T(stages[value].label)
	default:
		return false
	}
	return true
}

// commerceDays names the days of a summary's window, which are not those of its range. It is empty for any other count.
func (r *Result) commerceDays(meta report.Meta, count string) string {
	for _, window := range commerce.Windows {
		switch {
		case r.Report.Name != "summary" || !strings.HasSuffix(count, window.Suffix):
		case window.Days == 0:
			return r.T("Until %s", r.Day(meta.To))
		default:
			return r.Days(meta.To-window.Days+1, meta.To)
		}
	}
	return ""
}
