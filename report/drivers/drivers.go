// Package drivers holds the reports that search for what goes with an outcome: coming back, or going on in a funnel.
package drivers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// The counts of users that Summary has, and the table does not.
const (
	Searched    = "searched"
	WithOutcome = "with_outcome"
)

// Report finds the early events that go with coming back later.
var Report = report.Report{
	Name: "drivers", Title: "Drivers", Uncompared: true,
	Summary: "What new users do early on that goes with coming back later.",
	Params: slices.Concat(longerRange(), []report.Param{
		report.FilterBy,
		{Name: "early", Label: "Early window", Kind: report.DurationParam, Default: "7d",
			Help: "The time from a user's first event in which their events are counted."},
		{Name: "later", Label: "Later window", Kind: report.DurationParam, Default: "21d",
			Help: "The time after the early window in which the outcome is looked for."},
		{Name: "goal", Label: "Outcome", Kind: report.EventParam, Repeated: true,
			Help: "The event that counts as the outcome. By default, any event."},
		{Name: "goal_filter", Label: "Where", Kind: report.FilterParam, Repeated: true,
			Help: "field:op:value, which only the outcome's event must match."},
	}),
	Run: run,
	People: report.People{
		Counts: map[string]string{
			"users": "Did it early on", "others": "Did it less often, or never", Searched: "New users",
			WithOutcome: "Had the outcome",
		},
		Find: people,
	},
}

// longerRange leaves two months of users whose usual windows have closed.
func longerRange() []report.Param {
	params := slices.Clone(report.RangeParams)
	params[slices.IndexFunc(params, func(p report.Param) bool { return p.Name == "days" })].Default = "90"
	return params
}

var columns = []report.Column{
	{Name: "event", Label: "Event", Type: report.Text, Key: true},
	{Name: "at_least", Label: "At least", Type: report.Integer, Key: true,
		Help: "The number of times that separates the outcomes best."},
	{Name: "users", Label: "Users", Type: report.Integer, Help: "Users who did it that often in the early window."},
	{Name: "rate_with", Label: "Their rate", Type: report.Rate, Help: "The share of them who had the outcome."},
	{Name: "rate_without", Label: "The others' rate", Type: report.Rate,
		Help: "The share of the other users who had the outcome."},
	{Name: "lift", Label: "Lift", Type: report.Rate, Help: "Their rate over the others', less one."},
	{Name: "others", Label: "Other users", Type: report.Integer, Help: "Users who did it less often, or never."},
	pValueColumn,
}

// isGoal marks an event that counts as the outcome.
const isGoal = 2

// cohort is the new users of a range whose two windows have closed.
type cohort struct {
	*report.Query
	early, later time.Duration
	// names numbers the events.
	names *plan.Groups
}

func cohortOf(q *report.Query) cohort {
	return cohort{q, q.Duration("early"), q.Duration("later"), q.Plan.GroupedBy(query.EventField).NewGroups()}
}

// walk calls visit with each member's activity in the early window. Calls with one worker never overlap.
func (c cohort) walk(ctx context.Context, visit func(worker int, early []event, succeeded bool)) error {
	p, both := c.Plan, c.early+c.later
	lastStart := p.DataEnd().Add(-both)
	users, err := p.Keys(ctx, "SELECT user FROM ("+p.Newcomers(query.Events())+") WHERE first_day <= "+
		max(calendar.DayOf(lastStart), 0).SQL())
	if err != nil || len(users) == 0 {
		return err
	}
	timelines := plan.Timelines{
		Marks:  []*query.EventSelector{{}, new(c.Events("goal").Where(c.Filters("goal_filter")...))},
		Needed: isActivity | isGoal, Groups: c.names, Only: users,
	}
	followed := p.Filtered(nil).GroupedBy(query.EventField).With(func(p *plan.Plan) {
		p.To, p.Until = calendar.DayOf(p.End().Add(both)), time.Time{}
	})
	return followed.Walk(ctx, timelines, func(worker int, events []event) {
		first := slices.IndexFunc(events, marked(isActivity))
		if first >= 0 && events[first].Time <= lastStart.UnixMilli() {
			early, succeeded := c.windows(events[first:])
			visit(worker, early, succeeded)
		}
	})
}

// windows cuts a timeline that begins with the user's first activity.
func (c cohort) windows(events []event) (early []event, succeeded bool) {
	turn := events[0].Time + c.early.Milliseconds()
	early = before(events, turn)
	later := before(events[len(early):], turn+c.later.Milliseconds())
	return activityIn(early), slices.ContainsFunc(later, marked(isGoal))
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	c, parts := cohortOf(q), make([]tally, stream.Workers)
	err := c.walk(ctx, func(worker int, early []event, succeeded bool) { parts[worker].addUser(early, succeeded) })
	if err != nil {
		return nil, err
	}
	all := merged(parts)
	all.dropHidden(q.Plan, c.names)
	findings, tried := all.search()
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.logP, b.logP), c.names.Compare(a.factor, b.factor))
	})
	table := &report.Table{Columns: columns, Meta: Summary{all.all.users, all.all.successes, tried, len(findings)}.meta()}
	for _, f := range findings {
		table.Rows = append(table.Rows, []any{
			c.names.Texts(f.factor)[0], int64(f.atLeast), f.with.users, f.with.rate(), f.without.rate(),
			report.Ratio(f.with.rate()-f.without.rate(), f.without.rate()), f.without.users, f.pValue(),
		})
	}
	return table, nil
}

func people(ctx context.Context, q *report.Query, count *report.Count) ([]uint64, error) {
	c, found := cohortOf(q), make([][]uint64, stream.Workers)
	counted := func(_ int, _ []event, succeeded bool) bool { return succeeded || count.Column == Searched }
	if count.Column == "users" || count.Column == "others" {
		name, _ := count.Text("event")
		reaches := reaching(count, func(group uint32) bool { return c.names.Texts(group)[0] == name })
		counted = func(worker int, early []event, _ bool) bool {
			return reaches(worker, early) == (count.Column == "users")
		}
	}
	err := c.walk(ctx, func(worker int, early []event, succeeded bool) {
		if counted(worker, early, succeeded) {
			found[worker] = append(found[worker], early[0].User)
		}
	})
	return slices.Concat(found...), err
}
