package overlap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store/clickhouse"
)

// Replacement says which rows of an earlier file give way to a later version.
type Replacement struct {
	Period
	Source    uint64 `ch:"source"`
	Successor uint64 `ch:"successor"`
	// Name is that of the earlier file, and Events the number of its events in the period.
	Name   string `ch:"-"`
	Events int64  `ch:"-"`
}

type replacements []Replacement

func readReplacements(ctx context.Context, db *clickhouse.Database) (replacements, error) {
	return clickhouse.Select[Replacement](ctx, db,
		"SELECT source, successor, first_time AS first, last_time AS last FROM replacements")
}

// sql is the condition that a row is replaced, given SQL for its time and for its being of a source.
func (all replacements) sql(time string, isOf func(source uint64) string) string {
	periods := map[uint64][]Period{}
	for _, r := range all {
		periods[r.Source] = append(periods[r.Source], r.Period)
	}
	tests := []string{"false"}
	for source, own := range periods {
		for _, p := range merged(own) {
			tests = append(tests, fmt.Sprintf("%s AND %s BETWEEN %d AND %d", isOf(source), time, p.First, p.Last))
		}
	}
	return strings.Join(tests, " OR ")
}

func (all replacements) eventsSQL() string {
	return all.sql("toUnixTimestamp64Milli(time)", func(source uint64) string { return fmt.Sprint("source = ", source) })
}

// ReplacedSQL is the condition that a held event has been replaced.
func ReplacedSQL(ctx context.Context, db *clickhouse.Database) (string, error) {
	all, err := readReplacements(ctx, db)
	return all.eventsSQL(), err
}

// OfSpansSQL is the condition that a link or a user property came with the spans that meet a condition. Its seq
// begins as its file's head does, and no batch has two sources with one head.
func OfSpansSQL(spans string) string {
	return fmt.Sprintf("(batch, bitShiftRight(seq, %d)) IN (SELECT batch, bitShiftRight(head, %[1]d) FROM spans WHERE %s)",
		OffsetBits, spans)
}

// OffsetBits is how many bits of an event's Seq give its place in the file. The others are those of the file's head.
const OffsetBits = 40

// earlierVersions finds what a file would replace: the files that had its name, or else those that it is clearly
// a mended copy of.
func (s *settlement) earlierVersions(ctx context.Context, later *source) (found replacements, err error) {
	var namesakes, copies []*source
	for _, earlier := range s.sources {
		p := pair{earlier, later}
		switch e := s.evidence[p]; {
		case earlier.rank >= later.rank:
		case p.sameName() && (earlier.Events == 0 || earlier.meets(later.Period) && !isRotation(p, e)):
			namesakes = append(namesakes, earlier)
		case e != nil && e.isMendedCopy():
			copies = append(copies, earlier)
		}
	}
	if found, err = s.planAll(ctx, s.ownVersions(namesakes, later), later); err != nil || found.Events() > 0 || s.hasReplaced(later) {
		return found, err
	}
	others, err := s.planAll(ctx, copies, later)
	return append(found, others...), err
}

// ownVersions leaves out the files that merely had the same name, such as export.csv. If none has rows in common
// with the later one, as when all times were mended, the latest is its version.
func (s *settlement) ownVersions(namesakes []*source, later *source) []*source {
	isUnrelated := func(earlier *source) bool {
		e := s.evidence[pair{earlier, later}]
		return e == nil || e.verdict() == separate
	}
	var latest *source
	if !s.hasReplaced(later) && !slices.ContainsFunc(namesakes, func(n *source) bool { return !isUnrelated(n) }) {
		for _, earlier := range namesakes {
			if earlier.Events > 0 && (latest == nil || earlier.rank > latest.rank) {
				latest = earlier
			}
		}
	}
	return slices.DeleteFunc(namesakes, func(earlier *source) bool {
		return earlier.Events > 0 && earlier != latest && isUnrelated(earlier)
	})
}

func (s *settlement) hasReplaced(later *source) bool {
	return slices.ContainsFunc(s.replacements, func(r Replacement) bool { return r.Successor == later.ID })
}

// Events is the number of events that give way.
func (all replacements) Events() (events int64) {
	for _, r := range all {
		events += r.Events
	}
	return events
}

