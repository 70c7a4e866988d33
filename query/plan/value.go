package plan

import (
	"fmt"
	"strings"

	"footfall/query"
	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// listSeparator is no valid UTF-8, so no stored value holds it.
const (
	listSeparator    = "\xff"
	listSeparatorSQL = `'\xff'`
)

// Value is SQL for a field as it was stored. A property is text, which is empty where an event has none.
func (p *Plan) Value(f query.Field) string {
	switch {
	case f.Computation != nil:
		return p.computed(f)
	case f == query.EventField:
		return p.eventName()
	case f.Origin == query.Property && p.source.facts:
		return "props[" + p.Bind(f.Source) + "]"
	case f.Origin == query.Property:
		return p.column(f).TextSQL(p.Bind(f.Source))
	case f.Origin == query.UserProperty:
		return p.ofUser(f, "value")
	case f.Origin == query.Lookup:
		return p.lookupValue(f)
	case f.Origin == query.FirstEvent:
		return "toBool(user IN (SELECT user FROM (" + p.FirstDays() + ")))"
	}
	return f.Source
}

// TextSQL writes any value as text, and null as the empty text.
func TextSQL(value string) string { return "ifNull(toString(" + value + "), '')" }

// userValues selects something of the users who have a user property.
func (p *Plan) userValues(f query.Field, selection string) string {
	return "SELECT " + selection + " FROM " + p.traits + " WHERE name = " + p.Bind(f.Source)
}

// ofUser looks up an expression over the value of a row's user. It is empty if they have none. The pairs are one
// array, because ClickHouse would copy a tuple of two into the query's text.
func (p *Plan) ofUser(f query.Field, expression string) string {
	pairs := "(" + p.userValues(f, "groupArray((user, CAST("+expression+" AS String)))") + ")"
	return "transform(user, " + pairs + ".1, " + pairs + ".2, '')"
}

// asValue returns a plan and a field that read a property from a column called value.
func (p *Plan) asValue(f query.Field) (*Plan, query.Field) {
	f.Origin, f.On = query.Property, nil
	return p.With(func(p *Plan) { p.source, p.aliases = Events, map[string]layout.Column{f.Source: {Text: "value"}} }), f
}

func (p *Plan) column(f query.Field) layout.Column {
	if column, read := p.aliases[f.Source]; read {
		return column
	}
	return p.properties[f.Source].Column
}

// decimals returns the Decimal(18, 6) column that holds a field's numbers, if there is one, and the column
// of text with its other values, if it has any.
func (p *Plan) decimals(f query.Field) (numbers, rest string) {
	switch {
	case !f.IsProperty() && (f.Type == query.Number || f.Type == query.Money):
		return f.Source, ""
	case f.Origin != query.Property || p.source.facts:
		return "", ""
	}
	switch column := p.column(f); {
	case column.Moving || column.Number == "":
		return "", ""
	case column.AllNumbers:
		return column.Number, ""
	default:
		return column.Number, column.Text
	}
}

// exactNumber is SQL for a field as an exact number, which is null where a row has none.
func (p *Plan) exactNumber(f query.Field) string {
	switch numbers, rest := p.decimals(f); {
	case f == query.DurationField:
		return "(toDecimal64(duration_ms, 3) / 1000)"
	case rest != "":
		return "ifNull(toDecimal256(" + numbers + ", 9), toDecimal256OrNull(" + numberText(f, rest) + ", 9))"
	case numbers != "":
		return numbers
	case f.Type.Numeric() && !f.IsProperty():
		return f.Source
	case joinsOneRow(f) && f.Computation == nil:
		return "toDecimal256OrNull(" + p.lookedUp(f, p.rowKey(f), numberText(f, "value")) + ", 9)"
	}
	return "toDecimal256OrNull(" + numberText(f, p.Value(f)) + ", 9)"
}

// numberText empties the values that a property of numbers holds as text, such as 007. In a field of another
// type, whatever reads as a number counts as one.
func numberText(f query.Field, text string) string {
	if f.Type == query.Number {
		return datatype.NumberTextSQL(text)
	}
	return text
}

// key is SQL for what rows are grouped by: equal values that were written differently have one key.
func (p *Plan) key(f query.Field) string {
	if !f.IsProperty() || f.Computation != nil && f.Computation.Cases != nil {
		return p.Value(f)
	}
	switch numbers, rest := p.decimals(f); {
	case f.Origin == query.UserProperty:
		holders, value := p.asValue(f)
		return p.ofUser(f, holders.key(value))
	case joinsOneRow(f):
		cells, value := p.asValue(f)
		return p.lookedUp(f, p.rowKey(f), cells.key(value))
	case f.Type == query.Number && rest != "":
		return "ifNull(toString(" + numbers + "), " + datatype.CanonicalNumberSQL(rest) + ")"
	case f.Type == query.Number && numbers != "":
		return TextSQL(numbers)
	case f.Type == query.Number:
		return datatype.CanonicalNumberSQL(p.Value(f))
	case f.Type == query.Boolean:
		return canonicalBoolean(p.Value(f))
	case f.Type == query.List:
		return "arrayStringConcat(arrayDistinct(" + datatype.ListSQL(p.Value(f)) + "), " + listSeparatorSQL + ")"
	}
	return p.Value(f)
}

func canonicalBoolean(text string) string {
	return "replaceRegexpOne(replaceRegexpOne(" + text + ", '(?i)^true$', 'true'), '(?i)^false$', 'false')"
}

// Group is SQL for a row's group in a breakdown by a field.
func (p *Plan) Group(f query.Field) string { return p.elements(f, p.key(f)) }

// keys gives ", key AS key_by0" for each field of the breakdown, for rows that must not multiply yet.
func (p *Plan) keys() string {
	return p.EachBy(func(f query.Field, alias string) string { return p.key(f) + " AS key_" + alias })
}

// groups is $by_values for rows that have the keys.
func (p *Plan) groups() string {
	return p.EachBy(func(f query.Field, alias string) string { return p.elements(f, "key_"+alias) + " AS " + alias })
}

// elements makes a row for each element of a list's key. An empty list is in the empty group.
func (p *Plan) elements(f query.Field, key string) string {
	if f.Type != query.List || p.wholeLists {
		return key
	}
	return "arrayJoin(" + elementsSQL(key) + ")"
}

func elementsSQL(key string) string {
	return "splitByString(" + listSeparatorSQL + ", CAST(" + key + " AS String))"
}

// Folded turns all groups of some rows but those that other SQL selects into one with a name. The rows have
// whole lists, so that each counts once in that group, however many of its elements fall into it.
func (p *Plan) Folded(rows, kept, name string) string {
	own, other, replaced := "tuple(0", "tuple(0", []string{}
	for i := range p.By {
		own, other = own+", "+Alias(i), other+", "+p.Bind(name)
		replaced = append(replaced, fmt.Sprintf("folded.%d AS %s", i+2, Alias(i)))
	}
	parts := Parts{"rows": rows, "kept": kept, "own": own + ")", "other": other + ")", "folded": strings.Join(replaced, ", ")}
	group := "if($own IN ($kept), $own, $other)"
	for i := range p.By {
		if p.By[i].Type == query.List {
			parts["own"] = fmt.Sprintf("arrayMap(%s -> %s, %s)", Alias(i), parts["own"], elementsSQL(Alias(i)))
			group = "arrayJoin(arrayDistinct(arrayMap(own -> if(own IN ($kept), own, $other), arrayFlatten($own))))"
		}
	}
	return p.SQL("SELECT * REPLACE ($folded) FROM (SELECT *, "+group+" AS folded FROM ($rows))", parts)
}

// OrderSQL is what a field's groups are sorted by. It matches query.Type.Compare.
func OrderSQL(f query.Field, group string) string {
	switch {
	case f.Type == query.Version:
		return "(" + versionSQL(group) + ", " + group + ")"
	case f.Type == query.Bin:
		lowest := "toFloat64OrNull(extract(" + group + ", '^>*=*(-*[0-9.]+)'))"
		return "(" + group + " != '', NOT startsWith(" + group + ", '<'), ifNull(" + lowest + ", inf), " + group + ")"
	case f.Type == query.Number && f.IsProperty():
		return "(" + group + " != '', ifNull(toFloat64OrNull(" + group + "), inf), " + group + ")"
	}
	return group
}

// versionSQL is query.VersionKey in SQL.
// Each function takes only the one before, which lets the engine work on a column's distinct values.
func versionSQL(version string) string {
	parts := "concat('.', extract(" + version + ", '[0-9][0-9.]*'), '......')"
	padded := "replaceAll(" + parts + ", '.', '.00000000000000000000')"
	return "substring(replaceRegexpAll(" + padded + `, '[.][0-9]*([0-9]{20})', '\\1'), 1, 120)`
}
