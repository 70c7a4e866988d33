package funnel

import (
	"footfall/calendar"
	"footfall/query"
)

// ConversionPeriod is the funnel of one period alone: the users with an attempt that began in it, and how many of
// them finished such an attempt.
type ConversionPeriod struct {
	Period    calendar.Day `json:"period"`
	Entered   int64        `json:"entered"`
	Converted int64        `json:"converted"`
	// Rate is nil if nobody entered.
	Rate any `json:"rate"`
	// Complete is false while an attempt from the period may still be running, or may end after the data does.
	Complete bool `json:"complete"`
}

// periodBounds gives the start of each period and the end of the last, in Unix milliseconds.
func periodBounds(span query.Span) (bounds []int64) {
	for _, day := range append(span.Periods(), span.To+1) {
		bounds = append(bounds, day.Start(span.Now.Location()).UnixMilli())
	}
	return bounds
}

// periodTally counts one user at a time in each period where they make an attempt.
type periodTally struct {
	bounds []int64
	counts []periodCount
}

type periodCount struct {
	entered, converted int64
	// undecided is set while the user at hand has entered and not yet converted.
	undecided bool
}

// at guesses from the periods' mean length, which is hardly ever off and much quicker than a search.
func (t *periodTally) at(ms int64) int32 {
	last := len(t.counts) - 1
	at := min(max(int((ms-t.bounds[0])*int64(len(t.counts))/(t.bounds[last+1]-t.bounds[0])), 0), last)
	for at > 0 && ms < t.bounds[at] {
		at--
	}
	for at < last && ms >= t.bounds[at+1] {
		at++
	}
	return int32(at)
}

// enter gives each start its period, and counts the user there if the period's first start passes the filters.
// The candidates are in order of time.
func (t *periodTally) enter(candidates []candidate, starts uint32) {
	period, end, until := int32(0), t.bounds[0], t.bounds[len(t.counts)]
	for i := range candidates {
		start := &candidates[i]
		if start.marks&starts == 0 {
			continue
		}
		if start.time >= until {
			return
		}
		if start.time >= end {
			period = t.at(start.time)
			end = t.bounds[period+1]
			count := &t.counts[period]
			if count.undecided = start.marks&markPasses != 0; count.undecided {
				count.entered++
			}
		}
		start.period = period
	}
}

// awaits reports whether an attempt from a start could still add to its period.
func (t *periodTally) awaits(start *candidate) bool {
	return t != nil && t.counts[start.period].undecided
}

// convert counts a finished attempt.
func (t *periodTally) convert(start *candidate) {
	if t.awaits(start) {
		count := &t.counts[start.period]
		count.converted, count.undecided = count.converted+1, false
	}
}
