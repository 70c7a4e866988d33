package report_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// naiveDetours is an ordered funnel with optional steps, broken down at one step.
type naiveDetours struct {
	naiveFunnel
	optional map[int]bool
	byStep   int
}

func (f naiveDetours) args() []string {
	args := f.naiveFunnel.args()[1:]
	args = append(args, "by=item,os")
	for step := range f.optional {
		args = append(args, fmt.Sprint("optional=", step+1))
	}
	if f.byStep > 0 {
		args = append(args, fmt.Sprint("by_step=", f.byStep))
	}
	return args
}

// attempt gives the place of each step's event. Its score counts the required steps first, and then the others.
func (f naiveDetours) attempt(events []schema.Event) (places map[int]int, score int) {
	if !f.fills(events[0], 0) {
		return nil, 0
	}
	end := 1
	for end < len(events) && events[end].Time.Sub(events[0].Time) <= f.window && (!f.exclude || events[end].Name != "install") {
		end++
	}
	places, score = map[int]int{0: 0}, 100
	take := func(step, after, before int) int {
		for at := after + 1; at < before; at++ {
			if f.fills(events[at], step) && (!f.hold || events[at].Item == events[0].Item) {
				places[step] = at
				return at
			}
		}
		return before
	}
	for step, last, skipped := 1, 0, []int(nil); step < len(f.steps) && last < end; step++ {
		if f.optional[step] {
			skipped = append(skipped, step)
			continue
		}
		next := take(step, last, end)
		for _, optional := range skipped {
			if at := take(optional, last, next); at < next {
				last, score = at, score+1
			}
		}
		if last, skipped = next, nil; next < end {
			score += 100
		}
	}
	return places, score
}

// best gives the user's first start, and the events of the attempt that counts.
func (f naiveDetours) best(j *journeys, events []schema.Event) (first *schema.Event, taken map[int]schema.Event) {
	most := 0
	for i, e := range events {
		if places, score := f.attempt(events[i:]); j.inRange(e) && score > most {
			if most, taken = score, map[int]schema.Event{}; first == nil {
				first = &e
			}
			for step, at := range places {
				taken[step] = events[i+at]
			}
		}
	}
	return first, taken
}

func (f naiveDetours) rows(j *journeys) (rows []string) {
	byUser, waits := map[string][]schema.Event{}, map[string]map[int][]int64{}
	for _, e := range j.events {
		byUser[e.User] = append(byUser[e.User], e)
	}
	delete(byUser, "")
	required := func(step, direction int) int {
		for step += direction; f.optional[step]; {
			step += direction
		}
		return step
	}
	for _, events := range byUser {
		first, taken := f.best(j, events)
		if first == nil || f.onlyIOS && first.OS != "ios" {
			continue
		}
		if f.byStep > 0 {
			first = new(taken[f.byStep-1])
		}
		group := first.Item + "," + first.OS
		if waits[group] == nil {
			waits[group] = map[int][]int64{}
		}
		for step, e := range taken {
			waits[group][step] = append(waits[group][step], e.Time.Sub(taken[max(required(step, -1), 0)].Time).Milliseconds())
		}
	}
	for group, steps := range waits {
		for step := range f.steps {
			ms, median, dropped := slices.Sorted(slices.Values(steps[step])), "null", "null"
			if ms != nil && step > 0 {
				median = secondsText((ms[len(ms)/2] + ms[(len(ms)-1)/2]) / 2)
			}
			if !f.optional[step] && step+1 < len(f.steps) {
				dropped = fmt.Sprint(len(ms) - len(steps[required(step, 1)]))
			}
			rows = append(rows, fmt.Sprintf("%s,%d,%d,%s,%s", group, step+1, len(ms), median, dropped))
		}
	}
	return rows
}

func TestOptionalStepsAndBreakdownsAtAStepMatchTheReference(t *testing.T) {
	t.Parallel()
	j := randomJourneys(t, 3)
	for round := range 50 {
		sometimes := func() bool { return j.random.IntN(4) == 0 }
		f := naiveDetours{optional: map[int]bool{}, naiveFunnel: naiveFunnel{
			order: "ordered", window: []time.Duration{10, 30, 60, 24 * 60}[j.random.IntN(4)] * time.Minute,
			onlyIOS: sometimes(), secondOnIOS: sometimes(), exclude: sometimes(), hold: sometimes(),
		}}
		count := 3 + j.random.IntN(4)
		for step := range count {
			f.steps = append(f.steps, []string{"a", "b", "c", "c", "page_view", "a|b", "install"}[j.random.IntN(7)])
			if step > 0 && step+1 < count && j.random.IntN(2) == 0 {
				f.optional[step] = true
			}
		}
		f.byStep = j.random.IntN(count + 1)
		table := reporttest.Run(t, j.project, "funnel", append(f.args(), "from="+journeysFrom.String(), "to="+journeysTo.String())...)
		require.ElementsMatch(t, f.rows(j), reporttest.Rows(t, table, "item,os,step,users,median_seconds,dropped"), "%q", f.args())
		if round%10 == 0 {
			checkCounts(t, j.project, table, j.random, 2)
		}
	}
}

func TestAnOptionalStepIsNoPlaceToStop(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for user, names := range map[string][]string{
		"all": {"view", "tour", "pay"}, "skips": {"view", "pay"}, "late": {"view", "pay", "tour"}, "stops": {"view", "tour"},
	} {
		for i, name := range names {
			at := reporttest.Now.Add(time.Duration(i-60) * time.Minute)
			events = append(events, schema.Event{User: user, Name: name, Time: at, Item: name})
		}
	}
	storetest.Insert(t, project, events...)
	steps := []string{"step=view", "step=tour", "step=pay"}
	assert.Equal(t, []string{"4,null,1,0", "2,0.5,null,null", "3,0.75,0,null"}, reporttest.Rows(t,
		reporttest.Run(t, project, "funnel", append(steps, "optional=2")...), "users,rate_from_previous,open,dropped"))
	assert.Equal(t, []string{"tour,3", "tour,3", "tour,2", ",1", ",1", ",0"}, reporttest.Rows(t,
		reporttest.Run(t, project, "funnel", append(steps, "order=any", "by=item", "by_step=2")...), "item,users"))

	for problem, args := range map[string][]string{
		"optional: the first and the last": {"optional=3"}, "optional: the funnel has only 3": {"optional=4"},
		"optional: needs order=ordered": {"optional=2", "order=strict"}, "by_step: the funnel has only 3": {"by_step=4"},
		"by_step: independent steps": {"by_step=2", "order=independent"},
	} {
		_, err := reporttest.Try(t, project, "funnel", append(args, steps...)...)
		assert.ErrorContains(t, err, problem)
	}
}
