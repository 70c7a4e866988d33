package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/query"
)

// MaxUnits bounds the units that a project names, and MaxUnitName the letters of their names.
const (
	MaxUnits    = 20
	MaxUnitName = 40
)

// SetUnits replaces the project's usual units. A missing name follows from the field. usual is the field of the one
// on which pages open, or empty for users. Bad input is a query.Problem.
func (p *Project) SetUnits(ctx context.Context, units query.UnitNames, usual string) error {
	if len(units) > MaxUnits {
		return query.Problemf("a project can name up to %d units", MaxUnits)
	}
	var named query.UnitNames
	for _, unit := range units {
		unit = completeUnit(unit)
		switch {
		case slices.Contains([]string{"", query.Users.Name, query.Sessions.Name}, unit.Field):
			return query.Problemf("users and sessions need no name; choose a field such as prop.workspace")
		case named.Has(unit.Field):
			return query.Problemf("names %s twice", unit.Field)
		case max(utf8.RuneCountInString(unit.Singular), utf8.RuneCountInString(unit.Plural)) > MaxUnitName:
			return query.Problemf("a unit's name has up to %d letters", MaxUnitName)
		}
		named = append(named, unit)
	}
	if usual != "" && !named.Has(usual) {
		return query.Problemf("the default must be one of the named units")
	}
	err := p.Update(ctx, func(info *ProjectInfo) { info.Units, info.DefaultUnit = named, usual })
	if err == nil {
		p.Units, p.DefaultUnit = named, usual
	}
	return err
}

func completeUnit(unit query.UnitName) query.UnitName {
	tidy := func(name string) string { return strings.Join(strings.Fields(strings.ToValidUTF8(name, "")), " ") }
	unit.Singular = cmp.Or(tidy(unit.Singular), query.UnitNames{}.Of(unit.Field).Singular)
	unit.Plural = cmp.Or(tidy(unit.Plural), query.PluralOf(unit.Singular))
	return unit
}
