package experiment

import (
	"context"
	"math"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report/experiment/lift"
	"footfall/report/trends"
	"footfall/store/stream"
)

const (
	// mostLooks bounds the days on which the lift over time is worked out.
	mostLooks = 120
	// paceDays are the last days, whose newcomers say how fast the experiment still grows.
	paceDays = 7
	oneDay   = int64(24 * time.Hour / time.Millisecond)
)

// tally sums up members.
type tally struct {
	*design
	// looks are the days after which the figures are taken. ends has the moments, for all but the last.
	looks []calendar.Day
	ends  []int64
	// changes has, for each variant, look and goal, what was added since the look before.
	changes  [MaxVariants][]lift.Moments
	variants []string

	members, mixed, early, recent int64
	// first is when the first member joined, and now the end of the range or of its data.
	first, now int64
}

func (d *design) newTally() *tally {
	p := d.Plan
	t := &tally{design: d, first: math.MaxInt64, now: min(d.end, p.DataEnd().UnixMilli())}
	last := max(min(d.dayOf(d.end-1+d.window), p.Horizon), p.From)
	for day := last; day >= p.From; day -= (last-p.From)/mostLooks + 1 {
		t.looks = append(t.looks, day)
	}
	slices.Reverse(t.looks)
	for _, day := range t.looks[:len(t.looks)-1] {
		t.ends = append(t.ends, (day + 1).Start(p.Project.Location).UnixMilli())
	}
	return t
}

func (d *design) count(ctx context.Context) (*tally, error) {
	var variants stream.Dictionary
	tallies := make([]*tally, stream.Workers)
	for i := range tallies {
		tallies[i] = d.newTally()
	}
	err := d.walk(ctx, &variants, func(worker int, m member, events []event) { tallies[worker].add(m, events) })
	for _, other := range tallies[1:] {
		tallies[0].merge(other)
	}
	tallies[0].variants = variants.Values
	return tallies[0], err
}

func (t *tally) add(m member, events []event) {
	if m.mixed {
		t.mixed++
		return
	}
	t.members, t.first = t.members+1, min(t.first, m.joined)
	if m.early {
		t.early++
	}
	if m.joined >= t.now-paceDays*oneDay {
		t.recent++
	}
	var before, outcome [trends.MaxMetrics]float64
	var converted [trends.MaxMetrics]bool
	for ; events[0].Time < m.joined; events = events[1:] {
		if e := &events[0].Data; !e.isExposure && m.joined-events[0].Time <= t.lookback {
			before[e.number] = t.goals[e.number].after(before[e.number], e.amount)
		}
	}
	look, _ := slices.BinarySearch(t.ends, m.joined+1)
	changes := t.changesOf(m.variant)
	for g := range t.goals {
		changes[look*len(t.goals)+g].Join(before[g])
	}
	for i := range events {
		if !t.counts(m, &events[i]) {
			continue
		}
		for look < len(t.ends) && events[i].Time >= t.ends[look] {
			look++
		}
		g := int(events[i].Data.number)
		change, next := &changes[look*len(t.goals)+g], t.goals[g].after(outcome[g], events[i].Data.amount)
		if change.Move(before[g], outcome[g], next); !converted[g] {
			change.Converted++
		}
		outcome[g], converted[g] = next, true
	}
}

// after is a unit's value after one more event.
func (g *goal) after(value, amount float64) float64 {
	if g.Measure.Aggregate == query.Distinct {
		return 1
	}
	return value + amount
}

func (t *tally) changesOf(variant uint32) []lift.Moments {
	if t.changes[variant] == nil {
		t.changes[variant] = make([]lift.Moments, len(t.looks)*len(t.goals))
	}
	return t.changes[variant]
}

func (t *tally) merge(other *tally) {
	t.members, t.mixed = t.members+other.members, t.mixed+other.mixed
	t.early, t.recent, t.first = t.early+other.early, t.recent+other.recent, min(t.first, other.first)
	for variant, changes := range other.changes {
		for i, change := range changes {
			own := t.changesOf(uint32(variant))
			own[i] = own[i].Plus(change)
		}
	}
}

// advance adds a look's changes to the totals of each goal and of some variants.
func (t *tally) advance(totals [][]lift.Moments, variants []string, look int) {
	for v, name := range variants {
		if number := slices.Index(t.variants, name); number >= 0 {
			for g := range totals {
				totals[g][v] = totals[g][v].Plus(t.changesOf(uint32(number))[look*len(totals)+g])
			}
		}
	}
}

// pace is how many members have lately joined each day.
func (t *tally) pace() float64 {
	if t.recent == 0 {
		return 0
	}
	return float64(t.recent) * float64(oneDay) / float64(min(max(t.now-t.first, oneDay), paceDays*oneDay))
}