// isRotation reports whether a log has merely taken the name of another. The evidence may be nil.
func isRotation(p pair, e *evidence) bool {
	common := p.earlier.within(p.later.Period)
	return !p.later.isExport() && common.Last-common.First < seamMillis && (e == nil || e.verdict() == separate)
}

func (e *evidence) isMendedCopy() bool {
	switch e.verdict() {
	case revised:
		return 3*e.alike >= 2*e.rows[0]
	case overlapping:
		withIDs := 2*e.withID > e.alike && e.changed() > 0 && 3*e.alike >= 2*e.rows[0]
		return withIDs || 10*e.alike >= 9*max(e.earlier.Events, e.later.Events)
	}
	return false
}

func (s *settlement) planAll(ctx context.Context, versions []*source, later *source) (all replacements, err error) {
	slices.SortFunc(versions, func(a, b *source) int { return a.rank - b.rank })
	for _, earlier := range versions {
		r, err := s.plan(ctx, earlier, later)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// plan replaces the time that the later file covers, since exports of different times often have one name.
// The odd row outside it goes too, unless the export has moved on: its time was mended, or it was taken out.
func (s *settlement) plan(ctx context.Context, earlier, later *source) (Replacement, error) {
	r := Replacement{Period: earlier.within(later.Period), Source: earlier.ID, Successor: later.ID, Name: earlier.Name}
	if earlier.empty() {
		return r, nil
	}
	sc := s.scopeOf([]Period{earlier.Period})
	sc.sources, sc.replaced = []uint64{earlier.ID}, "false"
	var all, inside, allLeft int64
	err := s.w.DB.Scan(ctx, fmt.Sprintf(`
		WITH at BETWEEN %d AND %d AS inside, NOT (%s) AS remains
		SELECT toInt64(count()), toInt64(countIf(inside)), toInt64(countIf(remains)), toInt64(countIf(remains AND inside))
		FROM %s`, r.First, r.Last, s.replacements.eventsSQL(), sc.selectSQL("source, time")),
		nil, &all, &inside, &allLeft, &r.Events)
	movedOn := later.First > earlier.First && later.Last > earlier.Last
	if outside := all - inside; !movedOn && outside <= max(1, all/100) && outside < inside {
		r.Period, r.Events = earlier.Period, allLeft
	}
	return r, err
}

// record stores a file's replacements with its last batch. It also takes over those of the versions that it
// replaces, so that undoing one of them brings back no older one.
func (s *settlement) record(ctx context.Context, later *source, planned replacements) (recorded bool, err error) {
	for _, r := range slices.Clone(planned) {
		for _, older := range s.replacements {
			if older.Successor == r.Source {
				planned = append(planned, Replacement{Period: older.within(r.Period), Source: older.Source})
			}
		}
	}
	var rows, due [][]any
	for _, r := range planned {
		r = Replacement{Period: r.Period, Source: r.Source, Successor: later.ID}
		if earlier := s.sources[r.Source]; earlier != nil && !slices.Contains(s.replacements, r) {
			rows = append(rows, []any{r.Source, later.ID, r.First, r.Last, later.Batch})
			due = append(due, []any{r.Source, reduced, earlier.First, earlier.Last})
			s.replacements, s.changes[r.Source] = append(s.replacements, r), change{earlier.Period, r.Source, reduced}
		}
	}
	if err := s.w.DB.Insert(ctx, "overlaps_due (source, change, first_time, last_time)", due...); err != nil {
		return false, err
	}
	return len(rows) > 0, s.w.DB.Insert(ctx, "replacements (source, successor, first_time, last_time, batch)", rows...)
}

// holdReplaced sets aside the events, links and user properties of replaced lines.
func (s *settlement) holdReplaced(ctx context.Context, changed Period) error {
	if err := s.w.HoldIdentities(ctx, func(time string) string {
		return s.replacements.sql(time, func(source uint64) string { return OfSpansSQL(fmt.Sprint("source = ", source)) })
	}); err != nil || len(s.replacements) == 0 || changed.empty() {
		return err
	}
	return s.w.HoldWhere(ctx, s.w.BetweenSQL("events", changed.First, changed.Last)+
		" AND ("+s.replacements.eventsSQL()+")")
}
