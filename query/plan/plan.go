// Package plan is the planner. It takes what a report needs, alone knows the tables that can give it, and
// returns SQL with its arguments, or each user's timeline.
package plan

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/dictionary"
	"footfall/store/property"
	"footfall/store/property/layout"
	"footfall/store/segments"
)

// Plan writes SQL for one query. Its methods return changed copies, for the parts of an answer.
type Plan struct {
	query.Query
	*request
	// source is what fields and filters are read from.
	source *Source
	buyers store.BuyerIDs
	// wholeLists keeps a row in one group, named by all of its list's elements, where it would stand in several.
	wholeLists bool
	// seesPassive lets passive events stand for activity.
	seesPassive bool
	// agreesWith, if set, are sessions from before a move, to whose users the events are given back.
	agreesWith *derive.SessionManifest
	// among keeps a plan with a unit to the events that pass, and visits is set if that unit is the session.
	among  query.Filters
	visits *Sessions
	// aliases holds the properties that a subquery has already read.
	aliases map[string]layout.Column
}

// request is what the plans of one request share: one state of the project, and the bound values.
type request struct {
	Project *store.Project
	Extent  Extent
	// AsOf is set once a plan has used sessions that lag behind the events.
	AsOf time.Time
	// UnknownEvents and UnknownProperties are the names in the request that the project does not have.
	UnknownEvents, UnknownProperties []string
	// ShadowedEvents are stored events that a custom event of the same name leaves out.
	ShadowedEvents []string
	EventNames     catalog.EventNames
	Dictionary     *dictionary.Dictionary
	// Used lists the definitions that the request has read, and reading those that it is in the middle of.
	Used, reading []*dictionary.Named
	// DefinedFilters and DefinedMetrics are what those definitions hold, outside the rules of segments.
	DefinedFilters query.Filters
	DefinedMetrics []*query.Metric

	sessions *derive.SessionManifest
	catalog  *property.Catalog
	merges   catalog.Merges
	// moves is the stamp of the last move that had begun, and duringMove has the settings for one that is under way.
	moves      time.Time
	duringMove clickhouse.Settings
	// traits names the table of user properties, once the request has named one.
	traits string
	// properties and members hold the properties and the segments that the request has named.
	properties map[string]property.Property
	members    map[string]members
	segments   segments.List
	bound      map[string]string
	// lookups holds the lookup columns that it has named, and joining the tables whose field it is in the middle of.
	lookups map[string]lookupColumn
	joining []string
}

// New returns a plan for a project's latest day with data.
func New(ctx context.Context, project *store.Project, now time.Time) (*Plan, error) {
	r := &request{
		Project: project, properties: map[string]property.Property{}, members: map[string]members{},
		bound: map[string]string{}, moves: project.DB.Moves.Stamp(), lookups: map[string]lookupColumn{},
	}
	var reading errgroup.Group
	reading.Go(func() (err error) { r.Extent, err = ReadExtent(ctx, project); return err })
	reading.Go(func() (err error) { r.sessions, err = derive.PublishedSessions(ctx, project); return err })
	reading.Go(func() (err error) { r.catalog, err = property.Read(ctx, project); return err })
	reading.Go(func() (err error) { r.EventNames, err = project.EventNames().All(ctx); return err })
	reading.Go(func() (err error) { r.Dictionary, err = dictionary.Read(ctx, project); return err })
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	r.merges = r.EventNames.Merges()
	var err error
	if r.sessions.Moving() || r.catalog.Manifest.Moving() {
		if r.duringMove, err = project.AwaitMove(ctx); err != nil {
			return nil, err
		}
	}
	span := query.Span{Interval: query.Whole, WeekStart: project.WeekStart, Now: now.In(project.Location)}
	span.Horizon = min(cmp.Or(r.Extent.Last, span.Today()), span.Today())
	span.From, span.To = span.Horizon, span.Horizon
	if span.Horizon < span.Today() {
		span.DataUntil, err = r.Extent.breaksOff(ctx, project)
	}
	return &Plan{Query: query.Query{Span: span}, request: r, source: Events}, err
}

// Stale reports whether a property may have moved to another column meanwhile, or events to another user, or an
// erasure has deleted builds that the request reads. Its answer must then be worked out again.
func (r *request) Stale() bool {
	return r.catalog.Stale() || !r.Project.DB.Moves.Stamp().Equal(r.moves)
}

// With returns a changed copy.
func (p *Plan) With(change func(*Plan)) *Plan {
	changed := *p
	change(&changed)
	return &changed
}

// Over returns the plan for another span.
func (p *Plan) Over(span query.Span) *Plan { return p.With(func(p *Plan) { p.Span = span }) }

// Days returns the plan for other days.
func (p *Plan) Days(from, to calendar.Day) *Plan {
	return p.With(func(p *Plan) { p.From, p.To = from, to })
}

// Per returns the plan with another interval.
func (p *Plan) Per(interval query.Interval) *Plan {
	return p.With(func(p *Plan) { p.Interval = interval })
}

// Filtered returns the plan with other filters.
func (p *Plan) Filtered(filters query.Filters) *Plan {
	return p.With(func(p *Plan) { p.Filters = filters })
}

// GroupedBy returns the plan with another breakdown.
func (p *Plan) GroupedBy(fields ...query.Field) *Plan { return p.With(func(p *Plan) { p.By = fields }) }

// On returns the plan for the rows of another source.
func (p *Plan) On(source *Source) *Plan { return p.With(func(p *Plan) { p.source = source }) }

// WithBuyers tells the plan how events name buyers, which it needs for the sources that have them.
func (p *Plan) WithBuyers(ids store.BuyerIDs) *Plan { return p.With(func(p *Plan) { p.buyers = ids }) }

// WithWholeLists is for readers that must see each row once. Groups.Elements takes their groups apart.
func (p *Plan) WithWholeLists() *Plan { return p.With(func(p *Plan) { p.wholeLists = true }) }
