package drivers

import (
	"context"
	"math/bits"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/store/schema"
	"footfall/store/stream"
)

// mostProperties bounds the properties of a step's event that are searched.
const mostProperties = 30

// viewedPage tells page views apart, since their name says little.
var viewedPage = query.Field{
	Name: "page", Type: query.Text, Source: "if(event = '" + schema.PageView + "', page, '')",
}

// The marks of an event in a gap, after isActivity.
const (
	isArrival = 2 << iota
	isNextStep
)

// gap follows users from a funnel's step to the next.
type gap struct {
	*funnel.Gap
	// places finds a user's passage.
	places map[uint64]int32
	// waits has, in order, how long those who went on took.
	waits []int64
	// actions numbers the events, with page views by their page.
	actions *plan.Groups
}

func readGap(ctx context.Context, q *report.Query) (*gap, error) {
	f, err := funnel.Parse(ctx, q)
	if err != nil {
		return nil, err
	}
	between, err := f.GapAfter(ctx, q.Int("after"))
	if err != nil {
		return nil, report.Blame("after", err)
	}
	g := &gap{Gap: between, places: make(map[uint64]int32, len(between.Passages))}
	for i, passage := range g.Passages {
		if g.places[passage.User] = int32(i); passage.WentOn {
			g.waits = append(g.waits, passage.Until-passage.Arrived)
		}
	}
	slices.Sort(g.waits)
	if g.actions = g.Plan.GroupedBy(query.EventField, viewedPage).NewGroups(); g.Plan.Project.TotalsOnly() {
		g.actions = g.Plan.GroupedBy(query.EventField).NewGroups() // a page's address may hold an id
	}
	return g, nil
}

func (g *gap) passageOf(user uint64) funnel.Passage { return g.Passages[g.places[user]] }

// action gives the field and the value that a group of actions stands for.
func (g *gap) action(group uint32) (field, value string) {
	texts := g.actions.Texts(group)
	if len(texts) > 1 && texts[1] != "" {
		return viewedPage.Name, texts[1]
	}
	return query.EventField.Name, texts[0]
}

// watchedUntil ends the time in which a user's events are compared. Those who drop off have the whole window to do
// things in, so every common event would seem to go with it. Each is therefore watched only as long as one of those
// who went on, whom the user's key picks, since that is as good as random and the same every time.
func (g *gap) watchedUntil(passage funnel.Passage) int64 {
	if passage.WentOn || len(g.waits) == 0 {
		return passage.Until
	}
	pick, _ := bits.Mul64(passage.User, uint64(len(g.waits)))
	return min(passage.Arrived+g.waits[pick], passage.Until)
}

// stay is what a user did in the gap.
type stay struct {
	funnel.Passage
	// whole runs to the next step or the end of the window, and watched to watchedUntil.
	whole, watched []event
}

// walk calls visit for each user. Calls with one worker never overlap.
func (g *gap) walk(ctx context.Context, visit func(worker int, s stay)) error {
	timelines := plan.Timelines{
		Marks: []*query.EventSelector{{}, &g.From, &g.To}, Needed: isActivity | isArrival | isNextStep, Groups: g.actions,
	}
	for _, passage := range g.Passages {
		timelines.Only = append(timelines.Only, passage.User)
	}
	if timelines.Only == nil {
		return nil
	}
	return g.Plan.GroupedBy(g.actions.Fields...).Walk(ctx, timelines, func(worker int, events []event) {
		passage := g.passageOf(events[0].User)
		events = events[len(before(events, passage.Arrived)):]
		events = events[slices.IndexFunc(events, marked(isArrival))+1:]
		if next := slices.IndexFunc(events, marked(isNextStep)); next >= 0 {
			events = events[:next]
		}
		events = activityIn(events)
		visit(worker, stay{passage, before(events, passage.Until+1), before(events, g.watchedUntil(passage))})
	})
}

// describing lists the fields of the step's event that are searched. User properties and lookup columns are not, since
// they have today's values, which may follow from going on.
func (g *gap) describing(ctx context.Context) (query.Fields, error) {
	dimensions := query.EventFields.Dimensions()
	if g.Plan.Project.TotalsOnly() { // a property can hold anything
		return dimensions, nil
	}
	properties, err := g.Plan.CategoriesOf(ctx, g.From, mostProperties)
	return slices.Concat(dimensions, query.Named("page"), properties), err
}

// arrivals reads some fields of the event with which each user reached the step.
func (g *gap) arrivals(ctx context.Context, fields query.Fields, visit func([]uint64, []*stream.Text)) error {
	if len(g.Passages) == 0 {
		return nil
	}
	moments := make([]uint64, len(g.Passages))
	for i, passage := range g.Passages {
		moments[i] = plan.Moment(passage.User, passage.Arrived)
	}
	return g.Plan.GroupedBy(fields...).AtMoments(ctx, g.From, moments, visit)
}
