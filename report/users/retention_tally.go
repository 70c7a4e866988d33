package users

import (
	"context"
	"math/bits"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// A user's timeline holds their masks of returns, with the word as the time, and after those the
// cohorts that they are a member of.
const membershipTime = 1 << 62

var retentionScanner = stream.NewUserScanner[uint64](plan.EventsPerRange)

// retentionTally joins cohorts with returns.
type retentionTally struct {
	Cohorts
	cohorts *plan.PeriodRows
	places  []cohortPlace
	length  int
	// counts holds, for each worker, each cohort's size and then its returns in each period.
	counts [][]int64
}

// cohortPlace is where a cohort's counts are, and the numbers of the first and last period that it is followed in.
type cohortPlace struct{ at, first, last int }

// Cohort is the users who started in one period and group.
type Cohort struct {
	Start calendar.Day
	Group []any
	Size  int64
	// Retained has a count for each period from the cohort's own, as far as the data goes.
	Retained []int64
}

// Count returns the cohorts that have members, in order.
func (c Cohorts) Count(ctx context.Context) (cohorts []Cohort, err error) {
	t := &retentionTally{Cohorts: c, cohorts: c.Plan.NewPeriodRows(), counts: make([][]int64, stream.Workers)}
	if err := t.read(ctx); err != nil {
		return nil, err
	}
	for _, row := range t.cohorts.Sorted(nil) {
		cohort := Cohort{Start: t.cohorts.Period(row), Group: t.cohorts.Key(row)[1:]}
		cohort.Size, cohort.Retained = t.totals(row)
		cohorts = append(cohorts, cohort)
	}
	return cohorts, nil
}

func (t *retentionTally) read(ctx context.Context) error {
	var members, users, masks proto.ColUInt64
	var words proto.ColUInt16
	results, keys := t.cohorts.Results(proto.Results{{Data: &members}}, "period")
	cohorts, returns := t.Members(), t.returns()
	return retentionScanner.Follow(ctx, t.Plan.Columnar, t.count, stream.Source[uint64]{
		SQL: "SELECT user" + keys + " FROM (" + cohorts + ")", Results: results,
		Add: func(into *stream.Timelines[uint64]) error {
			events := into.Add(members)
			for row, cohort := range t.cohorts.Next() {
				events[row].Time, events[row].Data = membershipTime, uint64(cohort)
			}
			return t.placeCohorts()
		},
	}, stream.Source[uint64]{
		SQL:     "SELECT user, toUInt16(word), CAST(bits AS UInt64) FROM (" + returns + ")",
		Results: proto.Results{{Data: &users}, {Data: &words}, {Data: &masks}},
		Add: func(into *stream.Timelines[uint64]) error {
			events := into.Add(users)
			for row := range events {
				events[row].Time, events[row].Data = int64(words[row]), masks[row]
			}
			return nil
		},
	})
}

func (t *retentionTally) placeCohorts() error {
	periods, horizon := t.Periods, t.Plan.Number(t.followed().Horizon)
	for len(t.places) < t.cohorts.Count() {
		first := t.Plan.Number(t.cohorts.Period(uint32(len(t.places))))
		place := cohortPlace{at: t.length, first: first, last: max(min(first+periods, horizon), first-1)}
		t.places, t.length = append(t.places, place), t.length+place.last-place.first+2
	}
	return report.CheckSize(t.length - len(t.places))
}

func (t *retentionTally) count(worker int, events []stream.Event[uint64]) {
	if events[len(events)-1].Time != membershipTime {
		return
	}
	masks := events[:0]
	for ; events[0].Time != membershipTime; events = events[1:] {
		if last := len(masks) - 1; last >= 0 && masks[last].Time == events[0].Time {
			masks[last].Data |= events[0].Data
		} else {
			masks = append(masks, events[0])
		}
	}
	counts := plan.Grown(&t.counts[worker], t.length)
	for _, membership := range events {
		place := t.places[membership.Data]
		counts[place.at]++
		place.countReturns(counts[place.at+1:], masks, t.OnOrAfter)
	}
}

// countReturns counts a member in each period with a return, or with onlyLast in the latest that is followed.
func (p cohortPlace) countReturns(returns []int64, masks []stream.Event[uint64], onlyLast bool) {
	if onlyLast && len(masks) > 0 {
		latest := masks[len(masks)-1]
		if last := min(int(latest.Time)*64+bits.Len64(latest.Data)-1, p.last); last >= p.first {
			returns[last-p.first]++
		}
		return
	}
	for _, mask := range masks {
		start := int(mask.Time) * 64
		followed := ^uint64(0) << max(p.first-start, 0) &^ (^uint64(0) << max(p.last+1-start, 0))
		for rest := mask.Data & followed; rest != 0; rest &= rest - 1 {
			returns[start+bits.TrailingZeros64(rest)-p.first]++
		}
	}
}

// totals returns a cohort's size, and how many it retained in each period.
func (t *retentionTally) totals(cohort uint32) (size int64, retained []int64) {
	place := t.places[cohort]
	sums := make([]int64, place.last-place.first+2)
	for worker := range t.counts {
		counts := plan.Grown(&t.counts[worker], t.length)[place.at:]
		for i := range sums {
			sums[i] += counts[i]
		}
	}
	for n := len(sums) - 2; t.OnOrAfter && n > 0; n-- {
		sums[n] += sums[n+1]
	}
	return sums[0], sums[1:]
}
