package alert

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"footfall/channel"
	"footfall/store"
	"footfall/workspace"
)

const keptMessages = 200

// Event is what a message tells of.
type Event string

// The events.
const (
	Fired     Event = "fired"
	Recovered Event = "recovered"
	Failed    Event = "failed"
	Tested    Event = "test"
)

// Message is an entry of the history, with its deliveries.
type Message struct {
	ID    string    `json:"id"`
	Event Event     `json:"event"`
	Time  time.Time `json:"time"`
	// Alert is the alert's id. Name and Rule are as they were at the time.
	Alert   string  `json:"alert,omitempty"`
	Name    string  `json:"name,omitempty"`
	Rule    Rule    `json:"rule"`
	Reading Reading `json:"reading"`
	// Problem is why the alert cannot be checked.
	Problem string `json:"problem,omitempty"`

	Deliveries channel.Deliveries `json:"deliveries,omitempty"`
}

// UnmarshalJSON also reads a message of the first release, which held its one delivery's fields itself.
func (m *Message) UnmarshalJSON(text []byte) error {
	type fields Message
	if err := json.Unmarshal(text, (*fields)(m)); err != nil || m.Deliveries != nil {
		return err
	}
	first := &channel.Delivery{}
	err := json.Unmarshal(text, first)
	if webhook := channel.FirstWebhook(""); first.Pending() || first.Attempts > 0 {
		first.Channel, first.Name, m.Deliveries = webhook.ID, webhook.Name, channel.Deliveries{first}
	}
	return err
}

// Is reports whether the message has an id.
func (m *Message) Is(id string) bool { return m.ID == id }

func (a *Alert) message(event Event, reading Reading, now time.Time) *Message {
	return &Message{
		ID: workspace.NewID(), Event: event, Time: now, Alert: a.ID, Name: a.Name, Rule: a.Rule, Reading: reading,
	}
}

// add keeps the latest messages, and any that is still to be sent. An alert fires once for a day, even if it was edited
// since.
func (b *Board) add(messages ...*Message) {
	for _, m := range messages {
		sameDay := func(old *Message) bool { return old.Alert == m.Alert && old.Reading.Day == m.Reading.Day }
		if m.Reading.Day == 0 || !slices.ContainsFunc(b.Messages, sameDay) {
			b.Messages = append(b.Messages, m)
		}
	}
	cut := max(len(b.Messages)-keptMessages, 0)
	isDone := func(m *Message) bool { return !m.Deliveries.Pending() }
	b.Messages = slices.Concat(slices.DeleteFunc(b.Messages[:cut], isDone), b.Messages[cut:])
}

func (b *Board) cancelOrphans() {
	for _, m := range b.Messages {
		if _, err := workspace.Find(b.Alerts, m.Alert); err != nil {
			for _, d := range m.Deliveries {
				d.Cancel()
			}
		}
	}
}

func (m *Message) foundNoChannel() bool {
	return !slices.ContainsFunc(m.Deliveries,
		func(d *channel.Delivery) bool { return d.Outcome.Result != channel.NoChannel })
}

// PutChannel stores a channel, and then sends what found none, if it is recent or is what an alert still says.
func PutChannel(ctx context.Context, p *store.Project, c *channel.Channel, now time.Time) error {
	if err := channel.Put(ctx, p, c); err != nil {
		return err
	}
	return boards.Change(ctx, p, func(b *Board) error {
		channels, err := channel.Read(ctx, p)
		later := map[string]bool{}
		for _, m := range slices.Backward(b.Messages) {
			if a, err := workspace.Find(b.Alerts, m.Alert); err == nil && m.foundNoChannel() && !a.Paused {
				stillHolds := !later[a.ID] && (a.State.Firing || a.State.Told)
				if stillHolds || m.Time.After(now.AddDate(0, 0, -catchUpDays)) {
					m.Deliveries = channel.Address(channels.For(a.Channels), nil, now)
				}
			}
			later[m.Alert] = true
		}
		return err
	})
}
