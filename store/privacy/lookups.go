package privacy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store"
)

// erasedLookupRows is ErasedRows for lookup_cells, whose keys mean what the field that they join on does.
func erasedLookupRows(keys keySet) string {
	return fmt.Sprintf(`joined_on = 'user' AND key IN %s OR joined_on IN ('account', 'buyer') AND key IN %s
		OR joined_on = 'order' AND key IN %s OR bitXor(key, xxh3(joined_on)) IN %s`,
		keys(asUser...), keys(asBuyer...), keys(store.ErasedOrder), keys(store.ErasedValue))
}

// addOwnValues adds the values that only the subject has, of the personal fields that lookup tables join on, such as
// user.email. Once the events are gone, nothing else could tell whose rows those are.
func (f *Footprint) addOwnValues(ctx context.Context, p *store.Project) error {
	var fields []string
	if err := p.DB.Scan(ctx, "SELECT groupUniqArray(toString(joined_on)) FROM lookup_cells", nil, &fields); err != nil {
		return err
	}
	for len(fields) > 0 {
		before := len(f.keys[store.ErasedValue])
		for _, field := range fields {
			if err := f.addOwnValuesOf(ctx, p, field); err != nil {
				return err
			}
		}
		if len(f.keys[store.ErasedValue]) == before {
			break
		}
		// The rows just found may hold the keys of further tables.
		fields = slices.DeleteFunc(fields, func(field string) bool { return !query.IsLookupName(field) })
	}
	return nil
}

// addOwnValuesOf takes a field for personal by its name, because it mostly repeats the user's id, or because it is
// a user property in which nearly everyone differs.
func (f *Footprint) addOwnValuesOf(ctx context.Context, p *store.Project, field string) error {
	values := f.valuesSQL(field)
	if values == "" {
		return nil
	}
	if !query.IsPersonal(field) {
		var holdsIDs bool
		test := "2 * countIf(xxh3(text) = user) > count()"
		if strings.HasPrefix(field, query.UserPropertyPrefix) {
			test += " OR count() >= 20 AND uniqExact(text) >= 0.9 * count()"
		}
		err := p.DB.Scan(ctx, "SELECT toBool("+test+") FROM ("+values+") WHERE text != ''", nil, &holdsIDs)
		if err != nil || !holdsIDs {
			return err
		}
	}
	return f.add(ctx, p, store.ErasedValue, fmt.Sprintf(`
		SELECT bitXor(xxh3(text), xxh3(unhex('%x'))) AS key FROM (%s)
		WHERE text != '' AND text IN (SELECT text FROM (%[2]s) WHERE own)
		GROUP BY text HAVING min(own) AND key NOT IN %s`, field, values, f.list(store.ErasedValue)))
}

// valuesSQL selects a field's values as text, with their user, and as own whether they are the subject's. It is empty
// for the fields whose ids erasure records anyway.
func (f *Footprint) valuesSQL(field string) string {
	ofEvents := "SELECT %s AS text, user, " + eventsOf(f.list) + " AS own FROM events"
	if name, ok := strings.CutPrefix(field, query.UserPropertyPrefix); ok {
		return fmt.Sprintf("SELECT value AS text, user, user IN %s AS own FROM user_properties WHERE name = unhex('%x')",
			f.list(asUser...), name)
	}
	if name, ok := strings.CutPrefix(field, query.PropertyPrefix); ok {
		return fmt.Sprintf(ofEvents, fmt.Sprintf("props[unhex('%x')]", name))
	}
	if table, column, _ := strings.Cut(field, "."); query.IsLookupName(field) {
		return fmt.Sprintf(`
			SELECT value AS text, if(joined_on = 'user', key, 0) AS user, (%s) AS own FROM lookup_cells
			WHERE position > 0 AND (load, position) IN (
				SELECT max(load), arrayFirstIndex(one -> JSONExtractString(one, 'name') = unhex('%x'),
					JSONExtractArrayRaw(argMax(description, load), 'columns'))
				FROM lookup_tables WHERE name = unhex('%x'))`, erasedLookupRows(f.list), column, table)
	}
	if field == "order" {
		return "SELECT order_id AS text, user, buyer IN " + f.list(asBuyer...) + " OR user IN " + f.list(asUser...) +
			" AS own FROM order_facts"
	}
	if column, ok := query.EventFields.Without("user", "account").Find(field); ok && query.IsPersonal(field) {
		return fmt.Sprintf(ofEvents, column.Source)
	}
	return ""
}
