package behaviour

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/rows"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"footfall/store/clickhouse"
)

// Upgrades counts the users who moved to a higher version.
var Upgrades = report.Report{
	Name: "upgrades", Title: "Upgrades",
	Summary: "How many users moved from one version of the app to a higher one.",
	Params:  report.Shared(report.IntervalParam(query.Daily)),
	Run:     upgrades,
	People:  report.People{Counts: map[string]string{"users": "Users"}, Find: upgraders},
}

// UpgradeRows lists each upgrade.
var UpgradeRows = rows.Listing{Name: "upgrades", Fields: plan.EventFields, Run: upgradeRows}

var versionColumns = []report.Column{
	{Name: "from_version", Label: "From version", Type: report.Text, Key: true},
	{Name: "to_version", Label: "To version", Type: report.Text, Key: true},
}

func upgrades(ctx context.Context, q *report.Query) (*report.Table, error) {
	type move struct {
		row      uint32
		from, to string
	}
	walk, users, lastUser := newUpgradeWalk(q.Plan), map[move]int64{}, map[move]uint64{}
	err := walk.run(ctx, func(u upgrade) {
		if m := (move{u.row, u.from, u.to}); lastUser[m] != u.user {
			users[m], lastUser[m] = users[m]+1, u.user
		}
	})
	if err := cmp.Or(err, report.CheckSize(len(users))); err != nil {
		return nil, err
	}
	found := walk.rows
	table := &report.Table{Columns: q.Columns(append([]report.Column{report.DayColumn}, versionColumns...),
		report.Column{Name: "users", Label: "Users", Type: report.Integer,
			Help: "Users with an event on a higher version than their previous one."})}
	for _, m := range slices.SortedFunc(maps.Keys(users), func(a, b move) int {
		return cmp.Or(cmp.Compare(found.Period(a.row), found.Period(b.row)), cmp.Compare(users[b], users[a]),
			cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), found.Groups.Compare(found.Group(a.row), found.Group(b.row)))
	}) {
		table.Rows = append(table.Rows, append(slices.Insert(found.Key(m.row), 1, any(m.from), any(m.to)), users[m]))
	}
	return table, nil
}

func upgraders(ctx context.Context, q *report.Query, c *report.Count) (users []uint64, err error) {
	walk := newUpgradeWalk(c.Within(q.Plan, "day"))
	inGroup := c.GroupTest(walk.rows.Groups)
	from, hasFrom := c.Text("from_version")
	to, hasTo := c.Text("to_version")
	err = walk.run(ctx, func(u upgrade) {
		if (!hasFrom || u.from == from) && (!hasTo || u.to == to) && inGroup(walk.rows.Group(u.row)) {
			users = append(users, u.user)
		}
	})
	return users, err
}

func upgradeRows(ctx context.Context, q *report.Query) (*report.Table, error) {
	found, _ := ext.NewTable("upgraded", // neither this nor appending can fail for these types
		ext.Column("user", "UInt64"), ext.Column("at", "Int64"), ext.Column("seq", "UInt64"),
		ext.Column("previous", "String"))
	walk := newUpgradeWalk(q.Plan)
	walk.eachEvent = true
	if err := walk.run(ctx, func(u upgrade) { _ = found.Append(u.user, u.at, u.seq, u.from) }); err != nil {
		return nil, err
	}
	columns, fields := report.ColumnsOf(query.Named("platform", "channel", "city"))
	columns = slices.Concat([]report.Column{report.TimeColumn, report.UserColumn}, versionColumns, columns)
	return rows.Page(clickhouse.WithExternalTable(ctx, found), q, columns, q.Plan.SQL(`
		SELECT time, user_id, previous, version $fields, seq FROM (
			SELECT user, $at AS at, seq, time, user_id, version $fields FROM events
			WHERE $range AND bitXor(user, seq) IN (SELECT bitXor(user, seq) FROM upgraded)
		) AS detail JOIN upgraded USING (user, at, seq)`,
		plan.Parts{"fields": fields, "at": plan.EventPlace}), "time, seq, user_id", "SELECT 1 FROM upgraded")
}
