package drivers

import "footfall/report"

// The notes, of which an answer has exactly one.
const (
	Association = "This shows association, not cause: getting more users to do something may not change what they " +
		"do next. Only an experiment can tell."
	TooFew         = "There are too few users to look for a difference."
	OneOutcome     = "All of these users had the same outcome, so nothing can separate them."
	NothingToShow  = "Nothing separates the outcomes by more than chance would."
	summaryInExtra = "summary"
)

// Summary describes a search.
type Summary struct {
	// Users were searched, and WithOutcome of them had the outcome.
	Users       int64 `json:"users"`
	WithOutcome int64 `json:"with_outcome"`
	// Tried is the number of thresholds and values that the correction is for.
	Tried int `json:"tried"`
	Found int `json:"found"`
}

// SummaryOf returns a table's summary. One of several segments has none.
func SummaryOf(table *report.Table) (Summary, bool) {
	summary, has := table.Meta.Extra[summaryInExtra].(Summary)
	return summary, has
}

// Note says in English how to read the findings, or why there are none.
func (s Summary) Note() string {
	switch {
	case s.Users < FewestUsers:
		return TooFew
	case s.WithOutcome == 0 || s.WithOutcome == s.Users:
		return OneOutcome
	case s.Found == 0:
		return NothingToShow
	}
	return Association
}

func (s Summary) meta() report.Meta {
	return report.Meta{Notes: []string{s.Note()}, Extra: map[string]any{summaryInExtra: s}}
}

var pValueColumn = report.Column{
	Name: "p_value", Label: "p-value", Type: report.Number,
	Help: "The chance of so large a difference without any association, corrected for all that were tried.",
}
