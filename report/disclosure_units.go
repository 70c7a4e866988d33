package report

import (
	"context"
	"slices"

	"footfall/query"
)

// Strangers may count units, but not learn which there are: a list of workspaces is a list of customers.

// checkUnitField refuses a list of units' ids, and any use of a lookup column that names units.
func (d disclosure) checkUnitField(ctx context.Context, field query.Field, listed bool) error {
	if listed && d.plan.IsUnitID(field) {
		return ErrPersonal
	}
	names, err := d.plan.NamesUnits(ctx, field)
	if names {
		return ErrPersonal
	}
	return err
}

// picksUnits reports whether a filter compares the ids of units with some values.
func (d disclosure) picksUnits(filter query.Filter) bool {
	hasValues := func(c query.Comparison) bool { return len(c.Operands) > 0 }
	return slices.ContainsFunc(filter.Comparisons, hasValues) && d.showsUnitIDs(filter.Field)
}

func (d disclosure) showsUnitIDs(field query.Field) bool {
	return d.plan.IsUnitID(field) ||
		field.Computation != nil && slices.ContainsFunc(field.Computation.Fallback, d.showsUnitIDs)
}

// HidesValuesOf reports whether strangers must not read what a filter on a field names, in a question with a unit.
func HidesValuesOf(field string, named query.UnitNames, unit string) bool {
	return query.IsPersonal(field) || named.Declares(field) || field == unit
}
