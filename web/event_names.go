package web

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/catalog"
)

const mostEventsListed = 1000

// NamedEvent is a line of the list of events' names.
type NamedEvent struct {
	Event string
	Count int64
	catalog.EventName
}

// ListEvents gives the project's most frequent events, and after them any others that have been given a name.
func ListEvents(ctx context.Context, p *Page) (events []NamedEvent, err error) {
	s, err := p.NewState(ctx, reports.Find("trends"), nil)
	if err != nil {
		return nil, err
	}
	counts, err := countEvents(ctx, s)
	names := maps.Clone(s.EventNames)
	for _, row := range counts {
		events = append(events, NamedEvent{row.Event, row.Count, names[row.Event]})
		delete(names, row.Event)
	}
	for _, event := range slices.Sorted(maps.Keys(names)) {
		events = append(events, NamedEvent{Event: event, EventName: names[event]})
	}
	return events, err
}

type eventCount struct {
	Event string `column:"event"`
	Count int64  `column:"value"`
}

func countEvents(ctx context.Context, s *State) ([]eventCount, error) {
	if s.Extent.Empty() {
		return nil, nil
	}
	first := max(s.Extent.First, s.Extent.Last-query.MaxDays+1)
	table, err := s.Report.Answer(ctx, report.Request{Project: s.Project, Now: s.Now, Values: url.Values{
		"from": {first.String()}, "to": {s.Extent.Last.String()}, "interval": {"none"}, "everyone": {"true"},
		"by": {"event"}, "sort": {"-value"}, "limit": {strconv.Itoa(mostEventsListed)},
	}})
	return RowsOf[eventCount](table), err
}
