package overlap

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"footfall/store"
	"footfall/store/clickhouse"
)

// Load describes the files that a load has just read.
type Load struct {
	Files map[uint64]File
	// Met says that one of its batches met another source in time.
	Met bool
	// Following says that its files may not have been written to their ends yet.
	Following bool
	// Announce is told of each replacement before it happens.
	Announce func(Replacement)
}

// File says what a load has done with a source.
type File struct {
	// New says that nothing of it was there before.
	New bool
	// Replace says that it takes the place of its earlier versions.
	Replace bool
}

// Result is what Settle found.
type Result struct {
	// Conflicts, if there are any, have kept it from changing which events count.
	Conflicts []Conflict
	// Overlaps names, for each source of the load, the other files with which it shares events.
	Overlaps map[uint64][]string
	// Changed says that events may have been held or released.
	Changed bool
	// Displaced counts the events of other files that now count through a grown file instead.
	Displaced int64
}

// Conflict is a new file of which only the user can say how it relates to an earlier one.
type Conflict struct {
	Source uint64
	// Other names the earlier file, which Edited says is the same name.
	Other  string
	Edited bool
	// Revised says that the file tells some events differently. Otherwise its equal rows may be chance.
	Revised bool
	// Equal counts the rows that both hold.
	Equal int64
	// Replacements are what replacing would remove.
	Replacements []Replacement
}

// Settle compares the files of a load with all others, and lets each event count once.
func Settle(ctx context.Context, p *store.Project, load Load) (result Result, err error) {
	having := "source IN " + clickhouse.NumberList(slices.Collect(maps.Keys(load.Files)))
	replaces := slices.ContainsFunc(slices.Collect(maps.Values(load.Files)), func(f File) bool { return f.Replace })
	if !load.Met && !replaces {
		if left, err := readChanges(ctx, p.DB, having); err != nil || len(left) == 0 {
			return result, err
		}
	}
	err = p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		result, err = settle(ctx, w, having, load)
		return err
	})
	return result, err
}

type settlement struct {
	w            *store.Writer
	changes      map[uint64]change
	sources      map[uint64]*source
	replacements replacements
	stored       graph
	evidence     map[pair]*evidence
	displaced    int64
	following    bool
}

// settle can be repeated from any point, because the changes stay noted until the end.
func settle(ctx context.Context, w *store.Writer, having string, load Load) (result Result, err error) {
	s := &settlement{w: w, following: load.Following}
	if err := s.read(ctx, having, load); err != nil || len(s.changes) == 0 {
		return result, err
	}
	if s.evidence, err = s.compare(ctx); err == nil && s.widenGrowth() {
		s.evidence, err = s.compare(ctx)
	}
	if err == nil {
		err = s.findCopies(ctx, load)
	}
	if err != nil {
		return result, err
	}
	if result.Conflicts, err = s.conflicts(ctx, load); err != nil || len(result.Conflicts) > 0 {
		return result, err
	}
	if err := s.replace(ctx, load); err != nil {
		return result, err
	}
	next := s.nextGraph()
	if result.Changed, err = s.apply(ctx, next); err != nil {
		return result, err
	}
	if err := next.save(ctx, w.DB, s.stored); err != nil {
		return result, err
	}
	result.Displaced, result.Overlaps = s.displaced, map[uint64][]string{}
	for key, e := range next {
		if _, loaded := load.Files[e.Later]; loaded && s.stored[key] == (edge{}) {
			result.Overlaps[e.Later] = append(result.Overlaps[e.Later], s.sources[e.Earlier].Name)
		}
	}
	return result, clearChanges(ctx, w.DB, slices.Collect(maps.Keys(s.changes)))
}

func (s *settlement) read(ctx context.Context, having string, load Load) (err error) {
	if s.changes, err = readChanges(ctx, s.w.DB, having); err != nil {
		return err
	}
	if s.sources, err = readSources(ctx, s.w.DB); err != nil {
		return err
	}
	// These are compared in full, even if another process has settled them while they were being read.
	for id, f := range load.Files {
		if src, c := s.sources[id], s.changes[id]; src != nil && (f.New || f.Replace) && c.Kind != reduced {
			s.changes[id] = change{src.Period, id, cmp.Or(c.Kind, grown), c.New}
		}
	}
	for id, c := range s.changes {
		if src := s.sources[id]; src != nil && c.Kind != grown {
			s.changes[id] = change{c.joined(src.Period), id, c.Kind, c.New}
		}
	}
	if s.replacements, err = readReplacements(ctx, s.w.DB); err != nil {
		return err
	}
	s.stored, err = readGraph(ctx, s.w.DB)
	return err
}

