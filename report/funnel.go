package report

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// MaxSteps is the length of the longest funnel.
const MaxSteps = 20

func init() {
	params := Shared(
		Param{Name: "step", Label: "Steps", Kind: EventParam, Repeated: true, Help: "An event, 2 to 20 times. a|b takes either event."},
		Param{Name: "window", Label: "Within", Kind: DurationParam, Default: "1d", Help: "How long an attempt may take, from its first event."},
		Param{
			Name: "order", Label: "Order", Kind: ChoiceParam, Default: "ordered", Choices: []string{"ordered", "strict", "any", "independent"},
			Help: "ordered allows other events between steps, strict does not, any takes the steps in any order, independent counts each by itself.",
		},
		Param{Name: "exclude", Label: "Exclude", Kind: EventParam, Repeated: true, Help: "An event that ends an attempt."},
		Param{Name: "hold", Label: "Hold constant", Kind: FieldParam, Help: "A field that must keep one value throughout an attempt."},
		IntervalParam(Daily))
	for step := 1; step <= MaxSteps; step++ {
		params = append(params, Param{
			Name: StepFilter(step), Label: "Step filter", Kind: FilterParam, Repeated: true,
			Help: "field:op:value, which only this step's event must match.",
		})
	}
	Register(Report{
		Name: "funnel", Title: "Funnel", Group: Behaviour, Position: 20,
		Summary: "Of the users who take a first step, how many go on to each of the next ones in time.",
		Params:  params, Run: funnel,
		People: People{
			Counts: map[string]string{"users": "Reached", "open": "Still open", Dropped: "Dropped off"},
			Applies: func(values url.Values, c *Count) bool {
				return c.Column == "users" || values.Get("order") != "independent"
			},
			Find: funnelPeople,
		},
	})
}

// StepFilter names the parameter that narrows a step, counted from 1.
func StepFilter(step int) string { return fmt.Sprint("filter", step) }

// Funnel is a parsed funnel, which can tell each user's outcome.
type Funnel struct {
	Steps []string
	// Groups gives meaning to Outcome.Group.
	Groups *Groups

	q *Query
	// filters holds what each step's event must match besides its name.
	filters  [][]Filter
	excluded []string
	hold     []Field
	rules    funnelRules
}

// ParseFunnel reads the funnel of a query to the funnel report.
func ParseFunnel(q *Query) (*Funnel, error) {
	f := &Funnel{q: q, Steps: q.List("step"), Groups: newGroups(q.By), excluded: eitherOf(q.List("exclude")...)}
	if len(f.Steps) < 2 || len(f.Steps) > MaxSteps {
		return nil, Invalid("step", "a funnel needs 2 to %d steps, such as step=view step=pay", MaxSteps)
	}
	for step := 1; step <= MaxSteps; step++ {
		filters, err := q.FiltersOf(StepFilter(step))
		switch {
		case err != nil:
			return nil, err
		case step <= len(f.Steps):
			f.filters = append(f.filters, filters)
		case filters != nil:
			return nil, Invalid(StepFilter(step), "the funnel has only %d steps", len(f.Steps))
		}
	}
	var err error
	if f.hold, err = q.FieldsOf("hold"); err != nil {
		return nil, err
	}
	f.rules = funnelRules{
		steps: len(f.Steps), order: q.Text("order"), window: q.Duration("window").Milliseconds(), holds: f.hold != nil,
		until: (q.To + 1).Start(q.Project.Location).UnixMilli(), now: q.Now.UnixMilli(),
	}
	if !q.cutoff.IsZero() {
		f.rules.now = q.cutoff.UnixMilli()
	}
	if f.rules.order == "independent" && (f.hold != nil || f.excluded != nil) {
		return nil, Invalid("order", "independent steps make no attempts, so exclude and hold do not apply")
	}
	return f, nil
}

func eitherOf(choices ...string) (events []string) {
	for _, choice := range choices {
		for event := range strings.SplitSeq(choice, "|") {
			events = append(events, strings.TrimSpace(event))
		}
	}
	return events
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
	// Times are those of the steps in the earliest deepest attempt. Independent steps have none.
	Times []int64
}

func funnel(ctx context.Context, q *Query) (*Table, error) {
	f, err := ParseFunnel(q)
	if err != nil {
		return nil, err
	}
	tally := newFunnelTally(f)
	if err := f.Walk(ctx, tally.add); err != nil {
		return nil, err
	}
	return tally.table()
}

// Dropped names the count of those who stopped at a step and have no time left: its users, less the open ones and the next step's.
const Dropped = "dropped"

func funnelPeople(ctx context.Context, q *Query, c *Count) (users []uint64, err error) {
	f, err := ParseFunnel(q)
	if err != nil {
		return nil, err
	}
	inGroup, step := c.groupTest(f.Groups), 0
	if _, given := c.key("step"); given || c.Column != "open" {
		step = c.number("step", 1, len(f.Steps))
	}
	counted := map[string]func(*Outcome) bool{
		"users": func(o *Outcome) bool { return o.Reached&(1<<(step-1)) != 0 },
		"open":  func(o *Outcome) bool { return o.Open && (step == 0 || len(o.Times) == step) },
		Dropped: func(o *Outcome) bool { return !o.Open && len(o.Times) == step && step < len(f.Steps) },
	}[c.Column]
	err = f.Walk(ctx, func(outcome *Outcome) {
		if counted(outcome) && inGroup(outcome.Group) {
			users = append(users, outcome.User)
		}
	})
	return users, err
}

func (f *Funnel) window() time.Duration { return time.Duration(f.rules.window) * time.Millisecond }
