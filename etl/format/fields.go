package format

import (
	"cmp"
	"fmt"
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

var orderKeys = func() map[string]bool {
	keys := map[string]bool{}
	for _, role := range orderRoles {
		for key := range strings.FieldsSeq(role.keys) {
			keys[key] = true
		}
	}
	return keys
}()

// isKnown reports whether a key is that of a usual column, which marks a row as the header.
func isKnown(key string) bool { return claims[key].rank > 0 || orderKeys[key] }

// binding ties a column or key to what it is taken for.
type binding struct {
	// header is the column's own name, if it becomes a property of another.
	name, header string
	// raw marks a number that is read later, and perUnit a value that is the price of one piece.
	raw, perUnit bool
	claim
	codes bool // the column holds the event codes of beacons
	// sdk marks a key that an SDK sent. Such a key does not become a property by losing its field, and if it is
	// empty it removes a user's property. kept makes it a property in any case.
	sdk, kept bool
}

func (plan *Plan) bind(name string) binding {
	key := sheet.Key(name)
	b := binding{name: name, claim: claim{field: property}, codes: key == "en"}
	t, mapped := plan.mapped[key]
	if c, found := claims[key]; mapped && t.field == property {
		b.name, b.header = strings.TrimPrefix(t.name, "prop."), name
	} else if mapped {
		b.claim = claim{t.field, chosen}
	} else if found && !plan.decided(FieldNames[c.field]) {
		b.claim = c
	}
	if mapped && t.name == unitPrice && plan.orders == nil {
		b.claim = claim{valueField, chosen}
	}
	b.perUnit = b.field == valueField && (isUsualName(name, unitPrice) || t.name == unitPrice)
	if plan.orders != nil && !strings.HasPrefix(t.name, "prop.") {
		b = plan.bindOrderColumn(b, name)
	}
	if b.field == property && b.header == "" && plan.hasProperty(name) {
		b.name, b.header = name+" (2)", name
	}
	return b
}

// hasProperty reports whether another column has been given a property's name, or an option leaves it empty.
func (plan *Plan) hasProperty(name string) bool {
	key := sheet.Key(name)
	for target := range plan.Options.Map {
		if fieldNamed(target) == property && sheet.Key(strings.TrimPrefix(target, "prop.")) == key {
			return true
		}
	}
	return plan.orders != nil && slices.ContainsFunc(orderRoles, func(role orderRole) bool {
		return sheet.Key(role.name) == key && fieldNamed(key) == property && plan.orders.columns.has(role.name)
	})
}

// Column says what a column is taken for.
type Column struct {
	Name string
	// Field is empty for a property of the same name, prop.NAME for another, and NoColumn if nothing is stored.
	Field string
}

func (b binding) column() Column {
	switch name := cmp.Or(b.header, b.name); {
	case b.field >= 0:
		return Column{name, FieldNames[b.field]}
	case b.field == ignored:
		return Column{name, NoColumn}
	case b.header == "":
		return Column{Name: name}
	case slices.Contains(OrderFields, b.name):
		return Column{name, b.name}
	default:
		return Column{name, "prop." + b.name}
	}
}

// assignFields leaves each field to the column with the best claim.
func assignFields(bindings []binding) (rivals []Rivals) {
	for i := range bindings {
		for j := range bindings[:i] {
			earlier, later := &bindings[j], &bindings[i]
			if later.field < 0 || earlier.field != later.field {
				continue
			}
			if conflict(earlier, later) {
				rivals = append(rivals, errConflict(earlier, later))
			}
			if later.rank > earlier.rank {
				earlier.field = property
			} else {
				later.field = property
			}
		}
	}
	return rivals
}

func conflict(a, b *binding) bool {
	return a.rank == b.rank && (a.field == userField || a.field == timeField)
}

// Rivals says that two columns could be the same field.
type Rivals struct{ Field, First, Second string }

func (r Rivals) Error() string {
	return fmt.Sprintf("both %.40q and %.40q could be the %s: choose one with --map %[3]s=COLUMN", r.First, r.Second, r.Field)
}

func errConflict(a, b *binding) Rivals { return Rivals{FieldNames[a.field], a.name, b.name} }
