package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/workspace"
)

// Watcher judges alerts and sends their messages.
type Watcher struct {
	// Describe words a message for the webhook.
	Describe func(*Message, catalog.EventNames, *time.Location) string
}

// Run checks every project once a minute, until ctx ends.
func (w Watcher) Run(ctx context.Context, s *store.Store) {
	s.ForEachProject(ctx, "alerts", time.Minute,
		func(ctx context.Context, p *store.Project) error { return w.Check(ctx, p, time.Now()) })
}

// Check judges a project's alerts and sends the messages that are due. An alert that fails holds up no other.
func (w Watcher) Check(ctx context.Context, p *store.Project, now time.Time) error {
	return p.Store.Locked(ctx, p.DB.Name()+".alerts", func() error {
		board, err := Read(ctx, p)
		if err != nil {
			return err
		}
		for _, a := range board.Alerts {
			if !a.Paused {
				err = errors.Join(err, a.check(ctx, p, now))
			}
		}
		return errors.Join(err, w.deliver(ctx, p, now))
	})
}

func (a *Alert) check(ctx context.Context, p *store.Project, now time.Time) error {
	judge := a.judgeDays
	if a.Rule.Kind == Quiet {
		judge = a.judgeSilence
	}
	v, failure := judge(ctx, p, now)
	_, invalid := errors.AsType[*query.ParamError](failure)
	switch {
	case failure == nil || errors.Is(failure, errBehind):
		v.state.Problem, failure = "", nil
	case invalid || errors.Is(failure, errNoFigure): // for the alert's editor to mend, not the operator
		v.state.Problem, failure = failure.Error(), nil
	default:
		v.state.Problem, failure = "Something went wrong. The server's log has the details.",
			fmt.Errorf("alert %q: %w", a.Name, failure)
	}
	if v.state == a.State {
		return failure
	}
	return errors.Join(failure, boards.Change(ctx, p, func(b *Board) error {
		// Somebody may have changed the alert while it was judged.
		if current, err := workspace.Find(b.Alerts, a.ID); err == nil && current.Rule == a.Rule && !current.Paused {
			current.State = v.state
			b.add(v.messages...)
		}
		return nil
	}))
}
