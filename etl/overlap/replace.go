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
	// Name is that of the earlier file. Events counts its events in the period, and Staying the others.
	Name    string `ch:"-"`
	Events  int64  `ch:"-"`
	Staying int64  `ch:"-"`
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
	return fmt.Sprintf(
		"(batch, bitShiftRight(seq, %d)) IN (SELECT batch, bitShiftRight(head, %[1]d) FROM spans WHERE %s)",
		OffsetBits, spans)
}

// OffsetBits is how many bits of an event's Seq give its place in the file. The others are those of the file's head.
const OffsetBits = 40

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

// record stores a file's replacements with its last batch. It also takes over those of the versions that it
// replaces, so that undoing one of them brings back no older one.
func (s *settlement) record(ctx context.Context, later *source, planned replacements) (recorded bool, err error) {
	for _, r := range slices.Clone(planned) {
		for _, older := range s.replacements {
			if older.Successor != r.Source {
				continue
			}
			if r.Period != s.sources[r.Source].Period {
				older.Period = older.within(r.Period)
			}
			planned = append(planned, older)
		}
	}
	var rows, due [][]any
	for _, r := range planned {
		r = Replacement{Period: r.Period, Source: r.Source, Successor: later.ID}
		if earlier := s.sources[r.Source]; earlier != nil && !slices.Contains(s.replacements, r) {
			rows = append(rows, []any{r.Source, later.ID, r.First, r.Last, later.Batch})
			due = append(due, []any{r.Source, reduced, earlier.First, earlier.Last})
			s.replacements = append(s.replacements, r)
			s.changes[r.Source] = change{Period: earlier.Period, Source: r.Source, Kind: reduced}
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
