package overlap

import (
	"context"
	"fmt"
	"slices"

	"footfall/store/clickhouse"
)

// evidence is what two sources have in common. Identical rows within a file are matched one for one.
type evidence struct {
	pair
	// common is the time that both cover, as far as it was compared.
	common Period
	// rows counts those of the earlier and of the later source in it, and innerRows those in its inner part.
	rows, innerRows [2]int64
	// equal counts the rows that both have, and alike those of which both have at least the action.
	equal, innerEqual, alike int64
	// offsets are where the first and the last equal row lie in each file, and ends where those of the common time do.
	offsets, ends [2]Period
	// withID counts the alike rows that have the same event id.
	withID int64
	// These say that some alike row has seconds, and that some equal row has a fraction of a second.
	hasSeconds, hasFraction bool
	// twinShare is the share of each source's rows that it holds more than once.
	twinShare [2]float64
	// rotated says that the two are named or followed as the generations of a log are.
	rotated bool
	// copied says that the later source is the earlier one with other users, events or times, and reread
	// that it has the same times in another zone or to another precision.
	copied, reread bool
}

// comparison collects the evidence for the pairs of which one source has changed.
type comparison struct {
	*settlement
	pairs  map[pair]*evidence
	counts map[uint64]int64
}

// compare returns the evidence for every such pair that has an action in common.
func (s *settlement) compare(ctx context.Context) (map[pair]*evidence, error) {
	var periods []Period
	for id, c := range s.changes {
		for _, other := range s.sources {
			if own := s.sources[id]; own != nil && other != own && other.meets(c.Period) {
				periods = append(periods, s.commonTime(pairOf(own, other)))
			}
		}
	}
	c, sc := comparison{s, map[pair]*evidence{}, map[uint64]int64{}}, s.scopeOf(periods)
	pieces, err := sc.pieces(ctx)
	for _, piece := range pieces {
		if err == nil {
			err = piece.eachAction(ctx, c.add)
		}
	}
	if err != nil || len(c.pairs) == 0 {
		return c.pairs, err
	}
	if err := c.countRows(ctx, sc); err != nil {
		return nil, err
	}
	return c.pairs, c.countTwins(ctx)
}

// commonTime is the time that two sources cover, as far as one of them has changed.
func (s *settlement) commonTime(p pair) Period {
	changed := Period{First: 1 << 62}
	for _, src := range []*source{p.earlier, p.later} {
		if c, found := s.changes[src.ID]; found {
			changed = changed.joined(c.Period)
		}
	}
	return changed.within(p.earlier.Period).within(p.later.Period)
}

func (c *comparison) add(action []row) {
	at := action[0].Time
	c.eachPair(action, func(e *evidence, shared int64) {
		e.alike, e.hasSeconds = e.alike+shared, e.hasSeconds || at%60_000 != 0
		if !slices.ContainsFunc(action, lacksID) {
			e.withID += shared
		}
	})
	for _, equal := range runs(action, byContent) {
		c.eachPair(equal, func(e *evidence, shared int64) {
			e.noteOffsets(equal)
			e.equal, e.hasFraction = e.equal+shared, e.hasFraction || at%1000 != 0
			if e.common.inner().has(at) {
				e.innerEqual += shared
			}
		})
	}
}

func (e *evidence) noteOffsets(equal []row) {
	if e.equal == 0 {
		e.offsets = [2]Period{{First: 1 << OffsetBits}, {First: 1 << OffsetBits}}
		e.ends = e.offsets
	}
	for _, r := range equal {
		if side := slices.Index([]uint64{e.earlier.ID, e.later.ID}, r.Source); side >= 0 {
			offset := int64(r.Seq & (1<<OffsetBits - 1))
			e.offsets[side] = e.offsets[side].joined(Period{offset, offset})
		}
	}
}

