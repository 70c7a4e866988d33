package alert

import (
	"strings"
	"time"

	"footfall/store"
	"footfall/store/catalog"
)

// payload is the body of a webhook call.
type payload struct {
	Text string `json:"text"`
	// Markdown is always false, which tells Slack to take the text as it is.
	Markdown bool `json:"mrkdwn"`

	ID      string    `json:"id"`
	Event   Event     `json:"event"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Alert   string    `json:"alert,omitempty"`
	Rule    Rule      `json:"rule,omitzero"`
	Reading
	URL string `json:"url,omitempty"`
}

// inert keeps chat servers from reading links and mentions into a name. A zero-width space breaks the forms that have
// no escape.
var inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "](", "]\u200b(")

func (w Watcher) payloadOf(p *store.Project, m *Message, names catalog.EventNames) payload {
	body := payload{
		ID: m.ID, Event: m.Event, Time: m.Time.In(p.Location), Project: p.Name, Alert: m.Name, Rule: m.Rule,
		Reading: m.Reading,
	}
	text := "[" + p.Name + "] "
	if m.Name != "" {
		text += m.Name + ": "
	}
	body.Text = inert.Replace(text + w.Describe(m, names, p.Location))
	if site := strings.TrimRight(p.Store.Config.PublicURL, "/"); site != "" {
		body.URL = site + "/p/" + p.Name + "/alerts"
		body.Text += " " + body.URL
	}
	return body
}
