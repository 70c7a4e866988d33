package digest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"footfall/account"
	"footfall/channel"
	"footfall/store"
	"footfall/workspace"
)

// Sender makes the issues that are due, and delivers them.
type Sender struct {
	// Compose works out an issue's figures and words.
	Compose func(context.Context, *store.Project, *Digest, *Issue, time.Time) (channel.Message, error)
}

// Run checks every project once a minute, until ctx ends.
func (s Sender) Run(ctx context.Context, installation *store.Store) {
	check := func(ctx context.Context, p *store.Project) error { return s.Check(ctx, p, time.Now()) }
	installation.ForEachProject(ctx, store.Job{Name: "digests", Pause: time.Minute, Work: check})
}

func alone(ctx context.Context, p *store.Project, work func() error) error {
	return p.Store.Locked(ctx, p.DB.Name()+".digests", work)
}

// Check issues a project's digests whose time has come, and makes the attempts that are due.
func (s Sender) Check(ctx context.Context, p *store.Project, now time.Time) error {
	book, err := Read(ctx, p)
	if err != nil || len(book.Digests) == 0 {
		return err
	}
	return alone(ctx, p, func() (err error) {
		for _, d := range book.Digests {
			err = errors.Join(err, issueDue(ctx, p, d.ID, now))
		}
		return errors.Join(err, s.deliver(ctx, p, now, func(*Issue) bool { return true }))
	})
}

// errNotDue leaves the book unwritten.
var errNotDue = errors.New("no issue is due")

func issueDue(ctx context.Context, p *store.Project, id string, now time.Time) error {
	issueNext := func(b *Book) error {
		d, err := workspace.Find(b.Digests, id)
		if err != nil || d.Paused {
			return errNotDue
		}
		period := d.Next(p, now)
		if ready, err := d.isReady(ctx, p, period, now); err != nil {
			return err
		} else if !ready {
			return errNotDue
		}
		d.Done = d.Done.with(period.From, period.To)
		return b.add(ctx, p, d, &Issue{ID: workspace.NewID(), Period: period, Time: now})
	}
	// A trial on a copy spares the lock, and with it the caches, in the many minutes in which nothing is due.
	trial, err := Read(ctx, p)
	if err == nil {
		err = issueNext(trial)
	}
	for err == nil {
		err = change(ctx, p, issueNext)
	}
	if errors.Is(err, errNotDue) {
		return nil
	}
	return err
}

func (b *Book) add(ctx context.Context, p *store.Project, d *Digest, issue *Issue) error {
	channels, noChannels := channel.Read(ctx, p)
	members, noMembers := channel.Members(ctx, p)
	members = slices.DeleteFunc(members, func(a *account.Account) bool { return !slices.Contains(d.Members, a.ID) })
	issue.Digest, issue.Deliveries = d.ID, channel.Address(channels.Named(d.Channels), members, issue.Time)
	b.Issues = append(b.Issues, issue)
	return errors.Join(noChannels, noMembers)
}

// SendNow sends the period that the preview shows. The schedule goes on as before.
func (s Sender) SendNow(ctx context.Context, p *store.Project, id string, now time.Time) error {
	issue := &Issue{ID: workspace.NewID(), Time: now, Manual: true}
	return alone(ctx, p, func() error {
		err := change(ctx, p, func(b *Book) error {
			d, err := workspace.Find(b.Digests, id)
			if err != nil {
				return err
			}
			if issue.Period, err = d.Latest(ctx, p, now); err != nil {
				return err
			}
			return b.add(ctx, p, d, issue)
		})
		if err != nil {
			return err
		}
		return s.deliver(ctx, p, now, func(other *Issue) bool { return other.ID == issue.ID })
	})
}

// deliver composes each issue once for all its recipients. One that fails holds up no other.
func (s Sender) deliver(ctx context.Context, p *store.Project, now time.Time, wanted func(*Issue) bool) error {
	book, err := Read(ctx, p)
	if err != nil {
		return err
	}
	round := channel.NewRound(p, now)
	for _, issue := range book.Issues {
		d, gone := workspace.Find(book.Digests, issue.Digest)
		if gone != nil || !wanted(issue) {
			continue
		}
		compose := sync.OnceValues(func() (channel.Message, error) { return s.Compose(ctx, p, d, issue, now) })
		save := func(ctx context.Context, delivery *channel.Delivery) error { return issue.save(ctx, p, delivery) }
		for _, delivery := range issue.Deliveries {
			err = errors.Join(err, round.Attempt(ctx, delivery, compose, save))
		}
	}
	return err
}

func (i *Issue) save(ctx context.Context, p *store.Project, d *channel.Delivery) error {
	return change(ctx, p, func(b *Book) error {
		if stored, err := workspace.Find(b.Issues, i.ID); err == nil {
			stored.Deliveries.Update(d)
		}
		return nil
	})
}