// eachPair visits the pairs of sources among some rows, with the number of them that both have.
func (c *comparison) eachPair(rows []row, visit func(e *evidence, shared int64)) {
	clear(c.counts)
	for _, r := range rows {
		c.counts[r.Source]++
	}
	for a, countA := range c.counts {
		for b, countB := range c.counts {
			if a >= b {
				continue
			}
			p := pairOf(c.sources[a], c.sources[b])
			e := c.pairs[p]
			if e == nil {
				e = &evidence{pair: p, common: c.commonTime(p), rotated: c.following || p.namedAsRotations()}
			}
			if e.common.has(rows[0].Time) {
				c.pairs[p] = e
				visit(e, min(countA, countB))
			}
		}
	}
}

// countRows counts each source's rows between the ends of all common times, and adds them up for each pair.
func (c *comparison) countRows(ctx context.Context, sc scope) error {
	bounds := []int64{0}
	for _, e := range c.pairs {
		bounds = append(bounds, e.common.First, e.common.First+1, e.common.Last, e.common.Last+1)
	}
	slices.Sort(bounds)
	type stretch struct {
		Period        // of offsets
		Source uint64 `ch:"source"`
		Start  int64  `ch:"start"`
		Rows   int64  `ch:"rows"`
	}
	stretches, err := clickhouse.Select[stretch](ctx, c.w.DB, fmt.Sprintf(`
		SELECT source, roundDown(at, CAST(%s AS Array(Int64))) AS start, toInt64(count()) AS rows,
			min(place) AS first, max(place) AS last
		FROM %s GROUP BY source, start`, clickhouse.NumberList(slices.Compact(bounds)),
		sc.selectSQL(fmt.Sprintf("source, toInt64(bitAnd(seq, %d)) AS place", 1<<OffsetBits-1))))
	ofSource := map[uint64][]stretch{}
	for _, s := range stretches {
		ofSource[s.Source] = append(ofSource[s.Source], s)
	}
	for p, e := range c.pairs {
		for side, src := range []*source{p.earlier, p.later} {
			for _, s := range ofSource[src.ID] {
				if e.common.has(s.Start) {
					e.rows[side], e.ends[side] = e.rows[side]+s.Rows, e.ends[side].joined(s.Period)
				}
				if e.common.inner().has(s.Start) {
					e.innerRows[side] += s.Rows
				}
			}
		}
	}
	return err
}

// countTwins takes another pass over the rows, and so only for the pairs whose verdict depends on it.
func (c *comparison) countTwins(ctx context.Context) error {
	var doubtful []*evidence
	var periods []Period
	var sources []uint64
	for _, e := range c.pairs {
		if !e.needsTwins() {
			continue
		}
		doubtful, sources = append(doubtful, e), append(sources, e.earlier.ID, e.later.ID)
		if periods = append(periods, e.common); e.isJoint() { // which may be too short to show any
			periods = append(periods, e.earlier.Period, e.later.Period)
		}
	}
	sc := c.scopeOf(periods)
	sc.sources = sources
	pieces, err := sc.pieces(ctx)
	if err != nil {
		return err
	}
	rows, twins := map[uint64]uint64{}, map[uint64]uint64{}
	for _, piece := range pieces {
		sql := fmt.Sprintf(`
			SELECT source, sum(copies), sumIf(copies, copies > 1)
			FROM (SELECT source, count() AS copies FROM %s GROUP BY source, content) GROUP BY source`,
			piece.selectSQL("source, cityHash64(page, "+actionSQL+", "+piece.contentSQL(true)+") AS content"))
		err := c.w.DB.Each(ctx, sql, nil, func(r clickhouse.Row) error {
			var id, all, repeated uint64
			err := r.Scan(&id, &all, &repeated)
			rows[id], twins[id] = rows[id]+all, twins[id]+repeated
			return err
		})
		if err != nil {
			return err
		}
	}
	for _, e := range doubtful {
		for side, id := range []uint64{e.earlier.ID, e.later.ID} {
			e.twinShare[side] = float64(twins[id]) / float64(max(rows[id], 1))
		}
	}
	return nil
}
