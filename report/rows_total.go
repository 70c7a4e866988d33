package report

import "context"

// RowsTotal is the key, in the Meta.Extra of a list that is compared, of the number of rows on all pages.
const RowsTotal = "total"

// WithTotal adds to a page of a list that is compared how many rows some SQL has. Two lists compare by nothing else.
func (q *Query) WithTotal(ctx context.Context, table *Table, rows string) (*Table, error) {
	if !q.compares() {
		return table, nil
	}
	var total int64
	err := q.Project.DB.Scan(ctx, "SELECT toInt64(count()) FROM ("+rows+")", q.Args(), &total)
	table.Meta.Extra = map[string]any{RowsTotal: total}
	return table, err
}

func (q *Query) compares() bool { return q.Given(Compare.Name) && q.Text(Compare.Name) != "none" }

// listRows runs a source, and totals the events and the sessions.
func listRows(ctx context.Context, q *Query) (*Table, error) {
	table, err := rowSources[q.Text("of")].Run(ctx, q)
	if err != nil || !q.compares() {
		return table, err
	}
	switch q.Text("of") {
	case "events":
		return q.WithTotal(ctx, table, q.SQL("SELECT 1 FROM events WHERE $range AND $filters", nil))
	case "sessions":
		sessions, err := q.Sessions(ctx)
		if err != nil {
			return nil, err
		}
		return q.WithTotal(ctx, table, sessions.Rows("user"))
	}
	return table, nil
}
