package report

import (
	"cmp"
	"slices"

	"footfall/store/stream"
)

// The bits of funnelFacts.marks. Bit k below MaxSteps says that the event can fill step k+1.
const (
	markSteps      = 1<<MaxSteps - 1
	markPasses     = 1 << MaxSteps // the filters on dimensions hold
	markExcluded   = markPasses << 1
	markInterrupts = markPasses << 2 // it ends a strict attempt that it does not advance
	markFollows    = markPasses << 3 // it is known to come after the event before, which has the same time
)

type funnelFacts struct {
	marks, group uint32
	held         uint64
}

type funnelEvent = stream.Event[funnelFacts]

// funnelRules are in Unix milliseconds. Attempts start before until.
type funnelRules struct {
	steps              int
	order              string
	holds              bool
	window, until, now int64
}

// candidate is an event that can fill a step. It carries counts of the events up to it, so that what
// lies between two candidates is known without looking.
type candidate struct {
	time                      int64
	held                      uint64
	marks                     uint32
	position                  int32
	exclusions, interruptions int32
}

// attempt is how far the steps from one starting event go.
type attempt struct {
	depth int
	start *candidate
	last  *candidate
	times [MaxSteps]int64
}

// funnelJudge finds one user's outcome at a time, in time linear in their events.
type funnelJudge struct {
	funnelRules
	outcomes []Outcome
	times    []int64

	candidates []candidate
	// end stands after the user's last event.
	end        candidate
	best, next attempt
	open       bool
	matcher    stepMatcher
}

func (j *funnelJudge) user(events []funnelEvent) {
	if j.order == "independent" {
		j.independent(events)
		return
	}
	starts := uint32(1)
	if j.order == "any" {
		starts = markSteps
	}
	at := 0
	for at < len(events) && events[at].Data.marks&starts == 0 {
		at++
	}
	if at == len(events) || events[at].Time >= j.until || events[at].Data.marks&markPasses == 0 {
		return
	}
	j.gather(events[at:])
	j.best.depth, j.open = 0, false
	for rest := j.candidates; len(rest) > 0; {
		count := len(rest)
		if j.holds {
			for count = 1; count < len(rest) && rest[count].held == rest[0].held; {
				count++
			}
		}
		j.try(rest[:count], starts)
		rest = rest[count:]
	}
	first := len(j.times)
	j.times = append(j.times, j.best.times[:j.best.depth]...)
	j.outcomes = append(j.outcomes, Outcome{})
	outcome := &j.outcomes[len(j.outcomes)-1]
	outcome.User, outcome.Group, outcome.Began = events[at].User, events[at].Data.group, events[at].Time
	outcome.Reached, outcome.Open, outcome.Times = 1<<j.best.depth-1, j.open && j.best.depth < j.steps, j.times[first:]
}

func (j *funnelJudge) independent(events []funnelEvent) {
	var seen uint32
	for i := range events {
		event := &events[i]
		if first := event.Data.marks & markSteps &^ seen; first != 0 && event.Data.marks&markPasses != 0 {
			j.outcomes = append(j.outcomes, Outcome{User: event.User, Group: event.Data.group, Began: event.Time, Reached: first})
		}
		seen |= event.Data.marks
	}
}

// gather lists the candidates, with those of one held value together.
func (j *funnelJudge) gather(events []funnelEvent) {
	candidates := slices.Grow(j.candidates[:0], len(events))[:len(events)]
	var count, exclusions, interruptions int32
	for i := range events {
		event, c := &events[i], &candidates[count]
		marks := event.Data.marks
		exclusions += int32(marks / markExcluded & 1)
		interruptions += int32(marks / markInterrupts & 1)
		c.time, c.held, c.marks, c.position, c.exclusions, c.interruptions = event.Time, event.Data.held, marks, int32(i), exclusions, interruptions
		if marks&markSteps != 0 {
			count++
		}
	}
	j.candidates = candidates[:count]
	j.end.exclusions, j.end.interruptions = exclusions, interruptions
	if j.holds {
		slices.SortFunc(j.candidates, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.held, b.held), cmp.Compare(a.position, b.position))
		})
	}
}

// try makes an attempt from every start, and keeps the earliest deepest.
func (j *funnelJudge) try(candidates []candidate, starts uint32) {
	// A later start never takes a step sooner, so the search for each step resumes where it stopped.
	var cursors [MaxSteps]int
	if j.order == "any" {
		j.matcher.index(candidates, j.steps)
	}
	for at := range candidates {
		start := &candidates[at]
		if start.time >= j.until || j.best.depth == j.steps && j.best.start.position < start.position {
			return
		}
		if start.marks&starts == 0 {
			continue
		}
		j.next.depth, j.next.start = 0, start
		j.take(start)
		if j.order == "any" {
			j.inAnyOrder(candidates, at)
		} else {
			j.inOrder(candidates, at, &cursors)
		}
		j.keepBest()
	}
}

func (j *funnelJudge) inOrder(candidates []candidate, at int, cursors *[MaxSteps]int) {
	for step := 1; step < j.steps; step++ {
		at = max(at+1, cursors[step])
		for at < len(candidates) && candidates[at].marks&(1<<step) == 0 {
			at++
		}
		if cursors[step] = at; at == len(candidates) || !j.follows(&candidates[at]) {
			return
		}
		j.take(&candidates[at])
	}
}

func (j *funnelJudge) inAnyOrder(candidates []candidate, at int) {
	j.matcher.start(at)
	j.matcher.assign(candidates[at].marks)
	for j.next.depth < j.steps {
		if at = j.matcher.following(at); at == len(candidates) || !j.follows(&candidates[at]) {
			return
		}
		if j.matcher.assign(candidates[at].marks) {
			j.take(&candidates[at])
		}
	}
}

func (j *funnelJudge) take(step *candidate) {
	j.next.times[j.next.depth], j.next.last = step.time, step
	j.next.depth++
}

// follows reports whether the running attempt is still alive at an event.
func (j *funnelJudge) follows(event *candidate) bool {
	between := event.interruptions - j.next.last.interruptions
	if event.marks&markInterrupts != 0 {
		between--
	}
	return between == 0 && event.exclusions == j.next.start.exclusions && event.time-j.next.start.time <= j.window
}

func (j *funnelJudge) keepBest() {
	next, best := &j.next, &j.best
	if next.depth < best.depth {
		return
	}
	j.end.time = j.now
	j.open = j.open && next.depth == best.depth || j.follows(&j.end)
	if next.depth > best.depth || next.start.position < best.start.position {
		best.depth, best.start = next.depth, next.start
		copy(best.times[:], next.times[:next.depth])
	}
}
