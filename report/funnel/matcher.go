package funnel

import "math/bits"

// stepMatcher gives events to steps in any order. Where an event could fill several steps, it moves
// earlier events aside to make room, which is the augmenting path of bipartite matching.
type stepMatcher struct {
	steps, candidates int
	// places lists the candidates that can fill each step. firsts and cursors point into them, at the
	// attempt's start and at its latest event.
	places          [MaxSteps][]int32
	firsts, cursors [MaxSteps]int
	// filledBy holds the marks of the event on each step.
	filledBy [MaxSteps]uint32
	// closed are the steps from which no event can ever move aside.
	closed, visited uint32
}

func (m *stepMatcher) index(candidates []candidate, steps int) {
	m.steps, m.candidates = steps, len(candidates)
	for step := range steps {
		m.places[step], m.firsts[step] = m.places[step][:0], 0
	}
	for at := range candidates {
		for marks := candidates[at].marks & markSteps; marks != 0; marks &= marks - 1 {
			step := bits.TrailingZeros32(marks)
			m.places[step] = append(m.places[step], int32(at))
		}
	}
}

func (m *stepMatcher) start(at int) {
	m.closed = 0
	for step := range m.steps {
		m.firsts[step] = m.skip(step, m.firsts[step], at)
		m.cursors[step], m.filledBy[step] = m.firsts[step], 0
	}
}

func (m *stepMatcher) skip(step, cursor, at int) int {
	for cursor < len(m.places[step]) && int(m.places[step][cursor]) <= at {
		cursor++
	}
	return cursor
}

// following returns the next candidate that might add a step. Each one either does or closes a step,
// so an attempt looks at no more than two for each step.
func (m *stepMatcher) following(at int) int {
	next := m.candidates
	for step := range m.steps {
		if m.closed&(1<<step) != 0 {
			continue
		}
		if m.cursors[step] = m.skip(step, m.cursors[step], at); m.cursors[step] < len(m.places[step]) {
			next = min(next, int(m.places[step][m.cursors[step]]))
		}
	}
	return next
}

// assign reports whether an event adds a step.
func (m *stepMatcher) assign(marks uint32) bool {
	m.visited = m.closed
	placed := m.place(marks & markSteps)
	if !placed {
		m.closed = m.visited
	}
	return placed
}

func (m *stepMatcher) place(marks uint32) bool {
	for marks&^m.visited != 0 {
		step := bits.TrailingZeros32(marks &^ m.visited)
		m.visited |= 1 << step
		if m.filledBy[step] == 0 || m.place(m.filledBy[step]) {
			m.filledBy[step] = marks
			return true
		}
	}
	return false
}
