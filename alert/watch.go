package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/channel"
	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/workspace"
)

// Watcher judges alerts and sends their messages.
type Watcher struct {
	// Describe words a message for the channels.
	Describe func(*Message, catalog.EventNames, *time.Location) string
}

// Run checks every project once a minute, until ctx ends.
func (w Watcher) Run(ctx context.Context, s *store.Store) {
	check := func(ctx context.Context, p *store.Project) error { return w.Check(ctx, p, time.Now()) }
	s.ForEachProject(ctx, store.Job{Name: "alerts", Pause: time.Minute, Work: check})
}

// Check judges a project's alerts and sends the messages that are due. An alert that fails holds up no other.
func (w Watcher) Check(ctx context.Context, p *store.Project, now time.Time) error {
	return p.Store.Locked(ctx, p.DB.Name()+".alerts", func() error {
		board, err := Read(ctx, p)
		if err != nil {
			return err
		}
		err = channel.TieMailboxes(ctx, p) // for digests too, whose check ends early in a project without any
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
		v.state.Problem, v.state.Failing, v.state.Told, failure = "", time.Time{}, false, nil
	case invalid || errors.Is(failure, errNoFigure): // for the alert's editor to mend, not the operator
		a.noteProblem(&v, failure.Error(), 0, now)
		failure = nil
	default:
		a.noteProblem(&v, "Something went wrong. The server's log has the details.", faultGrace, now)
		failure = fmt.Errorf("alert %q: %w", a.Name, failure)
	}
	if v.state == a.State {
		return failure
	}
	return errors.Join(failure, boards.Change(ctx, p, func(b *Board) error {
		channels, err := channel.Read(ctx, p)
		// Somebody may have changed the alert while it was judged.
		if current, err := workspace.Find(b.Alerts, a.ID); err == nil && current.Rule == a.Rule && !current.Paused {
			current.State = v.state
			for _, m := range v.messages {
				m.Deliveries = channel.Address(channels.For(current.Channels), nil, now)
			}
			b.add(v.messages...)
		}
		return err
	}))
}

// faultGrace keeps a fault that passes, such as a query that timed out once, from troubling the receiver.
const faultGrace = 30 * time.Minute

// noteProblem tells the receiver once that checks fail, since silence would be taken for good news.
func (a *Alert) noteProblem(v *verdict, problem string, grace time.Duration, now time.Time) {
	v.state.Problem, v.state.Failing, v.state.Told = problem, a.State.Failing, a.State.Told
	if v.state.Failing.IsZero() {
		v.state.Failing = now
	}
	if !v.state.Told && now.Sub(v.state.Failing) >= grace {
		m := a.message(Failed, Reading{}, now)
		m.Problem, v.state.Told, v.messages = problem, true, append(v.messages, m)
	}
}
