package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// OrdersTable holds the versions of a shop's orders, and buyersTable those of its customers.
const (
	OrdersTable = "shop_order_info"
	buyersTable = "shop_user_info"
)

const (
	erasedUsers  = "(SELECT key FROM erased WHERE kind != 'order')"
	erasedPeople = "(SELECT key FROM erased WHERE kind = 'person')"
	erasedOrders = "(SELECT key FROM erased WHERE kind = 'order')"
)

// Erase removes a person from every table, and refuses their data from then on. An id that nothing is
// stored under is refused too. Once it has begun, the next load or serve finishes what is interrupted.
func (p *Project) Erase(ctx context.Context, id string) (found Footprint, err error) {
	err = p.changePrivacy(ctx, func(ctx context.Context, w *Writer) error {
		if err := w.applyLinks(ctx); err != nil {
			return err
		}
		if found, err = p.Footprint(ctx, id); err != nil {
			return err
		}
		err := p.update(ctx, func(info *ProjectInfo) { info.Privacy.HasErasures, info.Privacy.Pending = true, true })
		if err != nil {
			return err
		}
		var rows [][]any
		for kind, keys := range map[string][]uint64{"person": found.people, "device": found.devices} {
			for _, key := range keys {
				rows = append(rows, []any{kind, key})
			}
		}
		return w.DB.Insert(ctx, "erased (kind, key)", rows...)
	})
	return found, err
}

// ErasedRows is the condition for the rows of a table that belong to somebody erased, found by the
// names of its columns. It is empty for a table that is not about people.
func ErasedRows(table string, columns []string) string {
	tests := map[string]string{
		"user":     "user IN " + erasedUsers,
		"visitor":  "visitor IN " + erasedUsers,
		"user_id":  "xxh3(user_id) IN " + erasedPeople,
		"account":  "xxh3(account) IN " + erasedPeople,
		"buyer_id": "xxh3(buyer_id) IN " + erasedPeople,
		"order_id": "xxh3(order_id) IN " + erasedOrders,
		"id":       map[string]string{OrdersTable: "xxh3(id) IN " + erasedOrders, buyersTable: "xxh3(id) IN " + erasedPeople}[table],
	}
	var found []string
	for _, column := range columns {
		if tests[column] != "" {
			found = append(found, tests[column])
		}
	}
	return strings.Join(found, " OR ")
}

// NoteErasedOrders is SQL that notes the orders of erased people in a table like OrdersTable, so that
// their lines and payments, which name no buyer, are known too.
func NoteErasedOrders(table string) string {
	return "INSERT INTO erased SELECT DISTINCT 'order', xxh3(id) FROM " + table + " WHERE xxh3(user_id) IN " + erasedPeople
}

// removeErased deletes the events through a repair, because a shared device keeps those of others.
func (w *Writer) removeErased(ctx context.Context) error {
	removal := Removal{Condition: ErasedRows("events", []string{"user", "account"})}
	err := w.DB.Scan(ctx, "SELECT groupUniqArray(user) FROM events WHERE "+removal.Condition, nil, &removal.Users)
	if err != nil || len(removal.Users) == 0 {
		return err
	}
	return w.Remove(ctx, removal)
}

func (w *Writer) purgeErased(ctx context.Context) error {
	tables, err := w.DB.Tables(ctx)
	if slices.ContainsFunc(tables, func(t Table) bool { return t.Name == OrdersTable }) {
		err = w.DB.Exec(ctx, NoteErasedOrders(OrdersTable))
	}
	for _, t := range tables {
		if erased := ErasedRows(t.Name, t.Columns); erased != "" && err == nil {
			err = w.DB.rewrite(ctx, t.Name, "DELETE", erased)
		}
	}
	// The open halves of the journal's entries name users until they are merged away.
	return cmp.Or(err, w.DB.Exec(ctx, "OPTIMIZE TABLE journal FINAL"))
}
