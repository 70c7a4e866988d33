// Package alert watches daily figures and sources, and tells the project's channels when one needs attention.
package alert

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/store"
	"footfall/workspace"
)

const (
	maxAlerts = 100
	// MaxHours is the longest silence that an alert can wait for.
	MaxHours = 90 * 24
	// MaxPercent is the largest departure that an alert can wait for.
	MaxPercent = 10_000
)

// Kind is what makes an alert fire.
type Kind string

// The kinds. Fall, Rise and Unusual compare a day with the usual for its weekday.
const (
	Below   Kind = "below"
	Above   Kind = "above"
	Fall    Kind = "fall"
	Rise    Kind = "rise"
	Unusual Kind = "unusual"
	Quiet   Kind = "quiet"
)

// Relative reports whether the kind compares with the usual.
func (k Kind) Relative() bool { return k == Fall || k == Rise || k == Unusual }

// Rule says when to fire.
type Rule struct {
	Kind Kind `json:"kind"`

	// Report, Query and Column name a daily figure. Label and Type are those of the column.
	Report string      `json:"report,omitempty"`
	Query  string      `json:"query,omitempty"`
	Column string      `json:"column,omitempty"`
	Label  string      `json:"label,omitempty"`
	Type   report.Type `json:"type,omitempty"`
	// Unit is what the report counts in place of users.
	Unit query.UnitName `json:"unit,omitzero"`
	// Threshold is a fraction for a rate.
	Threshold float64 `json:"threshold,omitempty"`
	Percent   int     `json:"percent,omitempty"`

	// Source is one of Sources, or empty for the whole project.
	Source string `json:"source,omitempty"`
	Hours  int    `json:"hours,omitempty"`
}

// Values parses the query string.
func (r Rule) Values() url.Values {
	values, _ := url.ParseQuery(r.Query)
	return values
}

func (r Rule) check() error {
	switch {
	case r.Kind == Quiet && (r.Hours < 1 || r.Hours > MaxHours):
		return workspace.Problem("The silence must be a whole number of hours from 1 to 2,160.")
	case r.Kind.Relative() && (r.Percent < 1 || r.Percent > MaxPercent):
		return workspace.Problem("The departure must be a whole percentage from 1 to 10,000.")
	case r.Kind == Fall && r.Percent > 100:
		return workspace.Problem("A figure cannot fall by more than 100%.")
	case !r.Kind.Relative() && !slices.Contains([]Kind{Below, Above, Quiet}, r.Kind):
		return workspace.Problem("Choose a condition.")
	}
	return workspace.CheckQuery(r.Query)
}

// Alert is a named rule, with what is known of it.
type Alert struct {
	workspace.Named
	Rule Rule `json:"rule"`
	// Channels are ids. Without any that exists, the alert goes to the default channels.
	Channels []string  `json:"channels,omitempty"`
	Paused   bool      `json:"paused,omitempty"`
	Created  time.Time `json:"created"`
	State    State     `json:"state"`
}

// State is the outcome of the latest check.
type State struct {
	Checked bool    `json:"checked,omitempty"`
	Firing  bool    `json:"firing,omitempty"`
	Reading Reading `json:"reading"`
	// Problem is why the latest check failed. Checks have failed since Failing, and Told says that a message says so.
	Problem string    `json:"problem,omitempty"`
	Failing time.Time `json:"failing,omitzero"`
	Told    bool      `json:"told,omitempty"`
}

// Reading is what a rule was judged on.
type Reading struct {
	Day calendar.Day `json:"day,omitzero"`
	// Value is nil for a rate of nobody, and Usual while there are too few weeks to tell.
	Value *float64 `json:"value,omitempty"`
	Usual *float64 `json:"usual,omitempty"`
	// LastHeard is when a quiet source last brought anything, if it ever did.
	LastHeard time.Time `json:"last_heard,omitzero"`
}

// Board holds a project's alerts and their messages. One write stores a verdict together with the
// message that it causes, so a restart can neither lose nor repeat one.
type Board struct {
	Alerts []*Alert `json:"alerts"`
	// Messages are in the order in which they arose.
	Messages []*Message           `json:"messages"`
	Segments workspace.SegmentIDs `json:"segments,omitempty"`
}

func (b *Board) queries() (queries []*string, _ *workspace.SegmentIDs) {
	for _, a := range b.Alerts {
		queries = append(queries, &a.Rule.Query)
	}
	return queries, &b.Segments
}

var boards = workspace.Document[Board]{Kind: "alerts", Queries: (*Board).queries}

// NoteSegments makes the alerts and the workspace hold the ids of their segments. Call it before a name changes
// hands, since what the first release saved has only names.
func NoteSegments(ctx context.Context, p *store.Project) error {
	return errors.Join(boards.Change(ctx, p, func(*Board) error { return nil }),
		workspace.Change(ctx, p, func(*workspace.Workspace) error { return nil }))
}

// Read returns a project's alerts and messages.
func Read(ctx context.Context, p *store.Project) (*Board, error) { return boards.Read(ctx, p) }

// Put adds an alert, or with an id changes one. A changed rule is judged afresh.
func Put(ctx context.Context, p *store.Project, id, name string, rule Rule, now time.Time, channels ...string) error {
	if err := rule.check(); err != nil {
		return err
	}
	return boards.Change(ctx, p, func(b *Board) error {
		if id == "" {
			if len(b.Alerts) >= maxAlerts {
				return workspace.Problem("A project holds at most 100 alerts.")
			}
			id = workspace.NewID()
			b.Alerts = append(b.Alerts, &Alert{Named: workspace.Named{ID: id}, Created: now})
		}
		a, err := workspace.Find(b.Alerts, id)
		if err != nil {
			return err
		}
		if a.Channels = channels; a.Rule != rule {
			a.Rule, a.State = rule, State{}
		}
		return a.Rename(name)
	})
}

// Pause stops or resumes an alert. The days in between are not judged.
func Pause(ctx context.Context, p *store.Project, id string, paused bool) error {
	return boards.Change(ctx, p, func(b *Board) error {
		a, err := workspace.Find(b.Alerts, id)
		if err == nil {
			a.Paused, a.State.Checked = paused, false
		}
		return err
	})
}

// Delete removes an alert. Its messages stay in the history, and are not sent any more.
func Delete(ctx context.Context, p *store.Project, id string) error {
	return boards.Change(ctx, p, func(b *Board) error {
		b.Alerts = workspace.Without(b.Alerts, id)
		b.cancelOrphans()
		return nil
	})
}
