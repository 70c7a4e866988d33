package overlap

import (
	"cmp"
	"context"
	"slices"

	"footfall/store"
)

// apply holds and releases events until those count that a graph calls for. It reports whether it had to look.
func (s *settlement) apply(ctx context.Context, next graph) (looked bool, err error) {
	var periods []Period
	for _, g := range []graph{s.stored, next} {
		for _, e := range g {
			periods = append(periods, s.changedTime(e.Earlier, e.Later), s.changedTime(e.Later, e.Earlier))
		}
	}
	lost, anyLost := Period{First: 1 << 62}, false
	for id, c := range s.changes {
		if c.Kind == reduced || slices.ContainsFunc(s.replacements, func(r Replacement) bool { return r.Source == id }) {
			lost, anyLost, periods = lost.joined(c.Period), true, append(periods, c.Period)
		}
	}
	if anyLost {
		if err := s.holdReplaced(ctx, lost); err != nil {
			return false, err
		}
	}
	pieces, err := s.scopeOf(periods).pieces(ctx)
	for _, piece := range pieces {
		if err == nil {
			err = s.applyTo(ctx, piece, next)
		}
	}
	if err == nil && !lost.empty() {
		err = s.w.ReleaseRepeats(ctx, lost.First, lost.Last, "NOT ("+s.replacements.eventsSQL()+")")
	}
	return anyLost || len(pieces) > 0, err
}

// changedTime is the time in which a source has changed, as far as another covers it.
func (s *settlement) changedTime(id, other uint64) Period {
	c, changed := s.changes[id]
	if !changed || s.sources[other] == nil {
		return Period{First: 1}
	}
	return c.within(s.sources[other].Period)
}

func (s *settlement) applyTo(ctx context.Context, piece scope, g graph) error {
	var hold, release []store.EventRef
	err := piece.eachAction(ctx, func(action []row) {
		if !slices.ContainsFunc(action, lacksID) { // the store counts each id once
			return
		}
		for _, equal := range runs(action, byContent) {
			copies := runs(equal, bySource)
			// Where one file has shown the ids to be false and another has not, the rows that kept theirs count.
			slices.SortFunc(copies, func(a, b []row) int {
				return cmp.Or(cmp.Compare(b[0].id, a[0].id), s.sources[a[0].Source].rank-s.sources[b[0].Source].rank)
			})
			for i, counting := range s.shares(g, copies) {
				for n, r := range copies[i] {
					switch {
					case !lacksID(r):
					case n >= counting && !r.held:
						hold = append(hold, r.EventRef)
					case n < counting && r.held:
						release = append(release, r.EventRef)
					}
				}
			}
		}
	})
	if err != nil {
		return err
	}
	for _, e := range hold {
		if _, changed := s.changes[e.Source]; !changed {
			s.displaced++
		}
	}
	// In order of time, each statement reads few days.
	for _, events := range [][]store.EventRef{hold, release} {
		slices.SortFunc(events, func(a, b store.EventRef) int { return cmp.Compare(a.Time, b.Time) })
	}
	if err := s.w.Hold(ctx, hold); err != nil {
		return err
	}
	return s.w.Release(ctx, release)
}

// shares says how many of each source's equal rows count, for sources in the order of loading: those beyond what
// the earlier sources that it overlaps have brought. A whole table thus adds nothing to its parts. It also bounds
// them: together they count a row no more often than it has it, though they do not overlap each other.
func (s *settlement) shares(g graph, copies [][]row) []int {
	counting := make([]int, len(copies))
	// brought counts the rows so far of a source and of those that it overlaps.
	brought := func(source uint64) (rows int) {
		for i, count := range counting {
			if other := copies[i][0].Source; count > 0 && (other == source || g.joins(source, other)) {
				rows += count
			}
		}
		return rows
	}
	for i, own := range copies {
		src := s.sources[own[0].Source]
		missing := len(own) - brought(src.ID)
		for j := 0; j < len(copies) && missing > 0; j++ {
			other, has := s.sources[copies[j][0].Source], len(copies[j])
			if !g.joins(src.ID, other.ID) {
				continue
			}
			if j < i {
				missing = min(missing, len(own)-has)
			}
			if !src.Appended && other.Events > int64(has) { // a file of this row alone is an excerpt of either part
				missing = min(missing, max(len(own), has)-brought(other.ID))
			}
		}
		counting[i] = max(0, missing)
	}
	return counting
}
