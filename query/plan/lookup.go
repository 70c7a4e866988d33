package plan

import (
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/lookup"
)

// lookupColumn is what a request knows of a column that it has named.
type lookupColumn struct {
	table    lookup.Table
	position int
	// values are all of the column's, if the table is large and they are few.
	values []string
}

// sameInShop pairs the fields of events with those that mean the same in a shop's facts.
var sameInShop = map[string]string{"account": "buyer", "buyer": "account", "item": "sku_id", "sku_id": "item"}

// lookupField finds TABLE.COLUMN. It reads the joined field from the report's own set, so that it serves orders too.
func (p *Plan) lookupField(ctx context.Context, set FieldSet, name string) (field query.Field, err error) {
	tableName, columnName, _ := strings.Cut(name, ".")
	table, found, err := lookup.Find(ctx, p.Project, tableName, columnName)
	if err != nil {
		return field, err
	} else if !found {
		return field, p.unknownLookup(ctx, set, name)
	}
	on, err := p.JoinedField(ctx, set, table)
	if err != nil {
		return field, err
	}
	column := lookupColumn{table: table, position: table.Position(columnName)}
	if table.Rows >= largeLookup && !table.FromGroups() {
		if column.values, err = table.Values(ctx, p.Project, column.position, fewValues+1); len(column.values) > fewValues {
			column.values = nil
		}
	}
	if _, named := p.lookups[name]; !named {
		p.lookups[name] = column
	}
	return query.LookupField(name, columnName, table.Columns[column.position-1].Type, on), err
}

// JoinedField finds in a set the field that a table joins on. If the set lacks it, the error is a query.Problem.
func (p *Plan) JoinedField(ctx context.Context, set FieldSet, table lookup.Table) (query.Field, error) {
	on := table.On
	if !set.Has(on) && set.Has(sameInShop[on]) {
		on = sameInShop[on]
	}
	switch {
	case slices.Contains(p.joining, table.Name):
		return query.Field{}, query.Problemf("the lookup table %s joins on itself", table.Name)
	case !set.Has(on) || on == query.SegmentField.Name:
		return query.Field{}, query.Problemf("the lookup table %s joins on %s, which this report does not have",
			table.Name, table.On)
	}
	defer func(outer []string) { p.joining = outer }(p.joining)
	p.joining = append(p.joining, table.Name)
	return p.Field(ctx, set, on)
}

func (p *Plan) unknownLookup(ctx context.Context, set FieldSet, name string) error {
	tables, err := lookup.All(ctx, p.Project)
	if err != nil {
		return err
	}
	var columns []string
	for _, table := range tables {
		if strings.HasPrefix(name, table.Name+".") && !p.Project.TotalsOnly() {
			for _, column := range table.Columns {
				columns = append(columns, table.FieldName(column))
			}
		}
	}
	if columns == nil {
		return query.Problemf("unknown field %q; use one of %s", name, set.names())
	}
	return query.Problemf("unknown field %q; use one of %s", name, strings.Join(columns, ", "))
}

// offerLookups lists the columns of the tables that join on a field of the set.
func (p *Plan) offerLookups(ctx context.Context, set FieldSet) (offers []Offer, err error) {
	tables, err := lookup.All(ctx, p.Project)
	if err != nil || set.Source == nil {
		return nil, err
	}
	offered := map[string]bool{}
	for _, table := range tables {
		on, err := p.JoinedField(ctx, set, table)
		if query.IsProblem(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, column := range table.Columns {
			if name := table.FieldName(column); !offered[name] {
				offer := Offer{Field: query.LookupField(name, column.Name, column.Type, on)}
				if on.Origin == query.Property {
					offer.Events = p.properties[on.Source].Events
				}
				offers, offered[name] = append(offers, offer), true
			}
		}
	}
	return offers, nil
}
