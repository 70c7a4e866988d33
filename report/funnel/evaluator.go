package funnel

import (
	"cmp"
	"slices"

	"footfall/query/plan"
	"footfall/store/stream"
)

// The bits of an event's marks. Bit k below MaxSteps says that the event can fill step k+1.
const (
	passesBit     = MaxSteps + iota // the filters on dimensions hold
	excludedBit                     // it ends every attempt
	interruptsBit                   // it ends a strict attempt that it does not advance
	markCount

	markSteps      = 1<<MaxSteps - 1
	markPasses     = 1 << passesBit
	markExcluded   = 1 << excludedBit
	markInterrupts = 1 << interruptsBit
)

type event = stream.Event[plan.Marked]

// rules are in Unix milliseconds. Attempts start before until.
type rules struct {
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
	position, period          int32
	exclusions, interruptions int32
}

// attempt is how far the steps from one starting event go.
type attempt struct {
	depth int
	start *candidate
	last  *candidate
	times [MaxSteps]int64
}

// evaluator finds one user's outcome at a time, in time linear in their events.
type evaluator struct {
	rules
	outcomes []Outcome
	times    []int64
	// periods is nil unless they are counted too.
	periods *periodTally

	candidates []candidate
	// end stands after the user's last event.
	end        candidate
	best, next attempt
	open       bool
	matcher    stepMatcher
}

func (e *evaluator) user(events []event) {
	if e.order == "independent" {
		e.independent(events)
		return
	}
	starts := uint32(1)
	if e.order == "any" {
		starts = markSteps
	}
	at := 0
	for at < len(events) && events[at].Data.Marks&starts == 0 {
		at++
	}
	if at == len(events) || events[at].Time >= e.until {
		return
	}
	passes := events[at].Data.Marks&markPasses != 0
	if !passes && (e.periods == nil || !anyPasses(events[at:], starts)) { // a later period has a first start of its own
		return
	}
	e.gather(events[at:], starts)
	e.best.depth, e.open = 0, false
	for rest := e.candidates; len(rest) > 0; {
		count := len(rest)
		if e.holds {
			for count = 1; count < len(rest) && rest[count].held == rest[0].held; {
				count++
			}
		}
		e.try(rest[:count], starts)
		rest = rest[count:]
	}
	if !passes {
		return
	}
	first := len(e.times)
	e.times = append(e.times, e.best.times[:e.best.depth]...)
	e.outcomes = append(e.outcomes, Outcome{})
	outcome := &e.outcomes[len(e.outcomes)-1]
	outcome.User, outcome.Group, outcome.Began = events[at].User, events[at].Data.Group, events[at].Time
	outcome.Reached, outcome.Open, outcome.Times = 1<<e.best.depth-1, e.open && e.best.depth < e.steps, e.times[first:]
}

func anyPasses(events []event, starts uint32) bool {
	for i := range events {
		if marks := events[i].Data.Marks; marks&starts != 0 && marks&markPasses != 0 {
			return true
		}
	}
	return false
}

func (e *evaluator) independent(events []event) {
	var seen uint32
	for i := range events {
		event := &events[i]
		if first := event.Data.Marks & markSteps &^ seen; first != 0 && event.Data.Marks&markPasses != 0 {
			e.outcomes = append(e.outcomes, Outcome{User: event.User, Group: event.Data.Group, Began: event.Time,
				Reached: first})
		}
		seen |= event.Data.Marks
	}
}

// gather lists the candidates, with those of one held value together.
func (e *evaluator) gather(events []event, starts uint32) {
	candidates := slices.Grow(e.candidates[:0], len(events))[:len(events)]
	var count, exclusions, interruptions int32
	for i := range events {
		event, c := &events[i], &candidates[count]
		marks := event.Data.Marks
		exclusions += int32(marks / markExcluded & 1)
		interruptions += int32(marks / markInterrupts & 1)
		c.time, c.held, c.marks = event.Time, event.Data.Held, marks
		c.position, c.exclusions, c.interruptions = int32(i), exclusions, interruptions
		if marks&markSteps != 0 {
			count++
		}
	}
	e.candidates = candidates[:count]
	e.end.exclusions, e.end.interruptions = exclusions, interruptions
	if e.periods != nil {
		e.periods.enter(e.candidates, starts)
	}
	if e.holds {
		slices.SortFunc(e.candidates, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.held, b.held), cmp.Compare(a.position, b.position))
		})
	}
}

// try makes an attempt from every start, and keeps the earliest deepest.
func (e *evaluator) try(candidates []candidate, starts uint32) {
	// A later start never takes a step sooner, so the search for each step resumes where it stopped.
	var cursors [MaxSteps]int
	if e.order == "any" {
		e.matcher.index(candidates, e.steps)
	}
	for at := range candidates {
		start := &candidates[at]
		if start.time >= e.until {
			return
		}
		if start.marks&starts == 0 ||
			e.best.depth == e.steps && e.best.start.position < start.position && !e.periods.awaits(start) {
			continue
		}
		e.next.depth, e.next.start = 0, start
		e.take(start)
		if e.order == "any" {
			e.inAnyOrder(candidates, at)
		} else {
			e.inOrder(candidates, at, &cursors)
		}
		if e.keepBest(); e.next.depth == e.steps {
			e.periods.convert(start)
		}
	}
}

func (e *evaluator) inOrder(candidates []candidate, at int, cursors *[MaxSteps]int) {
	for step := 1; step < e.steps; step++ {
		at = max(at+1, cursors[step])
		for at < len(candidates) && candidates[at].marks&(1<<step) == 0 {
			at++
		}
		if cursors[step] = at; at == len(candidates) || !e.follows(&candidates[at]) {
			return
		}
		e.take(&candidates[at])
	}
}

func (e *evaluator) inAnyOrder(candidates []candidate, at int) {
	e.matcher.start(at)
	e.matcher.assign(candidates[at].marks)
	for e.next.depth < e.steps {
		if at = e.matcher.following(at); at == len(candidates) || !e.follows(&candidates[at]) {
			return
		}
		if e.matcher.assign(candidates[at].marks) {
			e.take(&candidates[at])
		}
	}
}

func (e *evaluator) take(step *candidate) {
	e.next.times[e.next.depth], e.next.last = step.time, step
	e.next.depth++
}

// follows reports whether the running attempt is still alive at an event.
func (e *evaluator) follows(event *candidate) bool {
	between := event.interruptions - e.next.last.interruptions
	if event.marks&markInterrupts != 0 {
		between--
	}
	return between == 0 && event.exclusions == e.next.start.exclusions && event.time-e.next.start.time <= e.window
}

func (e *evaluator) keepBest() {
	next, best := &e.next, &e.best
	if next.depth < best.depth {
		return
	}
	e.end.time = e.now
	e.open = e.open && next.depth == best.depth || e.follows(&e.end)
	if next.depth > best.depth || next.start.position < best.start.position {
		best.depth, best.start = next.depth, next.start
		copy(best.times[:], next.times[:next.depth])
	}
}
