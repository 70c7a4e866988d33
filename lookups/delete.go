package lookups

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/lookup"
	"footfall/usage"
)

// InUse refuses a change that would break something saved.
type InUse struct{ query.Problem }

// usesOf names what has saved one of some columns.
func usesOf(ctx context.Context, p *store.Project, t lookup.Table, columns ...lookup.Column) (uses []string, _ error) {
	d, err := dictionary.Read(ctx, p)
	if err != nil {
		return nil, err
	}
	index, err := usage.Read(ctx, p, d)
	for _, column := range columns {
		for _, use := range index[usage.Thing{Kind: usage.Property, Name: t.FieldName(column)}] {
			if label := fmt.Sprintf("%s (%s)", use.Name, use.Kind); !slices.Contains(uses, label) {
				uses = append(uses, label)
			}
		}
	}
	return uses, err
}

// Deletable returns the table that was loaded under a name, unless something uses it.
func Deletable(ctx context.Context, p *store.Project, name string) (table lookup.Table, _ error) {
	tables, err := lookup.All(ctx, p)
	at := slices.IndexFunc(tables, func(t lookup.Table) bool { return t.Name == name })
	switch {
	case err != nil:
		return table, err
	case at < 0:
		return table, fmt.Errorf("lookup table %q: %w", name, catalog.ErrNotFound)
	case tables[at].FromGroups():
		return table, query.Problemf("the lookup table %s comes from group calls, and goes with their events", name)
	}
	table = tables[at]
	uses, err := usesOf(ctx, p, table, table.Columns...)
	if uses != nil {
		err = InUse{query.Problemf("“%[1]s” cannot be deleted while these use it: %[2]s.", name, strings.Join(uses, ", "))}
	}
	return table, err
}

// Delete removes a table that is Deletable.
func Delete(ctx context.Context, p *store.Project, name string) error {
	if _, err := Deletable(ctx, p, name); err != nil {
		return err
	}
	return lookup.Delete(ctx, p, name)
}
