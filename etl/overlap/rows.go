package overlap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// rowsAtOnce bounds the memory of the queries that compare rows.
const rowsAtOnce = 4_000_000

const hourMillis = 3_600_000

// row is an event, whether it counts or is held.
type row struct {
	store.EventRef
	content uint64
	// id and number stand for its event id and its column named id.
	id, number uint64
	// parameters and names stand for the query parameters of its page.
	parameters, names uint64
	held              bool
}

func lacksID(r row) bool { return r.id == 0 }

// scope selects the rows that some sources have in some periods, other than the replaced ones.
type scope struct {
	project *store.Project
	known   map[uint64]*source
	// Of the sources, logs are no exports, and addressed ones make their pages of addresses.
	sources, logs, addressed []uint64
	periods                  []Period
	replaced                 string
}

func (s *settlement) scopeOf(periods []Period) scope {
	sc := scope{project: s.w.Project, known: s.sources, periods: merged(periods), replaced: s.replacements.eventsSQL()}
	for id, src := range s.sources {
		if slices.ContainsFunc(sc.periods, src.meets) {
			if sc.sources = append(sc.sources, id); !src.isExport() {
				sc.logs = append(sc.logs, id)
			}
			if !src.pagesAsWritten() {
				sc.addressed = append(sc.addressed, id)
			}
		}
	}
	return sc
}

// selectSQL selects from events and held_events alike. It adds the columns at, the time, and held.
func (sc scope) selectSQL(columns string) string {
	bounds, starts := []int64{0}, []int64{}
	for _, p := range sc.periods {
		bounds, starts = append(bounds, p.First, p.Last+1), append(starts, p.First)
	}
	var selects []string
	for _, table := range []string{"events", schema.HeldTable} {
		selects = append(selects, fmt.Sprintf(`
			SELECT %s, toUnixTimestamp64Milli(time) AS at, %t AS held FROM %s
			WHERE %s AND roundDown(at, CAST(%s AS Array(Int64))) IN %s AND source IN %s AND NOT (%s)`,
			columns, table == schema.HeldTable, table,
			sc.project.BetweenSQL(table, starts[0], sc.periods[len(sc.periods)-1].Last),
			clickhouse.NumberList(bounds), clickhouse.NumberList(starts), clickhouse.NumberList(sc.sources), sc.replaced))
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

// pieces cuts the scope into whole hours that hold about rowsAtOnce rows together.
func (sc scope) pieces(ctx context.Context) (pieces []scope, err error) {
	if len(sc.sources) == 0 {
		return nil, nil
	}
	var windows []Period
	size := uint64(rowsAtOnce)
	sql := fmt.Sprintf("SELECT intDiv(at, %d) * %[1]d AS start, count() FROM %s GROUP BY start ORDER BY start",
		hourMillis, sc.selectSQL("source"))
	err = sc.project.DB.Each(ctx, sql, nil, func(r clickhouse.Row) error {
		var start int64
		var count uint64
		err := r.Scan(&start, &count)
		if size += count; size > rowsAtOnce {
			windows, size = append(windows, Period{First: start}), count
		}
		windows[len(windows)-1].Last = start + hourMillis - 1
		return err
	})
	for _, window := range windows {
		piece := sc
		piece.periods = nil
		for _, p := range sc.periods {
			if p.meets(window) {
				piece.periods = append(piece.periods, p.within(window))
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces, err
}

// eachAction visits the rows of every action that is held or that several sources have. They come sorted by content
// and source, with those that count before those that are held.
func (sc scope) eachAction(ctx context.Context, visit func([]row)) error {
	var (
		actions, contents, sources, seqs, ids, numbers proto.ColUInt64
		parameters, names                              proto.ColUInt64
		times                                          proto.ColInt64
		held                                           proto.ColBool
		current                                        uint64
		rows                                           []row
	)
	columns := "source, " + actionSQL + " AS action"
	err := sc.project.DB.Columnar(ctx, ch.Query{
		Body: fmt.Sprintf(`
			SELECT action, content, source, seq, at, held, event_key, id_number, parameters, names FROM %s
			WHERE action IN (SELECT action FROM %s GROUP BY action HAVING min(source) != max(source) OR max(held))
			ORDER BY action, content, source, held, seq`,
			sc.selectSQL(columns+", seq, event_key, "+numberSQL+" AS id_number, "+sc.contentSQL(true)+" AS content, "+
				sc.parametersSQL()),
			sc.selectSQL(columns)),
		Result: proto.Results{
			{Name: "action", Data: &actions}, {Name: "content", Data: &contents}, {Name: "source", Data: &sources},
			{Name: "seq", Data: &seqs}, {Name: "at", Data: &times}, {Name: "held", Data: &held},
			{Name: "event_key", Data: &ids}, {Name: "id_number", Data: &numbers},
			{Name: "parameters", Data: &parameters}, {Name: "names", Data: &names},
		},
		OnResult: func(context.Context, proto.Block) error {
			for i, action := range actions {
				if action != current && len(rows) > 0 {
					sc.partByIDs(rows, visit)
					rows = rows[:0]
				}
				ref := store.EventRef{Source: sources[i], Seq: seqs[i], Time: times[i]}
				current = action
				rows = append(rows, row{ref, contents[i], ids[i], numbers[i], parameters[i], names[i], held[i]})
			}
			return nil
		},
	})
	if err == nil && len(rows) > 0 {
		sc.partByIDs(rows, visit)
	}
	return err
}

// runs cuts rows wherever a key changes.
func runs(rows []row, key func(row) uint64) (cut [][]row) {
	start := 0
	for i := range rows {
		if i+1 == len(rows) || key(rows[i+1]) != key(rows[i]) {
			cut, start = append(cut, rows[start:i+1]), i+1
		}
	}
	return cut
}

func byContent(r row) uint64 { return r.content }
func bySource(r row) uint64  { return r.Source }
