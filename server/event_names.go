package server

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/segments"
)

const (
	maxDescription  = 500
	maxEventsListed = 1000
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/p/:project/event-names", Access: Viewer, Handle: listEventNames},
		formRoute("/event-names", Editor, nameEvent),
	)
}

type namedEvent struct {
	Event string
	Count uint64
	catalog.EventName
}

func (c *Call) storedEvents() (events []namedEvent, err error) {
	err = c.Project.DB.Each(c.Ctx(), "SELECT toString(event), count() AS seen FROM events GROUP BY event ORDER BY seen DESC, event LIMIT ?",
		[]any{maxEventsListed}, func(row clickhouse.Row) error {
			events = append(events, namedEvent{})
			return row.Scan(&events[len(events)-1].Event, &events[len(events)-1].Count)
		})
	return events, err
}

func listEventNames(c *Call) error {
	names, err := c.Project.EventNames().All(c.Ctx())
	if err != nil {
		return err
	}
	events, err := c.storedEvents()
	if err != nil {
		return err
	}
	for i, event := range events {
		events[i].EventName = names[event.Event]
		delete(names, event.Event)
	}
	for _, event := range slices.Sorted(maps.Keys(names)) {
		events = append(events, namedEvent{Event: event, EventName: names[event]})
	}
	return c.Show(http.StatusOK, "Event names", "event-names", events)
}

func nameEvent(c *Call) (string, error) {
	event, name := c.PostForm("event"), catalog.EventName{Label: strings.TrimSpace(c.PostForm("label")), Description: c.PostForm("description")}
	if event == "" || utf8.RuneCountInString(name.Label) > segments.MaxNameLength || utf8.RuneCountInString(name.Description) > maxDescription {
		return "", Refuse(http.StatusBadRequest, "An event's name has at most 80 letters, and its description 500.")
	}
	events, err := c.storedEvents()
	if err != nil {
		return "", err
	}
	if name.Label != event && slices.ContainsFunc(events, func(other namedEvent) bool { return other.Event == name.Label }) {
		return "", catalog.ErrExists
	}
	return "/event-names", c.Project.EventNames().Set(c.Ctx(), event, name)
}
