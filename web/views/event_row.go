package views

import (
	"footfall/query"
	"footfall/report"
	"footfall/web"
)

// eventRow is the data of the "event-row" template: some events and their filters, built like a funnel's step.
type eventRow struct {
	Lead          string
	Param, Filter string
	// Events are the readable forms of Names.
	Names, Events []string
	// AnyURL goes back to any event.
	AnyURL  string
	Filters *web.Block
}

func newEventRow(s *web.State, lead, param, filter string) eventRow {
	var events []string
	for _, text := range s.List(param) {
		events = append(events, query.Unescape(text))
	}
	return eventRow{
		Lead: lead, Param: param, Filter: filter, Names: events, Events: s.Names().Events(events),
		AnyURL: s.Link(param, ""), Filters: whereControl(s, filter, events),
	}
}

func whereControl(s *web.State, param string, events []string) *web.Block {
	return s.Controls().Filters(report.Param{Name: param, Label: "Where", Kind: report.FilterParam, Repeated: true}, events)
}