// whole reports whether all of a source is being compared, or all of it is gone.
func (s *settlement) whole(id uint64) bool {
	c, changed := s.changes[id]
	return changed && (s.sources[id] == nil || c.joined(s.sources[id].Period) == c.Period)
}

// widenGrowth compares the whole of a grown source if its new lines suggest an overlap that is not known yet.
// Otherwise a followed log pays only for its new lines.
func (s *settlement) widenGrowth() (widened bool) {
	for p, e := range s.evidence {
		if e.equal == 0 || e.verdict() == separate || s.stored.joins(p.earlier.ID, p.later.ID) {
			continue
		}
		for _, src := range []*source{p.earlier, p.later} {
			if c, changed := s.changes[src.ID]; changed && !s.whole(src.ID) {
				s.changes[src.ID], widened = change{c.joined(src.Period), src.ID, c.Kind, c.New}, true
			}
		}
	}
	return widened
}

// isNew reports whether a source has yet to be accepted. One that has replaced another was, before an interruption.
func (s *settlement) isNew(id uint64, load Load) bool {
	return load.Files[id].New || s.changes[id].New && !s.hasReplaced(s.sources[id])
}

// conflicts finds for each new file the earlier file, if any, that leaves the most rows in doubt.
func (s *settlement) conflicts(ctx context.Context, load Load) (found []Conflict, err error) {
	worst := map[*source]*evidence{}
	for p, e := range s.evidence {
		if load.Files[p.later.ID].Replace || !s.isNew(p.later.ID, load) || e.verdict() < revised || s.isBridged(e) {
			continue
		}
		if other := worst[p.later]; other == nil || e.outweighs(other) {
			worst[p.later] = e
		}
	}
	for later, e := range worst {
		planned, err := s.earlierVersions(ctx, later)
		if err != nil {
			return nil, err
		}
		found = append(found, Conflict{
			Source: later.ID, Other: e.earlier.Name, Edited: e.sameName(), Revised: e.verdict() == revised,
			Equal: e.equal, Replacements: slices.DeleteFunc(planned, func(r Replacement) bool { return r.Events == 0 }),
		})
	}
	return found, nil
}

// isBridged reports whether a third source spans an unclear seam, and so says how often its lines were written.
func (s *settlement) isBridged(e *evidence) bool {
	overlaps := func(a, b *source) bool {
		found := s.evidence[pairOf(a, b)]
		return s.stored.joins(a.ID, b.ID) || found != nil && found.verdict() == overlapping
	}
	return e.verdict() == unclear && e.isSeam() && slices.ContainsFunc(slices.Collect(maps.Values(s.sources)),
		func(third *source) bool { return overlaps(third, e.earlier) && overlaps(third, e.later) })
}

func (e *evidence) outweighs(other *evidence) bool {
	if e.sameName() != other.sameName() {
		return e.sameName()
	}
	return cmp.Or(cmp.Compare(e.told(), other.told()), e.earlier.rank-other.earlier.rank) > 0
}

// told counts the earlier source's events that the later one has in some form.
func (e *evidence) told() int64 {
	if e.copied {
		return min(e.earlier.Events, e.later.Events)
	}
	return e.alike
}

func (s *settlement) replace(ctx context.Context, load Load) (err error) {
	replaced := false
	for id, f := range load.Files {
		later := s.sources[id]
		if later == nil || !f.Replace {
			continue
		}
		planned, err := s.earlierVersions(ctx, later)
		if err != nil {
			return err
		}
		for _, r := range planned {
			if r.Events > 0 {
				load.Announce(r)
			}
		}
		recorded, err := s.record(ctx, later, planned)
		if replaced = replaced || recorded; err != nil {
			return err
		}
	}
	if replaced {
		s.evidence, err = s.compare(ctx)
	}
	return err
}

// nextGraph judges anew the pairs that were compared in full. What is in doubt by now was accepted, or has
// only come about through growth or an undo, so its equal rows count once.
func (s *settlement) nextGraph() graph {
	next := maps.Clone(s.stored)
	maps.DeleteFunc(next, func(_ [2]uint64, e edge) bool { return s.whole(e.Earlier) || s.whole(e.Later) })
	for p, e := range s.evidence {
		if (s.whole(p.earlier.ID) || s.whole(p.later.ID)) && e.equal > 0 && e.verdict() != separate {
			next[keyOf(p.earlier.ID, p.later.ID)] = e.edge()
		}
	}
	return next
}
