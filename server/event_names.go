package server

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/store/catalog"
	"footfall/store/segments"
	"footfall/web"
)

const maxDescription = 500

func listEventNames(c *Call) error {
	events, err := web.ListEvents(c.Ctx(), c.Page())
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Event names", "event-names", events)
}

func nameEvent(c *Call) (string, error) {
	event, name := c.PostForm("event"), catalog.EventName{
		Label: strings.TrimSpace(c.PostForm("label")), Description: c.PostForm("description"),
	}
	if event == "" || utf8.RuneCountInString(name.Label) > segments.MaxNameLength ||
		utf8.RuneCountInString(name.Description) > maxDescription {
		return "", Refuse(http.StatusBadRequest, "An event's name has at most 80 letters, and its description 500.")
	}
	events, err := web.ListEvents(c.Ctx(), c.Page())
	if err != nil {
		return "", err
	}
	if name.Label != event && slices.ContainsFunc(events,
		func(other web.NamedEvent) bool { return other.Count > 0 && other.Event == name.Label }) {
		return "", catalog.ErrExists
	}
	return "/event-names", c.Project.EventNames().Set(c.Ctx(), event, name)
}
