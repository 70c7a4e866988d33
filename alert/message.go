package alert

import (
	"context"
	"slices"
	"time"

	"footfall/store"
	"footfall/workspace"
)

const keptMessages = 200

// retryPauses follow each failed attempt but the last.
var retryPauses = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour}

// Event is what a message tells of.
type Event string

// The events.
const (
	Fired     Event = "fired"
	Recovered Event = "recovered"
	Failed    Event = "failed"
	Tested    Event = "test"
)

// Message is an entry of the history, and a delivery to the webhook.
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

	Attempts int `json:"attempts,omitempty"`
	// Due is the time of the next attempt, and zero if there will be none.
	Due     time.Time `json:"due,omitzero"`
	Outcome Outcome   `json:"outcome"`
}

// Is reports whether the message has an id.
func (m *Message) Is(id string) bool { return m.ID == id }

func (a *Alert) message(event Event, reading Reading, now time.Time) *Message {
	return &Message{
		ID: workspace.NewID(), Event: event, Time: now, Alert: a.ID, Name: a.Name, Rule: a.Rule, Reading: reading,
		Due: now,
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
	b.Messages = slices.Concat(slices.DeleteFunc(b.Messages[:cut], func(m *Message) bool { return m.Due.IsZero() }),
		b.Messages[cut:])
}

func (b *Board) cancelOrphans() {
	for _, m := range b.Messages {
		if _, err := workspace.Find(b.Alerts, m.Alert); err != nil {
			m.Due = time.Time{}
		}
	}
}

// sendMissed makes due what found no webhook, if it is recent or is what an alert still says.
func (b *Board) sendMissed(now time.Time) {
	later := map[string]bool{}
	for _, m := range slices.Backward(b.Messages) {
		if a, err := workspace.Find(b.Alerts, m.Alert); err == nil && m.Outcome.Result == NoWebhook && !a.Paused {
			stillHolds := !later[a.ID] && (a.State.Firing || a.State.Told)
			if stillHolds || m.Time.After(now.AddDate(0, 0, -catchUpDays)) {
				m.Due, m.Attempts, m.Outcome = now, 0, Outcome{}
			}
		}
		later[m.Alert] = true
	}
}

// deliver stops at the first failure that may pass, so that a receiver which is down costs one time-out a round.
func (w Watcher) deliver(ctx context.Context, p *store.Project, now time.Time) error {
	board, err := Read(ctx, p)
	if err != nil {
		return err
	}
	waiting := map[string]bool{} // by alert, so that a recovery never arrives before its alarm
	for _, m := range board.Messages {
		if waiting[m.Alert] = waiting[m.Alert] || m.Due.After(now); waiting[m.Alert] || m.Due.IsZero() {
			continue
		}
		if err := w.attempt(ctx, p, m, now); err != nil || !m.Due.IsZero() {
			return err
		}
	}
	return nil
}

// attempt counts itself before it sends, so that crashes cannot make the attempts endless.
func (w Watcher) attempt(ctx context.Context, p *store.Project, m *Message, now time.Time) error {
	if m.Due = (time.Time{}); m.Attempts < len(retryPauses) {
		m.Due = now.Add(retryPauses[m.Attempts])
	}
	m.Attempts++
	err := m.store(ctx, p)
	if err != nil {
		return err
	}
	if m.Outcome, err = w.send(ctx, p, m); err != nil {
		return err
	}
	if !m.Outcome.mayPass() {
		m.Due = time.Time{}
	}
	return m.store(ctx, p)
}

func (m *Message) store(ctx context.Context, p *store.Project) error {
	return boards.Change(ctx, p, func(b *Board) error {
		if stored, err := workspace.Find(b.Messages, m.ID); err == nil {
			*stored = *m
		}
		b.cancelOrphans() // the alert may have gone during the call
		return nil
	})
}

// SendTest sends one message at once, without retries, and adds it to the history.
func (w Watcher) SendTest(ctx context.Context, p *store.Project, now time.Time) (err error) {
	m := &Message{ID: workspace.NewID(), Event: Tested, Time: now, Attempts: 1}
	if m.Outcome, err = w.send(ctx, p, m); err != nil {
		return err
	}
	return boards.Change(ctx, p, func(b *Board) error {
		b.add(m)
		return nil
	})
}
