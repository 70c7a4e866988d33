package shop

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store/mysqldb"
)

// overlap reaches back before the last run, for transactions that committed late and clocks that differ.
const overlap = time.Hour

// liveTable is a business table in MySQL. Its layout points into the columns that are selected.
type liveTable struct {
	layout
	name     string
	selected []liveColumn
}

type liveColumn struct{ name, dataType string }

func (l *loader) readMySQL(ctx context.Context, address string) error {
	db, err := mysqldb.Open(ctx, address)
	if err != nil {
		return err
	}
	defer db.Close()
	started := time.Now()
	// One snapshot for all tables, so that no line is read without its order.
	snapshot, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }()
	found, layouts, err := findLiveTables(ctx, snapshot)
	if err != nil {
		return fmt.Errorf("%s: %w", db.Name, err)
	}
	if err := l.announce(ctx, layouts); err != nil {
		return err
	}
	lastRun := map[string]time.Time{}
	if !l.options.Full {
		if err := l.project.ReadShopNote(ctx, db.Name, &lastRun); err != nil {
			return err
		}
	}
	thisRun := map[string]time.Time{}
	for _, t := range found {
		// A table that has gained a column is read whole again.
		shape := fmt.Sprint(t.name, t.cells)
		if err := l.readLiveTable(ctx, snapshot, t, lastRun[shape], started); err != nil {
			return fmt.Errorf("%s, table %s: %w", db.Name, t.name, err)
		}
		thisRun[shape] = started
	}
	return l.project.WriteShopNote(ctx, db.Name, thisRun)
}

func findLiveTables(ctx context.Context, snapshot *sql.Tx) (found []liveTable, layouts []layout, err error) {
	names, columns, err := listColumns(ctx, snapshot)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range tables {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, t.name) })
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "ods_"+t.name) })
		}
		if i < 0 {
			continue
		}
		live, offered := liveTable{name: names[i]}, columns[names[i]]
		live.layout, err = newLayout(t, func(name string) int {
			return slices.IndexFunc(offered, func(c liveColumn) bool { return sheet.Key(c.name) == sheet.Key(name) })
		})
		if err != nil {
			return nil, nil, err
		}
		// Only the columns in use are selected, so personal data never leaves MySQL.
		for column, at := range live.cells {
			if at >= 0 {
				live.cells[column], live.selected = len(live.selected), append(live.selected, offered[at])
			}
		}
		found, layouts = append(found, live), append(layouts, live.layout)
	}
	if found == nil {
		err = fmt.Errorf("this user can read no business table there, such as %s", tables[0].name)
	}
	return found, layouts, err
}

func listColumns(ctx context.Context, snapshot *sql.Tx) (names []string, columns map[string][]liveColumn, err error) {
	rows, err := snapshot.QueryContext(ctx, "SELECT table_name, column_name, LOWER(data_type) FROM information_schema.columns WHERE table_schema = DATABASE()")
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns = map[string][]liveColumn{}
	for rows.Next() {
		var name string
		var c liveColumn
		if err := rows.Scan(&name, &c.name, &c.dataType); err != nil {
			return nil, nil, err
		}
		if columns[name] = append(columns[name], c); len(columns[name]) == 1 {
			names = append(names, name)
		}
	}
	return names, columns, rows.Err()
}

// query selects the rows with a time after since, and those without any time, which could be of any age.
// It selects all rows the first time, and where a time is kept in a type that does not compare as one.
func (t liveTable) query(since time.Time, location *time.Location) string {
	var columns, later, never []string
	whole := since.IsZero()
	for i, at := range t.cells {
		if at < 0 {
			continue
		}
		name, dataType := mysqldb.Quote(t.selected[at].name), t.selected[at].dataType
		selected, limit := name, since.In(location).Format(time.DateTime)
		switch dataType {
		case "timestamp": // an instant, shown in the session's zone
			selected, limit = "CONCAT("+name+", 'Z')", since.UTC().Format(time.DateTime)
		case "date":
			limit = limit[:len(time.DateOnly)]
		}
		if columns = append(columns, selected); t.table.columns[i].kind.isTime() {
			whole = whole || !slices.Contains([]string{"datetime", "timestamp", "date"}, dataType)
			if later = append(later, name+" >= '"+limit+"'"); t.table.columns[i].kind != planned && t.table.columns[i].kind != watched {
				never = append(never, name+" IS NULL")
			}
		}
	}
	query := "SELECT " + strings.Join(columns, ", ") + " FROM " + mysqldb.Quote(t.name)
	if whole || never == nil {
		return query
	}
	return query + " WHERE " + strings.Join(later, " OR ") + " OR (" + strings.Join(never, " AND ") + ")"
}

func (l *loader) readLiveTable(ctx context.Context, snapshot *sql.Tx, t liveTable, lastRun, started time.Time) error {
	if !lastRun.IsZero() {
		lastRun = lastRun.Add(-overlap)
	}
	rows, err := snapshot.QueryContext(ctx, t.query(lastRun, l.project.Location))
	if err != nil {
		return err
	}
	defer rows.Close()
	b := l.newBatch(t.layout, uint64(started.UnixMilli()))
	b.live, b.numbers.Mark, b.times.Order = true, value.Point, l.options.DateOrder
	scanned, targets, cells := make([]sql.NullString, len(t.selected)), make([]any, len(t.selected)), make([]string, len(t.selected))
	for i := range scanned {
		targets[i] = &scanned[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(scanned[i].String)
		}
		if problem := b.parse(cells); problem != nil {
			l.reject(t.table, fmt.Sprintf("%s, id %.40q", t.name, cells[0]), problem)
		} else if err := b.keep(ctx); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return b.flush(ctx)
}
