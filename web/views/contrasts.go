package views

import (
	"net/url"
	"slices"
	"strings"

	"footfall/report"
	"footfall/report/drivers"
	"footfall/web"
)

// The parts that the pages of package drivers share.

const mostFindings = 8

// findingList is the data of the "contrasts" template.
type findingList struct {
	Findings []contrast
	Footnote string
}

// contrast is a finding that sets two shares against each other.
type contrast struct {
	Rank             int
	Good             bool
	Term             web.Option
	Detail, Sentence string
	Bars             []contrastBar
	Segment          *segmentForm
}

type contrastBar struct {
	Label, Share, Users, URL string
	// Length is in per cent.
	Length float64
}

func newContrastBar(r *web.Result, label string, share float64, users web.Datum) contrastBar {
	return contrastBar{label, r.Format(report.Rate, share), r.Count(users.Int()), r.People().Of(users), 100 * share}
}

// segmentForm saves the people behind a number.
type segmentForm struct{ Action, People, Name string }

// segmentOf is nil for a reader who may not save segments.
func segmentOf(r *web.Result, users web.Datum, name string) *segmentForm {
	list, err := url.Parse(r.People().Of(users))
	if err != nil || list.RawQuery == "" || !r.CanEdit {
		return nil
	}
	return &segmentForm{r.ProjectURL("/segments"), list.RawQuery, strings.ReplaceAll(name, ",", "")}
}

// noFindings is the data of the "no-findings-card" template, which stands where there are no findings.
type noFindings struct {
	Title, Text string
	Link        web.Option
}

// dropSearchNote leaves the note on a search to the part that shows its findings, so that panels have it too.
func dropSearchNote(_ *web.State, table *report.Table) {
	table.Meta.Notes = slices.DeleteFunc(slices.Clone(table.Meta.Notes), func(note string) bool {
		return slices.Contains([]string{drivers.Association, drivers.TooFew, drivers.OneOutcome, drivers.NothingToShow}, note)
	})
}

func timesPhrase(s *web.State, atLeast int64) string {
	if atLeast == 1 {
		return s.T("at least once")
	}
	return s.T("at least %d times", atLeast)
}

func describeFactorKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	switch {
	case key.Value == "" || key.Column == "kind":
		*fact = web.Option{}
	case key.Column == "at_least":
		*fact = web.Option{Label: timesPhrase(count.State, int64(key.Number()))}
	case key.Column == "field":
		*fact = web.Option{Field: count.T("Field"), Label: count.Names().Field(key.Value)}
	}
}

// withoutRowFilters is for a report whose filters would not keep a row, but change what it counts.
func withoutRowFilters(grid *web.Grid) *web.Grid {
	for _, cells := range grid.Rows {
		cells[0].URL, cells[0].Title = "", cells[0].Text
	}
	return grid
}
