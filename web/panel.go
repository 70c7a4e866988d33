package web

import (
	"net/url"
)

// Panel is the data of the "panel-frame" template: a card that fetches its own content.
type Panel struct {
	// Title is translated already. URL is the full report, and Source the fragment.
	Title, URL, Source string
	// Class is "wide", "half" or empty for a third. "optional" removes a panel that has nothing to show.
	Class string
	// Part names what to show of a source that several panels share.
	Part string
}

// NewPanel makes a panel of a report. Result.RunPanel lists what show takes.
func (p *Page) NewPanel(title, name, show string, values url.Values) Panel {
	return Panel{
		Title: title, URL: WithQuery(p.ProjectURL("/"+name), values),
		Source: WithQuery(p.ProjectURL("/panels/"+name), Changed(values, "show", show)),
	}
}
