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

// The kinds of erasure that apply to an id in each role.
var (
	asUser    = []store.ErasureKind{store.ErasedPerson, store.ErasedUser}
	asAccount = []store.ErasureKind{store.ErasedPerson, store.ErasedAccount}
	asBuyer   = []store.ErasureKind{store.ErasedPerson, store.ErasedAccount, store.ErasedBuyer}
)

// keySet is SQL for the keys of some kinds.
type keySet func(...store.ErasureKind) string

// recorded is the keySet of all erasures so far.
func recorded(kinds ...store.ErasureKind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = "'" + string(kind) + "'"
	}
	return "(SELECT key FROM erased WHERE kind IN (" + strings.Join(names, ", ") + "))"
}

// Erase erases whomever an id names, a user before an account.
func Erase(ctx context.Context, p *store.Project, id string) (Footprint, error) {
	return Subject{ID: id}.Erase(ctx, p)
}

// Erase removes a person or an account from every table, and refuses their data from then on. An id that nothing
// is stored under is refused too. Once it has begun, the next load or serve finishes what is interrupted.
func (subject Subject) Erase(ctx context.Context, p *store.Project) (found Footprint, err error) {
	err = changePrivacy(ctx, p, func(ctx context.Context, w *store.Writer) error {
		if err := identity.ApplyLinks(ctx, w); err != nil {
			return err
		}
		if found, err = subject.Footprint(ctx, p); err != nil {
			return err
		}
		if err := found.addOwnValues(ctx, p); err != nil {
			return err
		}
		if err := p.Update(ctx, (*store.ProjectInfo).NoteErasure); err != nil {
			return err
		}
		return found.keys.InsertInto(ctx, w.DB)
	})
	return found, err
}

// ErasedRows is the condition for the rows of a table that belong to somebody erased. It is empty for a
// table that declares no personal column.
func ErasedRows(table string) string {
	declared, _ := schema.Find(table)
	namesUser := slices.Contains(declared.Personal, schema.Personal{Column: "user", Holds: schema.UserKey})
	var tests []string
	for _, personal := range declared.Personal {
		switch column := personal.Column; {
		case personal.Holds == schema.UserKey:
			tests = append(tests, column+" IN "+recorded(asUser...))
		case personal.Holds == schema.OrderID:
			tests = append(tests, "xxh3("+column+") IN "+recorded(store.ErasedOrder))
		case personal.Holds == schema.LookupKey:
			tests = append(tests, erasedLookupRows(recorded))
		case !namesUser:
			tests = append(tests, "xxh3("+column+") IN "+recorded(asBuyer...))
		case column != "user_id": // which is only the text of user
			tests = append(tests, ofAccount(column, recorded))
		}
	}
	return strings.Join(tests, " OR ")
}

// ofAccount is the condition on the account of a row that may also name a user.
func ofAccount(column string, keys keySet) string {
	return fmt.Sprintf("xxh3(%s) IN %s OR user = 0 AND xxh3(%[1]s) IN %[3]s",
		column, keys(asAccount...), keys(store.ErasedBuyer))
}

func eventsOf(keys keySet) string {
	return "(user IN " + keys(asUser...) + " OR " + ofAccount("account", keys) + ")"
}

// NoteErasedOrders is SQL that notes the orders of erased people in a table like OrdersTable, so that
// their lines and payments, which name no buyer, are known too.
func NoteErasedOrders(table string) string {
	return "INSERT INTO erased SELECT DISTINCT 'order', xxh3(id) FROM " + table + " WHERE xxh3(user_id) IN " +
		recorded(asBuyer...)
}

// removeErased deletes the events through a repair, because a shared device keeps those of others.
func removeErased(ctx context.Context, w *store.Writer) error {
	removal := store.Removal{Condition: eventsOf(recorded)}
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
