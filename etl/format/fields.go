package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/etl/sheet"
	"footfall/store/schema"
)

// field is what a column can be taken for: an index in FieldNames, which begins as schema.Fields does.
type field int

const (
	property field = -1
	ignored  field = -2
	trait    field = -3
	// traitOnce is a property of the user that is set only if they lack it.
	traitOnce field = -4
)

// NoColumn skips a column in Options.Columns, and leaves a field empty in Options.Map.
const NoColumn = "-"

// FieldNames lists the fields that --map and --set can name.
var FieldNames = func() (names []string) {
	for _, f := range schema.Fields {
		names = append(names, f.Name)
	}
	return append(names, "time", "value", "duration", "is_new", "anonymous_id", "user_agent")
}()

func fieldNamed(name string) field {
	return field(slices.IndexFunc(FieldNames, func(known string) bool { return sheet.Key(known) == sheet.Key(name) }))
}

var (
	userField      = fieldNamed("user")
	eventField     = fieldNamed("event")
	pageField      = fieldNamed("page")
	timeField      = fieldNamed("time")
	valueField     = fieldNamed("value")
	durationField  = fieldNamed("duration")
	isNewField     = fieldNamed("is_new")
	anonymousField = fieldNamed("anonymous_id")
	agentField     = fieldNamed("user_agent")
	// urlField is a page's whole address, which only SDKs tell from the page.
	urlField = field(len(FieldNames))
)

// The ranks of a column's claim to a field. The highest wins, and the others become properties.
const (
	lastResort = 1
	byName     = 20
	chosen     = 30
)

type claim struct {
	field field
	rank  int
}

const itemAliases = "item_id product_id sku_id"

var claims = func() map[string]claim {
	all := map[string]claim{
		"deviceid": {userField, lastResort}, "date": {timeField, lastResort + 1}, "day": {timeField, lastResort},
	}
	aliases := map[string]string{
		"user":     "user_id uid distinct_id customer_id visitor_id u_ud",
		"time":     "timestamp ts event_time access_time datetime s_time",
		"event":    "event_name event_type action behavior en",
		"page":     "url path page_id",
		"session":  "session_id user_session u_sd",
		"id":       "event_id",
		"item":     itemAliases,
		"value":    "amount revenue price",
		"os":       "os_name",
		"version":  "app_version app_ver_name ver",
		"channel":  "release_channel",
		"platform": "pl",
	}
	for i, name := range FieldNames {
		for place, alias := range strings.Fields(name + " " + aliases[name]) {
			if field(i) == userField || field(i) == timeField {
				place = 0 // too important to guess
			}
			all[sheet.Key(alias)] = claim{field(i), byName - place}
		}
	}
	delete(all, "id") // exports often number their rows from 1
	return all
}()

// binding ties a column or key to what it is taken for.
type binding struct {
	name string
	claim
	codes bool // the column holds the event codes of beacons
	// sdk marks a key that an SDK sent. Such a key does not become a property by losing its field, and if it is
	// empty it removes a user's property. kept makes it a property in any case.
	sdk, kept bool
}

func (plan *Plan) bind(name string) binding {
	key := sheet.Key(name)
	b := binding{name: name, claim: claim{field: property}, codes: key == "en"}
	if f, found := plan.mapped[key]; found {
		b.claim = claim{f, chosen}
	} else if c, found := claims[key]; found && !plan.decided(c.field) {
		b.claim = c
	}
	return b
}

// decided reports whether an option says where a field comes from.
func (plan *Plan) decided(f field) bool {
	for name := range plan.Options.Map {
		if fieldNamed(name) == f {
			return true
		}
	}
	return plan.constant(f)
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

func (o Options) choices() (mapped map[string]field, constants []constant, err error) {
	unknown := func(option, name string) error {
		return fmt.Errorf("%s: there is no field %q: use one of %s", option, name, strings.Join(FieldNames, ", "))
	}
	mapped = map[string]field{}
	for name, column := range o.Map {
		if _, taken := mapped[sheet.Key(column)]; taken {
			return nil, nil, ColumnTaken(column)
		}
		if fieldNamed(name) == property {
			return nil, nil, unknown("--map", name)
		}
		if column != NoColumn {
			mapped[sheet.Key(column)] = fieldNamed(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Set)) {
		prop, isProp := strings.CutPrefix(name, "prop.")
		if fieldNamed(name) == property && !isProp {
			return nil, nil, fmt.Errorf("%w, or prop.NAME", unknown("--set", name))
		}
		constants = append(constants, constant{binding{name: prop, claim: claim{fieldNamed(name), chosen}}, strings.TrimSpace(o.Set[name])})
	}
	return mapped, constants, nil
}

// Column says what a column is taken for.
type Column struct {
	Name string
	// Field is empty for a property.
	Field string
}

func (b binding) column() Column {
	if b.field < 0 {
		return Column{Name: b.name}
	}
	return Column{b.name, FieldNames[b.field]}
}

// assignFields leaves each field to the column with the best claim.
func assignFields(bindings []binding) (err error) {
	for i := range bindings {
		for j := range bindings[:i] {
			earlier, later := &bindings[j], &bindings[i]
			if later.field < 0 || earlier.field != later.field {
				continue
			}
			if conflict(earlier, later) {
				err = errConflict(earlier, later)
			}
			if later.rank > earlier.rank {
				earlier.field = property
			} else {
				later.field = property
			}
		}
	}
	return err
}

func conflict(a, b *binding) bool {
	return a.rank == b.rank && (a.field == userField || a.field == timeField)
}

// Rivals says that two columns could be the same field.
type Rivals struct{ Field, First, Second string }

func (r Rivals) Error() string {
	return fmt.Sprintf("both %.40q and %.40q could be the %s: choose one with --map %[3]s=COLUMN", r.First, r.Second, r.Field)
}

func errConflict(a, b *binding) error { return Rivals{FieldNames[a.field], a.name, b.name} }

// ColumnTaken names a column that is mapped to two fields.
type ColumnTaken string

func (c ColumnTaken) Error() string {
	return fmt.Sprintf("--map gives the column %q to two fields", string(c))
}
