package web

import (
	"fmt"
	"net/url"

	"footfall/query"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/property"
)

// eventsShown is how many of the events that carry a property are named in its line.
const eventsShown = 3

func (p *Page) typeLabel(kind query.Type) string {
	return p.T(View{}.ChoiceLabel("type", string(kind)))
}

// PropertyRow is a line of the catalogue of properties.
type PropertyRow struct {
	Name, URL, Type string
	Types           []TypeChoice
	Count           int64
	// Coverage is for reading, and Width for its bar.
	Coverage, Width     string
	Events, FirstEvents []string
	MoreEvents          int
	Examples            []string
}

// TypeChoice is an entry of a menu of types. The empty Value leaves the type to the property's values.
type TypeChoice struct {
	Value  query.Type
	Label  string
	Chosen bool
}

// PropertyRows describes each property.
func (p *Page) PropertyRows(properties []property.Property, names catalog.EventNames) (rows []PropertyRow) {
	for _, found := range properties {
		breakdown := url.Values{
			"by": {query.JoinValues([]string{query.PropertyPrefix + found.Name})}, "top": {"20"},
			"filter": {query.PropertyPrefix + found.Name + ":set"},
		}
		row := PropertyRow{
			Name: found.Name, URL: WithQuery(p.ProjectURL("/trends"), breakdown),
			Type: p.typeLabel(found.Type), Types: p.typeChoices(found), Count: found.Count, Examples: found.Examples,
			Coverage: p.Format(report.Rate, found.Coverage), Width: fmt.Sprintf("%.1f%%", 100*found.Coverage),
		}
		if found.Coverage < 0.0005 { // it would round to none at all
			row.Coverage = "<0.1%"
		}
		for _, event := range found.Events {
			row.Events = append(row.Events, names.Of(event))
		}
		row.FirstEvents = row.Events[:min(len(row.Events), eventsShown)]
		row.MoreEvents = len(row.Events) - len(row.FirstEvents)
		rows = append(rows, row)
	}
	return rows
}

func (p *Page) typeChoices(found property.Property) []TypeChoice {
	choices := []TypeChoice{{Label: p.T("%s (detected)", p.typeLabel(found.Type))}}
	if found.Overridden {
		choices[0].Label = p.T("Detect from the values")
	}
	for _, kind := range query.PropertyTypes {
		choices = append(choices, TypeChoice{kind, p.typeLabel(kind), found.Overridden && kind == found.Type})
	}
	return choices
}
