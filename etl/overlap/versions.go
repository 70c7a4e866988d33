package overlap

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// earlierVersions finds what a file would replace: the files that had its name or have taken its place, or else
// those that it is clearly a mended copy of.
func (s *settlement) earlierVersions(ctx context.Context, later *source) (replacements, error) {
	var namesakes, copies []*evidence
	for _, earlier := range s.sources {
		p := pair{earlier, later}
		e := s.evidence[p]
		if e == nil {
			e = &evidence{pair: p, common: earlier.within(later.Period)}
		}
		switch {
		case earlier.rank >= later.rank:
		case p.sameName() && (earlier.Events == 0 || e.copied || earlier.meets(later.Period) && !e.isRotation()),
			s.tookThePlaceOf(earlier, later):
			namesakes = append(namesakes, e)
		case e.isMendedCopy():
			copies = append(copies, e)
		}
	}
	found, err := s.planAll(ctx, s.ownVersions(namesakes, later))
	if err != nil || found.Events() > 0 || s.hasReplaced(later) {
		return found, err
	}
	others, err := s.planAll(ctx, copies)
	return append(found, others...), err
}

// tookThePlaceOf reports whether a source has replaced an earlier reading of a file that has now come back.
func (s *settlement) tookThePlaceOf(successor, back *source) bool {
	return slices.ContainsFunc(s.replacements, func(r Replacement) bool {
		replaced := s.sources[r.Source]
		return r.Successor == successor.ID && replaced != nil && replaced.Head == back.Head &&
			replaced.within(back.Period) == replaced.Period && replaced.Size <= back.Size
	})
}

// ownVersions leaves out the files that merely had the same name, such as export.csv. If none has rows in common
// with the later one, as when several columns were mended, the latest is its version.
func (s *settlement) ownVersions(namesakes []*evidence, later *source) []*evidence {
	var latest *evidence
	related := slices.ContainsFunc(namesakes, func(e *evidence) bool { return e.verdict() != separate })
	if !related && !s.hasReplaced(later) {
		for _, e := range namesakes {
			if e.earlier.Events > 0 && (latest == nil || e.earlier.rank > latest.earlier.rank) {
				latest = e
			}
		}
	}
	return slices.DeleteFunc(namesakes, func(e *evidence) bool {
		return e.earlier.Events > 0 && e != latest && e.verdict() == separate
	})
}

// isRotation reports whether a log has merely taken the name of another.
func (e *evidence) isRotation() bool {
	unrelated := e.verdict() == separate && (e.common.length() <= seamMillis || !half(e.alike, e.smaller()))
	return !e.later.isExport() && (unrelated || e.isSeam())
}

func (e *evidence) isMendedCopy() bool {
	switch e.verdict() {
	case revised:
		return e.copied || half(e.alike, e.rows[0])
	case overlapping:
		return nearlyAll(e.alike, max(e.earlier.Events, e.later.Events))
	}
	return false
}

// supersedes reports whether the later source stands for all of the earlier one, and is not an export of another
// stretch of time: an excerpt, or a window that has moved.
func (s *settlement) supersedes(e *evidence) bool {
	a, b := e.earlier, e.laterTime()
	switch {
	case e.copied && !e.reread:
		return true
	case b.First > a.First && s.following:
		return false
	case e.verdict() == separate:
		return half(a.within(b).length(), a.length())
	}
	moved := b.First > a.First && b.Last > a.Last || b.First < a.First && b.Last < a.Last
	return !moved && (e.sameName() || half(e.told(), a.Events))
}

// laterTime is the time that the later source covers, as the earlier one tells it.
func (e *evidence) laterTime() Period {
	if !e.reread {
		return e.later.Period
	}
	period := e.laterOnTheClock()
	if unit := max(e.earlier.precision(), e.later.precision()); e.rounded() {
		period = Period{period.First - period.First%unit, period.Last - period.Last%unit + unit - 1}
	}
	return period
}

// laterOnTheClock is the time that the later source would cover if it had been read in the earlier one's zone.
func (p pair) laterOnTheClock() Period {
	from, to := p.later.location(), p.earlier.location()
	move := func(millis int64) int64 {
		t := time.UnixMilli(millis).In(from)
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), to).UnixMilli()
	}
	return Period{move(p.later.First), move(p.later.Last)}
}

// planAll lets the closest version go whole. The others lose the time that the later file covers, and namesakes that
// of the closest too, since its rows would otherwise count through them.
func (s *settlement) planAll(ctx context.Context, versions []*evidence) (all replacements, err error) {
	slices.SortFunc(versions, func(a, b *evidence) int { return a.earlier.rank - b.earlier.rank })
	var closest *evidence
	for _, e := range versions {
		if e.earlier.Events > 0 && (closest == nil || e.outweighs(closest)) {
			closest = e
		}
	}
	whole := closest != nil && !s.hasReplaced(closest.later) && s.supersedes(closest)
	for _, e := range versions {
		period := e.laterTime()
		if whole && (e == closest || e.sameName()) {
			period = period.joined(closest.earlier.Period)
		}
		r, err := s.plan(ctx, e.pair, period)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// plan counts the events that an earlier source has left in a period, and outside it.
func (s *settlement) plan(ctx context.Context, p pair, period Period) (Replacement, error) {
	r := Replacement{Period: p.earlier.within(period), Source: p.earlier.ID, Successor: p.later.ID, Name: p.earlier.Name}
	if p.earlier.empty() {
		return r, nil
	}
	sc := s.scopeOf([]Period{p.earlier.Period})
	sc.sources = []uint64{p.earlier.ID}
	err := s.w.DB.Scan(ctx, fmt.Sprintf(`
		WITH at BETWEEN %d AND %d AS inside SELECT toInt64(countIf(inside)), toInt64(countIf(NOT inside)) FROM %s`,
		r.First, r.Last, sc.selectSQL("source")), nil, &r.Events, &r.Staying)
	return r, err
}
