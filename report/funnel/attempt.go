package funnel

// try makes an attempt from every start, and keeps the earliest deepest.
func (e *evaluator) try(candidates []candidate, starts uint32) {
	// A later start never takes a step sooner, so the search for each step resumes where it stopped.
	var cursors [MaxSteps]int
	if e.order == "any" || e.optional != 0 {
		e.matcher.index(candidates, e.steps)
	}
	for at := range candidates {
		start := &candidates[at]
		if start.time >= e.until {
			return
		}
		if start.marks&starts == 0 || e.best.depth == e.steps && e.best.optional == e.optional &&
			e.best.start.position < start.position && !e.periods.awaits(start) {
			continue
		}
		e.next.depth, e.next.optional, e.next.start = 0, 0, start
		e.take(start)
		switch {
		case e.order == "any":
			e.inAnyOrder(candidates, at)
		case e.optional != 0:
			e.withOptional(candidates, at, &cursors)
		default:
			e.inOrder(candidates, at, &cursors)
		}
		if e.keepBest(); e.next.depth == e.steps {
			e.periods.convert(start)
		}
	}
}

func (e *evaluator) inOrder(candidates []candidate, at int, cursors *[MaxSteps]int) {
	for step := 1; step < e.steps; step++ {
		at = seek(candidates, max(at+1, cursors[step]), step)
		if cursors[step] = at; at == len(candidates) || !e.follows(&candidates[at]) {
			return
		}
		e.take(&candidates[at])
	}
}

// seek finds the first candidate from one on that can fill a step, or else their end.
func seek(candidates []candidate, at, step int) int {
	for at < len(candidates) && candidates[at].marks&(1<<step) == 0 {
		at++
	}
	return at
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
	e.next.positions[e.next.depth], e.next.last = step.position, step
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
	if next.depth > best.depth || next.precedes(best) {
		best.depth, best.optional, best.start, best.positions = next.depth, next.optional, next.start, next.positions
	}
}

// precedes decides between attempts of one depth: the one with more optional steps, and then the earlier.
func (a *attempt) precedes(b *attempt) bool {
	if a.optional.count() != b.optional.count() {
		return a.optional.count() > b.optional.count()
	}
	return a.start.position < b.start.position
}
