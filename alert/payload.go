package alert

import (
	"context"
	"strings"
	"time"

	"footfall/channel"
	"footfall/store"
)

// payload is the body of a call to a plain webhook.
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

func (w Watcher) compose(ctx context.Context, p *store.Project, m *Message) (channel.Message, error) {
	names, err := p.EventNames().All(ctx)
	message := channel.Message{ID: m.ID, Text: "[" + p.Name + "] "}
	if m.Name != "" {
		message.Text += m.Name + ": "
	}
	// A line break in a filter's value must not pass for the start of another message.
	message.Text += strings.ReplaceAll(w.Describe(m, names, p.Location), "\n", " ")
	if site := strings.TrimRight(p.Store.Config.PublicURL, "/"); site != "" {
		message.URL = site + "/p/" + p.Name + "/alerts"
	}
	message.Payload = func(text string) any {
		return payload{
			Text: text, ID: m.ID, Event: m.Event, Time: m.Time.In(p.Location), Project: p.Name, Alert: m.Name,
			Rule: m.Rule, Reading: m.Reading, URL: message.URL,
		}
	}
	return message, err
}
