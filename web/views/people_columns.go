package views

import (
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/web"
)

// usualColumns are the dimensions that a list of people shows until others are chosen. Its download has them all.
var usualColumns = []string{"platform", "os", "version", "channel", "country", "city"}

func preparePeople(s *web.State, values url.Values) {
	unit := values.Get(report.CountBy.Name)
	if values.Has("of") { // the count decides
		counted, _ := url.ParseQuery(values.Get("query"))
		unit, s.View.Hidden = counted.Get(report.CountBy.Name), append(slices.Clip(s.View.Hidden), report.CountBy.Name)
	} else if unit == query.Sessions.Name { // the menu has carried it here
		values.Del(report.CountBy.Name)
		unit = ""
	}
	if s.CountIn(unit); values.Get("columns") != "" {
		s.View.KeepsBlankColumns = true
		return
	}
	for _, field := range query.EventFields.Dimensions().Without(usualColumns...) {
		s.View.Omitted = append(s.View.Omitted, field.Name)
	}
}

// columnChoice is the data of the menu of a list's columns.
type columnChoice struct {
	Source string
	Names  []string
	// Shown each link to their removal.
	Shown    []web.Option
	ResetURL string
}

// Columns returns nil for a list of buyers, whose columns are fixed.
func (h peopleHead) Columns() *columnChoice {
	if h.Table.Index("buyer") >= 0 {
		return nil
	}
	choice := &columnChoice{Source: h.Export().URL("/fields"), Names: h.shownFields()}
	for i, name := range choice.Names {
		rest := "none"
		if len(choice.Names) > 1 {
			rest = query.JoinValues(web.Without(choice.Names, i))
		}
		choice.Shown = append(choice.Shown, web.Option{Label: h.Names().Field(name), URL: h.Link("columns", rest, "sort", "")})
	}
	if h.Get("columns") != "" {
		choice.ResetURL = h.Link("columns", "", "sort", "")
	}
	return choice
}

// shownFields leaves out the usual columns that the table hides for being blank.
func (h peopleHead) shownFields() []string {
	if h.Get("columns") != "" {
		return h.Controls().For("columns").Data.(*web.Control).Chosen()
	}
	usual := slices.Clone(usualColumns)
	if h.Table.Meta.Unit.Field != "" {
		usual = []string{}
		for _, column := range h.Table.Columns {
			if query.IsLookupName(column.Name) {
				usual = append(usual, column.Name)
			}
		}
	}
	return slices.DeleteFunc(usual, func(name string) bool {
		i := h.Table.Index(name)
		return !slices.ContainsFunc(h.Table.Rows, func(row []any) bool { return row[i] != "" })
	})
}
