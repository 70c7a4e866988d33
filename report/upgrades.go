package report

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"footfall/store/clickhouse"
)

func init() {
	Register(Report{
		Name: "upgrades", Title: "Upgrades", Group: Behaviour, Position: 70,
		Summary: "How many users moved from one version of the app to a higher one.",
		Params:  Shared(IntervalParam(Daily)),
		Run:     upgrades,
		People:  People{Counts: map[string]string{"users": "Users"}, Find: upgraders},
	})
	RegisterRows(RowSource{Name: "upgrades", Fields: EventFields, Run: upgradeRows})
}

var versionColumns = []Column{
	{Name: "from_version", Label: "From version", Type: Text, Key: true},
	{Name: "to_version", Label: "To version", Type: Text, Key: true},
}

func upgrades(ctx context.Context, q *Query) (*Table, error) {
	type move struct {
		row      uint32
		from, to string
	}
	walk, users, lastUser := newUpgradeWalk(q), map[move]int64{}, map[move]uint64{}
	err := walk.run(ctx, func(u upgrade) {
		if m := (move{u.row, u.from, u.to}); lastUser[m] != u.user {
			users[m], lastUser[m] = users[m]+1, u.user
		}
	})
	if err := cmp.Or(err, CheckSize(len(users))); err != nil {
		return nil, err
	}
	rows := walk.rows
	table := &Table{Columns: q.Columns(append([]Column{{Name: "day", Label: "Day", Type: Date, Key: true}}, versionColumns...),
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Users with an event on a higher version than their previous one."})}
	for _, m := range slices.SortedFunc(maps.Keys(users), func(a, b move) int {
		return cmp.Or(cmp.Compare(rows.period(a.row), rows.period(b.row)), cmp.Compare(users[b], users[a]),
			cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), rows.groups.compare(rows.group(a.row), rows.group(b.row)))
	}) {
		table.Rows = append(table.Rows, append(slices.Insert(rows.key(m.row), 1, any(m.from), any(m.to)), users[m]))
	}
	return table, nil
}

func upgraders(ctx context.Context, q *Query, c *Count) (users []uint64, err error) {
	walk := newUpgradeWalk(c.within(q, "day"))
	inGroup := c.groupTest(walk.rows.groups)
	from, hasFrom := c.text("from_version")
	to, hasTo := c.text("to_version")
	err = walk.run(ctx, func(u upgrade) {
		if (!hasFrom || u.from == from) && (!hasTo || u.to == to) && inGroup(walk.rows.group(u.row)) {
			users = append(users, u.user)
		}
	})
	return users, err
}

func upgradeRows(ctx context.Context, q *Query) (*Table, error) {
	found, _ := ext.NewTable("upgraded", // neither this nor appending can fail for these types
		ext.Column("user", "UInt64"), ext.Column("at", "Int64"), ext.Column("seq", "UInt64"), ext.Column("previous", "String"))
	walk := newUpgradeWalk(q)
	walk.needsEvents = true
	if err := walk.run(ctx, func(u upgrade) { _ = found.Append(u.user, u.at, u.seq, u.from) }); err != nil {
		return nil, err
	}
	columns, fields := withFields(append([]Column{timeColumn, userColumn}, versionColumns...),
		func(f Field) bool { return f.Name == "platform" || f.Name == "channel" || f.Name == "city" })
	table, err := q.SelectPage(clickhouse.WithExternalTable(ctx, found), columns, q.SQL(`
		SELECT time, user_id, previous, version $fields, seq FROM (
			SELECT user, $at AS at, seq, time, user_id, version $fields FROM events
			WHERE $range AND bitXor(user, seq) IN (SELECT bitXor(user, seq) FROM upgraded)
		) AS detail JOIN upgraded USING (user, at, seq)`, Parts{"fields": fields, "at": eventPlace}), "time, seq, user_id")
	if err == nil && q.compares() {
		table.Meta.Extra = map[string]any{RowsTotal: int64(found.Block().Rows())}
	}
	return table, err
}
