package plan

import (
	"footfall/query"
	"footfall/store"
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
	case f.Origin == query.Property && p.source.facts:
		return "props[" + p.Bind(f.Source) + "]"
	case f.Origin == query.Property:
		return p.column(f).TextSQL(p.Bind(f.Source))
	case f.Origin == query.UserProperty:
		return store.TraitSQL(p.Bind(f.Source))
	case f.Origin == query.FirstEvent:
		return "toBool(user IN (SELECT user FROM (" + p.FirstDays() + ")))"
	}
	return f.Source
}

func (p *Plan) column(f query.Field) layout.Column {
	if column, read := p.aliases[f.Source]; read {
		return column
	}
	return p.columns[f.Source]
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
		return "ifNull(toDecimal128(" + numbers + ", 9), toDecimal128OrNull(" + rest + ", 9))"
	case numbers != "":
		return numbers
	case f.Type.Numeric() && !f.IsProperty():
		return f.Source
	}
	return "toDecimal128OrNull(" + p.Value(f) + ", 9)"
}

// key is SQL for what rows are grouped by: equal values that were written differently have one key.
func (p *Plan) key(f query.Field) string {
	if !f.IsProperty() {
		return p.Value(f)
	}
	switch numbers, rest := p.decimals(f); {
	case f.Type == query.Number && rest != "":
		return "ifNull(toString(" + numbers + "), " + canonicalNumber(rest) + ")"
	case f.Type == query.Number && numbers != "":
		return "ifNull(toString(" + numbers + "), '')"
	case f.Type == query.Number:
		return canonicalNumber(p.Value(f))
	case f.Type == query.Boolean:
		return canonicalBoolean(p.Value(f))
	case f.Type == query.List:
		return "arrayStringConcat(arrayDistinct(" + datatype.ListSQL(p.Value(f)) + "), " + listSeparatorSQL + ")"
	}
	return p.Value(f)
}

// canonicalNumber adds 0, which takes the sign off -0.
func canonicalNumber(text string) string {
	return "if(" + datatype.IsNumberSQL(text) + ", toString(toFloat64OrZero(" + text + ") + 0), " + text + ")"
}

func canonicalBoolean(text string) string {
	return "replaceRegexpOne(replaceRegexpOne(" + text + ", '(?i)^true$', 'true'), '(?i)^false$', 'false')"
}

// Group is SQL for a row's group in a breakdown by a field.
func (p *Plan) Group(f query.Field) string { return p.elements(f, p.key(f)) }

// elements makes a row for each element of a list's key. An empty list is in the empty group.
func (p *Plan) elements(f query.Field, key string) string {
	if f.Type != query.List || p.wholeLists {
		return key
	}
	return "arrayJoin(splitByString(" + listSeparatorSQL + ", CAST(" + key + " AS String)))"
}

// OrderSQL is what a field's groups are sorted by. It matches query.CompareNumbers.
func OrderSQL(f query.Field, group string) string {
	if !f.IsProperty() || f.Type != query.Number {
		return group
	}
	return "(" + group + " != '', ifNull(toFloat64OrNull(" + group + "), inf), " + group + ")"
}

// VersionSQL turns a version into an array that compares by number, so that v1.10 is above v1.9.
func VersionSQL(version string) string {
	digits := "splitByChar('.', extract(" + version + ", '[0-9][0-9.]*'))"
	return "arrayResize(arrayMap(part -> toUInt64OrZero(part), " + digits + "), 6)"
}
