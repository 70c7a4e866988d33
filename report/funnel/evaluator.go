package funnel

import (
	"cmp"
	"math/bits"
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
	steps, byStep      int
	optional           stepSet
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
	// depth is the number of the last required step that it took, and optional has the others that it took.
	depth       int
	optional    stepSet
	start, last *candidate
	// positions has the place of each step's event among the user's.
	positions [MaxSteps]int32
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
	if passes {
		e.record(events[at:])
	}
}

// record adds the outcome of the best attempt. The events begin with the user's first start.
func (e *evaluator) record(events []event) {
	best, first := &e.best, len(e.times)
	reached := (1<<best.depth-1)&^e.optional | best.optional
	for step, position := range best.positions[:bits.Len32(uint32(reached))] {
		if !reached.has(step) {
			position = 0
		}
		e.times = append(e.times, events[position].Time)
	}
	e.outcomes = append(e.outcomes, Outcome{})
	outcome := &e.outcomes[len(e.outcomes)-1]
	outcome.User, outcome.Group, outcome.Began = events[0].User, events[0].Data.Group, events[0].Time
	outcome.Reached, outcome.Depth, outcome.Times = uint32(reached), best.depth, e.times[first:]
	outcome.Open = e.open && best.depth < e.steps
	if e.byStep > 0 {
		outcome.Group = e.stepGroup(events, reached)
	}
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
