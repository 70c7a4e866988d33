package alert

import (
	"context"
	"time"

	"footfall/channel"
	"footfall/store"
	"footfall/workspace"
)

func (w Watcher) deliver(ctx context.Context, p *store.Project, now time.Time) error {
	board, err := Read(ctx, p)
	if err != nil {
		return err
	}
	type queue struct {
		alert string
		to    channel.Recipient
	}
	round, waiting := channel.NewRound(p, now), map[queue]bool{} // so that a recovery never arrives before its alarm
	for _, m := range board.Messages {
		compose := func() (channel.Message, error) { return w.compose(ctx, p, m) }
		save := func(ctx context.Context, d *channel.Delivery) error { return m.save(ctx, p, d) }
		for _, d := range m.Deliveries {
			place := queue{m.Alert, d.Recipient}
			if waiting[place] {
				continue
			}
			if err := round.Attempt(ctx, d, compose, save); err != nil {
				return err
			}
			waiting[place] = d.Pending()
		}
	}
	return nil
}

func (m *Message) save(ctx context.Context, p *store.Project, d *channel.Delivery) error {
	return boards.Change(ctx, p, func(b *Board) error {
		if stored, err := workspace.Find(b.Messages, m.ID); err == nil {
			stored.Deliveries.Update(d)
		}
		b.cancelOrphans() // the alert may have gone during the call
		return nil
	})
}

// SendTest sends one message to a channel at once, without retries, and adds it to the history.
func (w Watcher) SendTest(ctx context.Context, p *store.Project, c *channel.Channel, now time.Time) error {
	m := &Message{ID: workspace.NewID(), Event: Tested, Time: now}
	m.Deliveries = channel.Address(channel.Channels{c}, nil, now)
	message, err := w.compose(ctx, p, m)
	if err != nil {
		return err
	}
	if m.Deliveries, err = channel.Test(ctx, p, c, message, now); err != nil {
		return err
	}
	return boards.Change(ctx, p, func(b *Board) error {
		b.add(m)
		return nil
	})
}
