// Package digest sends dashboards to members and channels, on a schedule.
package digest

import (
	"context"
	"slices"
	"time"

	"footfall/channel"
	"footfall/query"
	"footfall/store"
	"footfall/workspace"
)

const (
	maxDigests = 50
	keptIssues = 100
)

// Digest sends one dashboard after each day, week or month.
type Digest struct {
	ID        string         `json:"id"`
	Dashboard string         `json:"dashboard"`
	Every     query.Interval `json:"every"`
	// Hour is that of the project's clock, on the first day after the period.
	Hour     int    `json:"hour"`
	Language string `json:"language"`
	// Members and Channels are ids.
	Members  []string `json:"members,omitempty"`
	Channels []string `json:"channels,omitempty"`
	Paused   bool     `json:"paused,omitempty"`
	// Done has the days that need no issue any more.
	Done dayRuns `json:"done"`
}

// Is reports whether the digest has an id.
func (d *Digest) Is(id string) bool { return d.ID == id }

func (d *Digest) reaches(to channel.Recipient) bool {
	if to.Channel == "" {
		return slices.Contains(d.Members, to.Mailbox.Account)
	}
	return slices.Contains(d.Channels, to.Channel)
}

// Issue is a digest for one period, with its deliveries.
type Issue struct {
	ID     string    `json:"id"`
	Digest string    `json:"digest"`
	Period Period    `json:"period"`
	Time   time.Time `json:"time"`
	// Manual says that somebody sent it out of turn.
	Manual     bool               `json:"manual,omitempty"`
	Deliveries channel.Deliveries `json:"deliveries,omitempty"`
}

// Is reports whether the issue has an id.
func (i *Issue) Is(id string) bool { return i.ID == id }

// Book holds a project's digests and their issues. One write marks a period as done and stores its issue, so a
// restart can neither lose nor repeat one.
type Book struct {
	Digests []*Digest `json:"digests"`
	// Issues are in the order in which they arose.
	Issues []*Issue `json:"issues"`
}

var books = workspace.Document[Book]{Kind: "digests"}

// Read returns a project's digests and issues.
func Read(ctx context.Context, p *store.Project) (*Book, error) {
	b, err := books.Read(ctx, p)
	if err != nil {
		return b, err
	}
	return b, b.tidy(ctx, p)
}

func change(ctx context.Context, p *store.Project, edit func(*Book) error) error {
	return books.Change(ctx, p, func(b *Book) error {
		if err := edit(b); err != nil {
			return err
		}
		return b.tidy(ctx, p)
	})
}

// tidy drops what belongs to a deleted dashboard or digest, and old issues. It cancels what nobody wants any more.
func (b *Book) tidy(ctx context.Context, p *store.Project) error {
	if len(b.Digests)+len(b.Issues) == 0 {
		return nil
	}
	w, err := workspace.Read(ctx, p)
	if err != nil {
		return err
	}
	b.Digests = slices.DeleteFunc(b.Digests, func(d *Digest) bool {
		_, err := workspace.Find(w.Dashboards, d.Dashboard)
		return err != nil
	})
	var kept []*Issue
	for n, issue := range b.Issues {
		d, gone := workspace.Find(b.Digests, issue.Digest)
		if gone != nil || n < len(b.Issues)-keptIssues && !issue.Deliveries.Pending() {
			continue
		}
		for _, delivery := range issue.Deliveries {
			if !d.reaches(delivery.Recipient) || d.Paused && !issue.Manual {
				delivery.Cancel()
			}
		}
		kept = append(kept, issue)
	}
	b.Issues = kept
	return nil
}

// Prune removes the digests of deleted dashboards from storage.
func Prune(ctx context.Context, p *store.Project) error {
	return change(ctx, p, func(*Book) error { return nil })
}

func (d *Digest) check() error {
	switch {
	case !slices.Contains(Intervals, d.Every):
		return workspace.Problem("A digest is daily, weekly or monthly.")
	case d.Hour < 0 || d.Hour > 23:
		return workspace.Problem("Choose an hour from 0 to 23.")
	case len(d.Members)+len(d.Channels) == 0:
		return workspace.Problem("Choose at least one member or channel.")
	}
	return nil
}

// Put adds a digest, or with an id changes one. A new schedule begins with the next time that it names.
func Put(ctx context.Context, p *store.Project, d *Digest, now time.Time) error {
	if err := d.check(); err != nil {
		return err
	}
	return change(ctx, p, func(b *Book) error {
		if d.ID == "" {
			if len(b.Digests) >= maxDigests {
				return workspace.Problem("A project holds at most 50 digests.")
			}
			d.ID = workspace.NewID()
			b.Digests = append(b.Digests, &Digest{ID: d.ID})
		}
		stored, err := workspace.Find(b.Digests, d.ID)
		if err != nil {
			return err
		}
		if d.Paused, d.Done = stored.Paused, stored.Done; d.Every != stored.Every {
			d.Done = nil
			d.skipUntil(p, now)
		}
		*stored = *d
		return nil
	})
}

func update(ctx context.Context, p *store.Project, id string, edit func(*Digest)) error {
	return change(ctx, p, func(b *Book) error {
		d, err := workspace.Find(b.Digests, id)
		if err == nil {
			edit(d)
		}
		return err
	})
}

// Pause stops or resumes a digest. The periods in between are not sent.
func Pause(ctx context.Context, p *store.Project, id string, paused bool, now time.Time) error {
	return update(ctx, p, id, func(d *Digest) {
		if d.Paused && !paused {
			d.skipUntil(p, now)
		}
		d.Paused = paused
	})
}

// Subscribe adds a member to a digest's recipients, or takes them off.
func Subscribe(ctx context.Context, p *store.Project, id, member string, subscribed bool) error {
	return update(ctx, p, id, func(d *Digest) {
		if d.Members = slices.DeleteFunc(d.Members, func(other string) bool { return other == member }); subscribed {
			d.Members = append(d.Members, member)
		}
	})
}

// Delete removes a digest and its history.
func Delete(ctx context.Context, p *store.Project, id string) error {
	return change(ctx, p, func(b *Book) error {
		b.Digests = workspace.Without(b.Digests, id)
		return nil
	})
}
