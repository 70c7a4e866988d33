// Package funnel holds the report that follows users through some steps.
package funnel

import (
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// MaxSteps is the length of the longest funnel.
const MaxSteps = 20

// Report counts the users at each step.
var Report = report.Report{
	Name: "funnel", Title: "Funnel", FollowsUsers: true,
	Summary: "Of the users who take a first step, how many go on to each of the next ones in time.",
	Params:  report.Shared(slices.Concat(params, stepParams())...),
	Run:     run,
	People: report.People{
		Counts: map[string]string{"users": "Reached", "open": "Still open", Dropped: "Dropped off"},
		Applies: func(values url.Values, c *report.Count) bool {
			return c.Column == "users" || values.Get("order") != "independent"
		},
		Find: people,
	},
}

var params = []report.Param{
	{Name: "step", Label: "Steps", Kind: report.EventParam, Repeated: true, Either: true,
		Help: "An event, 2 to 20 times. a|b takes either event."},
	{
		Name: "window", Label: "Conversion window", Kind: report.DurationParam, Default: "1d",
		Help: "How long an attempt may take, from its first event.",
	},
	{
		Name: "order", Label: "Order", Kind: report.ChoiceParam, Default: "ordered",
		Choices: []string{"ordered", "strict", "any", "independent"},
		Help: "ordered allows other events between steps, strict does not, any takes the steps in any order, " +
			"independent counts each by itself.",
	},
	{Name: "exclude", Label: "Exclude", Kind: report.EventParam, Repeated: true, Either: true,
		Help: "An event that ends an attempt."},
	{Name: "hold", Label: "Hold constant", Kind: report.FieldParam,
		Help: "A field that must keep one value throughout an attempt."},
	{Name: "optional", Label: "Optional", Kind: report.IntegerParam, Repeated: true, Min: 1, Max: MaxSteps,
		Help: "The number of a step that users may skip. Not the first or the last."},
	{Name: "by_step", Label: "Breakdown at", Kind: report.IntegerParam, Min: 1, Max: MaxSteps,
		Help: "The number of the step whose event the breakdown looks at. By default, the user's first entry."},
	report.IntervalParam(query.Daily),
}

// Funnel is a parsed funnel, which can tell each user's outcome.
type Funnel struct {
	// Names has each step in the words of the request.
	Names []string
	// Groups gives meaning to Outcome.Group.
	Groups *plan.Groups

	p        *plan.Plan
	steps    []query.EventSelector
	excluded *query.EventSelector
	hold     query.Fields
	rules    rules
}

// Parse reads the funnel of a query to the funnel report.
func Parse(ctx context.Context, q *report.Query) (_ *Funnel, err error) {
	p, window := q.Plan, q.Duration("window")
	if end := p.FollowedUntil; !end.IsZero() && end.Before(p.End().Add(window)) && q.Text("order") != "independent" {
		p = p.With(func(p *plan.Plan) { p.Until = end })
	}
	f := &Funnel{p: p, Groups: p.NewGroups(), hold: q.Fields("hold")}
	if q.Given("exclude") {
		f.excluded = new(q.Events("exclude"))
	}
	if err := f.readSteps(ctx, q); err != nil {
		return nil, err
	}
	f.rules = rules{
		steps: len(f.steps), order: q.Text("order"), window: window.Milliseconds(), holds: f.hold != nil,
		until: (p.To + 1).Start(p.Project.Location).UnixMilli(), now: p.Now.UnixMilli(),
	}
	if !p.Until.IsZero() { // the clock is as far past the cut-off as it is past the data
		f.rules.now = p.Until.Add(p.Now.Sub(p.DataEnd())).UnixMilli()
	}
	if f.rules.order == "independent" && (f.hold != nil || f.excluded != nil) {
		return nil, query.Invalid("order", "independent steps make no attempts, so exclude and hold do not apply")
	}
	if f.rules.optional, err = readOptional(q, len(f.steps)); err != nil {
		return nil, err
	}
	f.rules.byStep, err = readByStep(q, len(f.steps))
	return f, err
}

// Outcome is how far one user got.
type Outcome struct {
	User  uint64
	Group uint32
	// Reached has bit k set if the user counts at step k+1. With independent steps, a user has one
	// outcome for each step that they took.
	Reached uint32
	// Open says that the user may still get further.
	Open bool
	// Began is when the user's first attempt began, in Unix milliseconds.
	Began int64
	// Depth is the number of the last required step in the earliest deepest attempt, and Times has the times of the
	// steps that were reached in it. Independent steps have neither.
	Depth int
	Times []int64
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	f, err := Parse(ctx, q)
	if err != nil {
		return nil, err
	}
	q.Plan = f.p // so that the table tells of a cut-off
	tally := newTally(f)
	if err := f.walk(ctx, tally.periods, tally.add); err != nil {
		return nil, err
	}
	return tally.table(q)
}

// Dropped names the count of those who stopped at a step and have no time left: its users, less the open ones and the
// next required step's.
const Dropped = "dropped"

func people(ctx context.Context, q *report.Query, c *report.Count) (users []uint64, err error) {
	f, err := Parse(ctx, q)
	if err != nil {
		return nil, err
	}
	inGroup, step := c.GroupTest(f.Groups), 0
	if _, given := c.Key("step"); given || c.Column != "open" {
		step = c.Number("step", 1, len(f.steps))
	}
	counted := map[string]func(*Outcome) bool{
		"users": func(o *Outcome) bool { return o.Reached&(1<<(step-1)) != 0 },
		"open":  func(o *Outcome) bool { return o.Open && (step == 0 || o.Depth == step) },
		Dropped: func(o *Outcome) bool { return !o.Open && o.Depth == step && step < len(f.steps) },
	}[c.Column]
	err = f.Walk(ctx, func(outcome *Outcome) {
		if counted(outcome) && inGroup(outcome.Group) {
			users = append(users, outcome.User)
		}
	})
	return users, err
}
