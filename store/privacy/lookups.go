package privacy

import (
	"context"
	"fmt"
	"strings"

	"footfall/query"
	"footfall/store"
)

// erasedLookupRows is ErasedRows for lookup_cells, whose keys mean what the field that they join on does.
func erasedLookupRows() string {
	return fmt.Sprintf(`joined_on = 'user' AND key IN %s OR joined_on IN ('account', 'buyer') AND key IN %s
		OR joined_on = 'order' AND key IN %s OR bitXor(key, xxh3(joined_on)) IN %s`,
		recorded(asUser...), recorded(asBuyer...), recorded(store.ErasedOrder), recorded(store.ErasedValue))
}

// addOwnValues adds the values that only the subject has, of the personal fields that lookup tables join on, such as
// user.email. Once the events are gone, nothing else could tell whose rows those are.
func (f *Footprint) addOwnValues(ctx context.Context, p *store.Project) error {
	var fields []string
	if err := p.DB.Scan(ctx, "SELECT groupUniqArray(toString(joined_on)) FROM lookup_cells", nil, &fields); err != nil {
		return err
	}
	for _, field := range fields {
		values := f.valuesSQL(field)
		if values == "" || !query.IsPersonal(field) {
			continue
		}
		err := f.add(ctx, p, store.ErasedValue, fmt.Sprintf(`
			SELECT bitXor(xxh3(text), xxh3(unhex('%x'))) AS key FROM (%s)
			WHERE text != '' AND text IN (SELECT text FROM (%[2]s) WHERE own) GROUP BY text HAVING min(own)`,
			field, values))
		if err != nil {
			return err
		}
	}
	return nil
}

// valuesSQL selects a field's values as text, and as own whether they are the subject's. It is empty for the fields
// whose ids erasure records anyway.
func (f *Footprint) valuesSQL(field string) string {
	ofEvents := "SELECT %s AS text, " + eventsOf(f.list) + " AS own FROM events"
	if name, ok := strings.CutPrefix(field, query.UserPropertyPrefix); ok {
		return fmt.Sprintf("SELECT value AS text, user IN %s AS own FROM user_properties WHERE name = unhex('%x')",
			f.list(asUser...), name)
	}
	if name, ok := strings.CutPrefix(field, query.PropertyPrefix); ok {
		return fmt.Sprintf(ofEvents, fmt.Sprintf("props[unhex('%x')]", name))
	}
	if field == "order" {
		return "SELECT order_id AS text, buyer IN " + f.list(asBuyer...) + " OR user IN " + f.list(asUser...) +
			" AS own FROM order_facts"
	}
	if column, ok := query.EventFields.Without("user", "account").Find(field); ok {
		return fmt.Sprintf(ofEvents, column.Source)
	}
	return ""
}
