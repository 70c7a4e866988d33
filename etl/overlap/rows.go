package overlap

import (
	"cmp"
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

// actionSQL is the same for rows that say that one user did one thing at one moment.
const actionSQL = "cityHash64(" + store.SenderSQL + ", toUnixTimestamp64Milli(time), event)"

// numberSQL stands for a column named id, and is 0 without one.
const numberSQL = `arraySum(arrayMap(
	(name, text) -> if(lower(name) = 'id' AND text != '', cityHash64(text), toUInt64(0)),
	CAST(mapKeys(props) AS Array(String)), mapValues(props)))`

// contentSQL tells apart the rows of one action. It leaves out what says nothing of the event itself: the order
// and numbers of rows and columns, the address, which may have been truncated since, and for logs the channel and
// the place, which depend on the rest of the file and on the GeoIP database. An event id is the same as a field
// and as a property.
func contentSQL(logs []uint64) string {
	derived := []string{"channel", "country", "region", "city"}
	fields := []string{"ifNull(toString(value), '')", "ifNull(toString(duration_ms), '')"}
	for _, field := range schema.Fields {
		switch column := field.Column; {
		case slices.Contains(derived, column):
			fields = append(fields, fmt.Sprintf("if(source IN %s, '', %s)", clickhouse.NumberList(logs), column))
		case !slices.Contains([]string{"event", "event_id", "user_id", "ip"}, column):
			fields = append(fields, column)
		}
	}
	return "cityHash64(" + strings.Join(fields, ", ") + `, if(event_id = '', 0, cityHash64(event_id)) + arraySum(arrayMap(
		(name, text) -> multiIf(text = '' OR match(name, '(?i)^(id|column.{0,1}1|#|no|row|index|unnamed: 0)$'), toUInt64(0),
			match(name, '(?i)^event[ _-]{0,1}id$'), cityHash64(text), cityHash64(name, text)),
		CAST(mapKeys(props) AS Array(String)), mapValues(props))))`
}

// row is an event, whether it counts or is held.
type row struct {
	store.EventRef
	content uint64
	// id and number stand for its event id and its column named id.
	id, number uint64
	held       bool
}

func lacksID(r row) bool { return r.id == 0 }

// scope selects the rows that some sources have in some periods, other than the replaced ones.
type scope struct {
	project       *store.Project
	known         map[uint64]*source
	sources, logs []uint64
	periods       []Period
	replaced      string
}

func (s *settlement) scopeOf(periods []Period) scope {
	sc := scope{project: s.w.Project, known: s.sources, periods: merged(periods), replaced: s.replacements.eventsSQL()}
	for id, src := range s.sources {
		if slices.ContainsFunc(sc.periods, src.meets) {
			if sc.sources = append(sc.sources, id); !src.isExport() {
				sc.logs = append(sc.logs, id)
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
		times                                          proto.ColInt64
		held                                           proto.ColBool
		current                                        uint64
		rows                                           []row
	)
	columns := "source, " + actionSQL + " AS action"
	err := sc.project.DB.Columnar(ctx, ch.Query{
		Body: fmt.Sprintf(`
			SELECT action, content, source, seq, at, held, event_key, id_number FROM %s
			WHERE action IN (SELECT action FROM %s GROUP BY action HAVING min(source) != max(source) OR max(held))
			ORDER BY action, content, source, held, seq`,
			sc.selectSQL(columns+", seq, event_key, "+numberSQL+" AS id_number, "+contentSQL(sc.logs)+" AS content"),
			sc.selectSQL(columns)),
		Result: proto.Results{
			{Name: "action", Data: &actions}, {Name: "content", Data: &contents}, {Name: "source", Data: &sources},
			{Name: "seq", Data: &seqs}, {Name: "at", Data: &times}, {Name: "held", Data: &held},
			{Name: "event_key", Data: &ids}, {Name: "id_number", Data: &numbers},
		},
		OnResult: func(context.Context, proto.Block) error {
			for i, action := range actions {
				if action != current && len(rows) > 0 {
					sc.partByIDs(rows, visit)
					rows = rows[:0]
				}
				ref := store.EventRef{Source: sources[i], Seq: seqs[i], Time: times[i]}
				current, rows = action, append(rows, row{ref, contents[i], ids[i], numbers[i], held[i]})
			}
			return nil
		},
	})
	if err == nil && len(rows) > 0 {
		sc.partByIDs(rows, visit)
	}
	return err
}

// partByIDs visits the rows of each event id as an action of their own. A column named id is a detail like any other,
// unless it only numbers the rows of every file, or one of them lacks it.
func (sc scope) partByIDs(rows []row, visit func([]row)) {
	if !slices.ContainsFunc(rows, func(r row) bool { return r.number == 0 }) &&
		slices.ContainsFunc(rows, func(r row) bool { return !sc.known[r.Source].Numbered }) {
		for i := range rows {
			rows[i].content ^= rows[i].number
		}
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.content, b.content) })
	}
	if slices.ContainsFunc(rows, lacksID) {
		visit(rows)
		return
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.id, b.id) })
	for _, own := range runs(rows, func(r row) uint64 { return r.id }) {
		visit(own)
	}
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
