package privacy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/identity"
	"footfall/store/schema"
)

const (
	erasedUsers  = "(SELECT key FROM erased WHERE kind != 'order')"
	erasedPeople = "(SELECT key FROM erased WHERE kind = 'person')"
	erasedOrders = "(SELECT key FROM erased WHERE kind = 'order')"
)

// Erase removes a person from every table, and refuses their data from then on. An id that nothing is
// stored under is refused too. Once it has begun, the next load or serve finishes what is interrupted.
func Erase(ctx context.Context, p *store.Project, id string) (found Footprint, err error) {
	err = changePrivacy(ctx, p, func(ctx context.Context, w *store.Writer) error {
		if err := identity.ApplyLinks(ctx, w); err != nil {
			return err
		}
		if found, err = FindFootprint(ctx, p, id); err != nil {
			return err
		}
		err := p.Update(ctx, func(info *store.ProjectInfo) {
			info.Privacy.HasErasures, info.Privacy.Pending = true, true
		})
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

// ErasedRows is the condition for the rows of a table that belong to somebody erased. It is empty for a
// table that declares no personal column.
func ErasedRows(table string) string {
	declared, _ := schema.Find(table)
	var tests []string
	for _, personal := range declared.Personal {
		tests = append(tests, fmt.Sprintf(isErased[personal.Holds], personal.Column))
	}
	return strings.Join(tests, " OR ")
}

var isErased = map[schema.Identifier]string{
	schema.UserKey:  "%s IN " + erasedUsers,
	schema.PersonID: "xxh3(%s) IN " + erasedPeople,
	schema.OrderID:  "xxh3(%s) IN " + erasedOrders,
}

// NoteErasedOrders is SQL that notes the orders of erased people in a table like OrdersTable, so that
// their lines and payments, which name no buyer, are known too.
func NoteErasedOrders(table string) string {
	return "INSERT INTO erased SELECT DISTINCT 'order', xxh3(id) FROM " + table + " WHERE xxh3(user_id) IN " +
		erasedPeople
}

// removeErased deletes the events through a repair, because a shared device keeps those of others.
func removeErased(ctx context.Context, w *store.Writer) error {
	removal := store.Removal{Condition: "user IN " + erasedUsers + " OR xxh3(account) IN " + erasedPeople}
	err := w.DB.Scan(ctx, "SELECT groupUniqArray(user) FROM events WHERE "+removal.Condition, nil, &removal.Users)
	if err != nil || len(removal.Users) == 0 {
		return err
	}
	return w.Remove(ctx, removal)
}

func purgeErased(ctx context.Context, w *store.Writer) error {
	tables, err := w.DB.Tables(ctx)
	if slices.ContainsFunc(tables, func(t clickhouse.Table) bool { return t.Name == schema.OrdersTable }) {
		err = w.DB.Exec(ctx, NoteErasedOrders(schema.OrdersTable))
	}
	for _, t := range tables {
		if erased := ErasedRows(t.Name); erased != "" && err == nil {
			err = w.DB.Rewrite(ctx, t.Name, "DELETE", erased)
		}
	}
	// The open halves of the journal's entries name users until they are merged away.
	return cmp.Or(err, w.DB.Exec(ctx, "OPTIMIZE TABLE journal FINAL"))
}
