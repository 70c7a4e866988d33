package web

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/digest"
	"footfall/mail"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
	"footfall/workspace"
)

// Brief is what a digest says of a dashboard for one period. It is read from the dashboard's own panels.
type Brief struct {
	*Page
	Digest *digest.Digest
	Period digest.Period
	Board  *workspace.Dashboard
	// Against names the days that the panels are compared with, unless they say otherwise.
	Against string
	Notes   []string
	Cause   *Cause
	Panels  []*BriefPanel
	// LeftOut counts the panels that list or single out people, whose very names may name one.
	LeftOut int
	// IsPreview puts the pictures into the page, where a mail has them beside it.
	IsPreview bool

	images []mail.Image
}

// PeriodScope is a dashboard's default filters, with a digest's dates and comparison.
func PeriodScope(board *workspace.Dashboard, period digest.Period) url.Values {
	stored, _ := url.ParseQuery(board.Query)
	scope := Changed(Scope(stored), "days", "", "range", "", "from", period.From.String(), "to", period.To.String(),
		"compare", "previous")
	if query.WholeMonths(period.From, period.To) > 0 && !scope.Has(report.Against.Name) {
		scope.Set(report.Against.Name, string(query.PeriodBefore))
	}
	return scope
}

// NewBrief works out a digest. It sees what a dashboard's link shows, since a chat or a mailbox is no member.
func (s *Site) NewBrief(
	ctx context.Context, project *store.Project, d *digest.Digest, period digest.Period, now time.Time,
) (*Brief, error) {
	w, err := workspace.Read(ctx, project)
	if err != nil {
		return nil, err
	}
	seen := *project
	seen.Audience = store.LinkReaders // even where the people are invented
	b := &Brief{Page: s.NewPage(&url.URL{}, d.Language), Digest: d, Period: period}
	b.Project, b.Now, b.IsShared = &seen, now, true
	b.Address = strings.TrimRight(project.Store.Config.PublicURL, "/")
	if b.Board, err = workspace.Find(w.Dashboards, d.Dashboard); err != nil {
		return nil, err
	}
	if err := errors.Join(b.readPanels(ctx, w), b.noteEndOfData(ctx)); err != nil {
		return nil, err
	}
	b.findCause(ctx)
	return b, ctx.Err()
}

// ownPage is a copy for one report, which changes the words for what it counts.
func (b *Brief) ownPage() *Page { return new(*b.Page) }

// inTurns runs a few tasks at once, and returns each one's error.
func inTurns(ctx context.Context, count int, task func(ctx context.Context, i int) error) []error {
	const atOnce = 3
	failures, tasks := make([]error, count), make([]func(context.Context) error, count)
	for i := range count {
		tasks[i] = func(ctx context.Context) error {
			failures[i] = Together(ctx, func(ctx context.Context) error { return task(ctx, i) })
			return nil
		}
	}
	for some := range slices.Chunk(tasks, atOnce) {
		_ = Together(ctx, some...) // the tasks keep their own errors
	}
	return failures
}

// readPanels lets a panel fail alone. If the server fails them all, the digest is better tried again.
func (b *Brief) readPanels(ctx context.Context, w *workspace.Workspace) (faults error) {
	panels := make([]BriefPanel, len(b.Board.Panels))
	failures := inTurns(ctx, len(panels), func(ctx context.Context, i int) error {
		return panels[i].read(ctx, b, w, b.Board.Panels[i])
	})
	answered := false
	for i, err := range failures {
		_, invalid := errors.AsType[*query.ParamError](err)
		switch panel := &panels[i]; {
		case errors.Is(err, report.ErrPersonal):
			b.LeftOut++
			continue
		case invalid:
			panel.Sentences = []string{b.T("This cannot be shown as it was saved. Open it to see why.")}
		case err != nil:
			panel.Sentences = []string{b.T("This could not be worked out. Open it to try again.")}
			faults = errors.Join(faults, err)
		case panel.Card == nil:
			answered = true
		}
		b.Panels = append(b.Panels, &panels[i])
	}
	if faults != nil && answered {
		slog.Error("panels of a digest failed", "project", b.Project.Name, "error", faults)
		faults = nil
	}
	return errors.Join(faults, b.finishPanels())
}

// isCoveredBy is false for a panel that has widened the period, as one by month does in a daily digest.
func (b *Brief) isCoveredBy(r *ScopedPanel) bool {
	return r != nil && r.Table != nil && r.Table.Meta.From == b.Period.From && r.Table.Meta.To == b.Period.To
}

// finishPanels says once, at the top, what most captions would repeat, and draws the charts.
func (b *Brief) finishPanels() (err error) {
	for _, panel := range b.Panels {
		if r := panel.result; b.Against == "" && b.isCoveredBy(r) && r.Earlier != nil {
			b.Against = b.T("Against %s", b.DaysCovered(*r.Earlier))
		}
	}
	for _, panel := range b.Panels {
		parts := strings.Split(panel.Caption, " · ")
		panel.Caption = strings.Join(slices.DeleteFunc(parts,
			func(part string) bool { return part == b.PeriodName() || part == b.Against }), " · ")
		for _, drawn := range panel.Charts {
			err = errors.Join(err, b.draw(drawn))
		}
	}
	return err
}

func (b *Brief) noteEndOfData(ctx context.Context) error {
	data, err := plan.New(ctx, b.Project, b.Now)
	if err != nil {
		return err
	}
	if data.DataEnd().Before((b.Period.To + 1).Start(b.Project.Location)) {
		b.Notes = append(b.Notes, b.T("This period is not complete: the data ends on %s.", b.endOfData(data.Span)))
	}
	lags, err := b.Digest.Lags(ctx, data, b.Period)
	for _, lag := range lags {
		note := b.T("Events may be missing: the latest is from %s.", b.Moment(lag.Latest))
		if lag.OfOrders {
			note = b.T("Orders may be missing: the latest is from %s.", b.Moment(lag.Latest))
		}
		b.Notes = append(b.Notes, note)
	}
	return err
}

func (b *Brief) endOfData(span query.Span) string {
	if end := span.DataEnd(); calendar.DayOf(end) == span.Horizon {
		return b.Moment(end)
	}
	return b.Day(span.Horizon)
}

// PeriodName names the days that the digest covers.
func (b *Brief) PeriodName() string { return b.Days(b.Period.From, b.Period.To) }

// Link leads to the dashboard for the period. The address holds no filter, which may name a person. It is empty
// without public_url.
func (b *Brief) Link() string { return b.linkFor(b.Period) }

// PanelLink leads to a panel's report if part is "panel", and to why its figure moved if it is "why".
func (b *Brief) PanelLink(part string, panel *BriefPanel) string {
	return WithQuery(b.linkFor(panel.Period), url.Values{part: {panel.ID}})
}

func (b *Brief) linkFor(period digest.Period) string {
	if b.Address == "" {
		return ""
	}
	return b.Address + "/p/" + b.Project.Name + "/dashboards/" + b.Board.ID + "/period/" + period.From.String() + "/" +
		period.To.String()
}

// ManageURL is the page on which a member stops the digest.
func (b *Brief) ManageURL() string { return b.Address + "/p/" + b.Project.Name + "/digests" }
