package overlap

import "context"

const (
	// zonesApart is the most by which the clocks of two zones differ.
	zonesApart = 26 * hourMillis
	// Exports recur from every short day to about every year, and a schedule can fill each with the same rows.
	shortestCycle, longestCycle = 23 * hourMillis, 360 * 24 * hourMillis
	// unscheduled is the number of different pauses between events that no schedule explains.
	unscheduled = 8
	// zoneStep is the number of seconds of which every zone's offset is a multiple.
	zoneStep = 900
)

// mayBeCopy reports, without a look at their rows, whether the later source may be the earlier one with all its
// users, events or times changed. That is rarely so for a rotated log or the next export.
func (p pair) mayBeCopy() bool {
	a, b := p.earlier, p.later
	similar := nearlyAll(min(a.Events, b.Events), max(a.Events, b.Events))
	moved := a.Events == b.Events && a.length() == b.length() && a.length() > 1
	return a.Events > 0 && b.Events > 0 && !b.Appended &&
		(p.rezoned() || p.rounded() || moved || p.zonesAway() || p.concurrent() && (similar || p.mayBeNextVersion()))
}

// mayBeNextVersion reports whether an export has the name of an earlier one, or has grown from the same second.
func (p pair) mayBeNextVersion() bool {
	a, b := p.earlier, p.later
	grown := a.First == b.First && a.First%60_000 != 0 && b.Last > a.Last && b.Events > a.Events
	return b.isExport() && (p.sameName() || grown)
}

// concurrent reports whether two sources share at least half of the time of the shorter one.
func (p pair) concurrent() bool {
	return half(p.earlier.within(p.later.Period).length(), min(p.earlier.length(), p.later.length()))
}

func (p pair) shift() int64 { return max(p.later.First-p.earlier.First, p.earlier.First-p.later.First) }

// zonesAway reports whether the later source begins and ends as the earlier one would, if written in another zone.
func (p pair) zonesAway() bool {
	a, b := p.earlier, p.later
	inStep := func(x, y int64) bool { return (x/1000-y/1000)%zoneStep == 0 }
	return a.Events == b.Events && a.Events > unscheduled && p.shift() < shortestCycle &&
		inStep(a.First, b.First) && inStep(a.Last, b.Last)
}

// rezoned reports whether a change of the project's zone may have made other moments of the same times.
func (p pair) rezoned() bool {
	return p.earlier.Zone != "" && p.earlier.Zone != p.later.Zone &&
		p.earlier.meets(Period{p.later.First - zonesApart, p.later.Last + zonesApart})
}

// rounded reports whether two exports of one table meet, of which one has coarser times.
func (p pair) rounded() bool {
	a, b := p.earlier, p.later
	return b.isExport() && a.Columns == b.Columns && a.precision() != b.precision() && a.meets(b.Period)
}

// precision is the minute, second or millisecond of which both ends are multiples.
func (p Period) precision() int64 {
	for _, unit := range []int64{60_000, 1000} {
		if p.First%unit == 0 && p.Last%unit == 0 {
			return unit
		}
	}
	return 1
}

// findCopies adds to the evidence which new sources are copies with one column changed. Their rows have no action
// in common with the originals, so the comparison has missed them.
func (s *settlement) findCopies(ctx context.Context, load Load) error {
	var suspects []*evidence
	involved := map[uint64]*source{}
	for id := range s.changes {
		later := s.sources[id]
		if later == nil || !s.isNew(id, load) && !load.Files[id].Replace {
			continue
		}
		for _, earlier := range s.sources {
			p := pair{earlier, later}
			if earlier.rank >= later.rank || !p.mayBeCopy() {
				continue
			}
			e := s.evidence[p]
			if e == nil {
				e = &evidence{pair: p, common: s.commonTime(p)}
			}
			if e.verdict() == separate || p.rezoned() || p.rounded() ||
				earlier.Events == later.Events && e.equal < later.Events {
				suspects, involved[earlier.ID], involved[id] = append(suspects, e), earlier, later
			}
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	sketches, err := s.sketches(ctx, involved)
	for _, e := range suspects {
		a, b := sketches[e.earlier.ID], sketches[e.later.ID]
		e.reread = e.rezoned() && e.isReread(onTheClock, a, b) || e.rounded() && e.isReread(toTheMinute, a, b)
		if e.copied = e.reread || e.isCopy(a, b); e.copied {
			s.evidence[e.pair] = e
		}
	}
	return err
}

// isReread reports whether two sources share most rows of their common time once times are seen in some way.
func (e *evidence) isReread(seen aspect, a, b [aspects]sketch) bool {
	l := a[seen].likeness(b[seen])
	gained := int64(l.shared - a[asItIs].likeness(b[asItIs]).shared)
	// Exports that only overlap at their ends have no more in common than that share of their time.
	common, longer := e.earlier.within(e.laterOnTheClock()).length(), max(e.earlier.length(), e.later.length())
	return half(gained*longer, common*int64(l.smaller))
}

func (e *evidence) isCopy(a, b [aspects]sketch) bool {
	switch {
	case a[asItIs].Sum == b[asItIs].Sum:
		return false
	case e.zonesAway() && a[butZone].likeness(b[butZone]).same && e.isUnscheduled(a[butZone]):
		return true
	case !e.concurrent():
		return e.isMoved(a[butTime], b[butTime])
	}
	return e.agreeIn(butIDs, a, b) || e.agreeIn(butEvent, a, b) || e.agreeIn(butTime, a, b)
}

// agreeIn reports whether two sources of one time have the same rows in an aspect, beyond what parts of a table or
// the logs of two servers have.
func (e *evidence) agreeIn(aspect aspect, earlier, later [aspects]sketch) bool {
	a, b := earlier[aspect], later[aspect]
	l, related, namesake := a.likeness(b), e.verdict() != separate, e.sameName() && e.later.isExport()
	telling := a.Distinct > 2 && (a.Varied || a.Pauses > 1 && aspect != butTime)
	if !e.later.isExport() && !e.sameName() {
		telling = a.Distinct >= unscheduled && e.isUnscheduled(a)
	}
	switch {
	case related: // in a window that has moved on, the same users may well do the same on other days
		return l.same && telling && (aspect != butTime || a.Distinct == a.Rows)
	case l.same:
		return telling || namesake || e.sameName() && a.Distinct > 1
	}
	fewTwins := half(a.Distinct, a.Rows) && half(b.Distinct, b.Rows)
	contained := e.mayBeNextVersion() && nearlyAll(l.shared, l.smaller)
	return telling && fewTwins && l.shared > 2 && (nearlyAll(l.shared, l.larger) || contained)
}

// isUnscheduled reports whether rows are too irregular to come again by themselves. A busy log has no pauses, but
// fills the sample with different requests.
func (e *evidence) isUnscheduled(a sketch) bool {
	return a.Pauses >= unscheduled || !e.later.isExport() && aspect(a.Aspect) == butTime && a.Distinct >= sketchSize
}

// isMoved reports whether a source is the earlier one at another time, and not the next run of a schedule.
func (e *evidence) isMoved(a, b sketch) bool {
	switch shift := e.shift(); {
	case !a.likeness(b).same || e.earlier.length() != e.later.length():
		return false
	case !e.later.isExport() || shift >= shortestCycle && shift < longestCycle:
		return e.isUnscheduled(a)
	default:
		return a.Varied && (a.Detailed || a.Pauses > 1 || e.sameName() && shift >= longestCycle)
	}
}
