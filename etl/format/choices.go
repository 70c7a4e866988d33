package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/etl/sheet"
	"footfall/store/schema"
)

// decided reports whether an option says where a field or a property of orders comes from.
func (plan *Plan) decided(name string) bool {
	for _, options := range []map[string]string{plan.Options.Map, plan.Options.Set} {
		for given := range options {
			if targetNamed(given).name == name {
				return true
			}
		}
	}
	return false
}

// target is what an option names: a field, a property of orders, or prop.NAME.
type target struct {
	name  string
	field field
}

// targetNamed returns a target without a name if there is none.
func targetNamed(name string) target {
	if f := fieldNamed(name); f != property {
		return target{FieldNames[f], f}
	}
	prop, isProp := strings.CutPrefix(name, "prop.")
	for _, role := range orderRoles {
		if role.name == prop && fieldNamed(prop) == property || sheet.Key(role.name) == sheet.Key(name) {
			return target{role.name, property}
		}
	}
	if isProp && prop != "" {
		return target{name, property}
	}
	return target{field: property}
}

func (plan *Plan) constant(f field) bool {
	return slices.ContainsFunc(plan.constants, func(c constant) bool { return c.field == f })
}

type constant struct {
	binding
	text string
}

// isTyped reports whether the text has to be read, which only rows do.
func (c constant) isTyped() bool { return int(c.field) >= len(schema.Fields) }

func (o Options) choices() (mapped map[string]target, constants []constant, err error) {
	unknown := func(option, name string) error {
		return fmt.Errorf("%s: there is no field %q: use one of %s, or prop.NAME", option, name,
			strings.Join(slices.Concat(FieldNames, OrderFields), ", "))
	}
	mapped = map[string]target{}
	for name, column := range o.Map {
		if _, taken := mapped[sheet.Key(column)]; taken {
			return nil, nil, ColumnTaken(column)
		}
		if targetNamed(name).name == "" {
			return nil, nil, unknown("--map", name)
		}
		if column != NoColumn {
			mapped[sheet.Key(column)] = targetNamed(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Set)) {
		t := targetNamed(name)
		if t.name == "" {
			return nil, nil, unknown("--set", name)
		}
		b := binding{name: strings.TrimPrefix(t.name, "prop."), claim: claim{t.field, chosen}}
		constants = append(constants, constant{b, strings.TrimSpace(o.Set[name])})
	}
	return mapped, constants, nil
}

// ColumnTaken names a column that is mapped to two fields.
type ColumnTaken string

func (c ColumnTaken) Error() string {
	return fmt.Sprintf("--map gives the column %q to two fields", string(c))
}
