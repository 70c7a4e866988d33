package plan

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/store/lookup"
	"footfall/store/property/datatype"
)

// Whatever can be worked out from a cell is worked out in the lookup table, once for each of its rows. An event then
// costs one search for the hash of its key. Nothing is kept between questions, so a large table is read with care:
// a filter makes a set of the keys that pass, and a breakdown takes only the keys in use, or a set for each value.

const (
	largeLookup = 50_000
	fewValues   = 8
	// eventsPerRow is how many events' keys can be read in the time that a row of a table takes to be hashed.
	eventsPerRow = 30
	// eventsPerOpening is about how many events follow from one opening event.
	eventsPerOpening = 5
)

// rowKey is SQL for the hash of the key by which the row at hand finds its row of a table.
func (p *Plan) rowKey(f query.Field) string {
	if f.IsLookupByUser() {
		return "user"
	}
	key := p.key(*f.On)
	if !f.On.IsStoredAsText() {
		key = TextSQL(key)
	}
	return "xxh3(" + key + ")"
}

// cells is a FROM clause with its WHERE, for the hash and the value of a column's cells.
func (p *Plan) cells(f query.Field) string {
	column := p.lookups[f.Name]
	return "(" + column.table.CellsSQL(column.position, f.On.Type.Numeric(), p.Bind) + ") WHERE 1"
}

// joinsOneRow is true of a lookup column whose key is no list.
func joinsOneRow(f query.Field) bool { return f.Origin == query.Lookup && f.On.Type != query.List }

// lookupValue is Value for a lookup column.
func (p *Plan) lookupValue(f query.Field) string {
	if joinsOneRow(f) {
		return p.lookedUp(f, p.rowKey(f), "value")
	}
	values := datatype.ListSQL(p.lookedUp(f, "xxh3(one_key)", "value"))
	return "replaceRegexpOne(toJSONString(arrayFlatten(arrayMap(one_key -> " + values + ", " +
		elementsSQL(p.key(*f.On)) + `))), '^..$', '')` // which empties []
}

// lookedUp finds an expression over the value in the row with a hash. It is empty if there is no such cell.
func (p *Plan) lookedUp(f query.Field, hash, expression string) string {
	cells, inUse := p.cells(f), p.keysInUse(f)
	if values := p.lookups[f.Name].values; inUse == "" && values != nil && joinsOneRow(f) {
		sql := "multiIf("
		for _, value := range values {
			sql += hash + " IN (SELECT hash FROM " + cells + " AND value = " + p.Bind(value) + "), " +
				"(SELECT CAST(" + expression + " AS String) FROM (SELECT " + p.Bind(value) + " AS value)), "
		}
		return "assumeNotNull(" + sql + "''))"
	}
	if inUse != "" {
		cells += " AND hash IN (" + inUse + ")"
	}
	// The pairs are one array, because ClickHouse would copy a tuple of two into the query's text.
	pairs := "(SELECT groupArray((hash, CAST(" + expression + " AS String))) FROM " + cells + ")"
	return "transform(" + hash + ", " + pairs + ".1, " + pairs + ".2, '')"
}

// keysInUse selects the hashes that events have, if finding them is quicker than hashing all of a large table.
func (p *Plan) keysInUse(f query.Field) string {
	rows := p.lookups[f.Name].table.Rows
	if rows < largeLookup || f.On.Origin != query.Property || p.source.facts || !joinsOneRow(f) {
		return ""
	}
	on := p.properties[f.On.Source]
	stored, read := p.AllTime().With(func(p *Plan) { p.aliases = nil }), on.Count
	key := "SELECT " + stored.key(*f.On) + " AS used"
	keys := key + " FROM events"
	if joined := (query.Fields{*f.On}); stored.allSteady(joined) {
		keys, read = stored.byName(key, "is_opening", "", "", joined), read/eventsPerOpening
	}
	if !on.LowCardinality && p.lookups[f.Name].values != nil || read > int64(rows)*eventsPerRow {
		return ""
	}
	return "SELECT xxh3(used) FROM (" + keys + ") GROUP BY used"
}

// isSetOfKeys reports whether a filter on a lookup column holds only where there is a cell.
func isSetOfKeys(f query.Filter) bool {
	return joinsOneRow(f.Field) && !slices.ContainsFunc(f.Comparisons, query.Comparison.MatchesEmpty)
}

func (p *Plan) inSetOfKeys(f query.Filter) string {
	cells, value := p.asValue(f.Field)
	passes := cells.filter(query.Filter{Field: value, Comparisons: f.Comparisons})
	rows := p.cells(f.Field)
	if f.Field.Type != query.Text { // equal cells lie together, so each is parsed about once
		rows = "(SELECT hash, toLowCardinality(cell) AS value FROM (SELECT hash, value AS cell FROM " + rows + ")) WHERE 1"
	}
	return "(" + p.rowKey(f.Field) + " IN (SELECT hash FROM " + rows + " AND " + passes + "))"
}

func (p *Plan) keyText(on query.Field) string { return "CAST(" + TextSQL(p.key(on)) + " AS String)" }

// Matches says how many of a source's rows find one in a lookup table.
type Matches struct {
	// Keyed have a value in the joined field, and Found a row for it.
	All, Keyed, Found uint64
	// Missing lists the most common values without a row.
	Missing []string
}

// MatchesOf looks at the range's rows of a set's source.
func (p *Plan) MatchesOf(ctx context.Context, set FieldSet, table lookup.Table) (m Matches, err error) {
	on, err := p.JoinedField(ctx, set, table)
	if err != nil {
		return m, err
	}
	p = p.On(set.Source)
	parts := Parts{
		"source": p.Rows(set.Source), "keys": "[text]", "text": p.keyText(on),
		"hashes": "SELECT hash FROM (" + table.CellsSQL(0, on.Type.Numeric(), p.Bind) + ")",
	}
	if on.Type == query.List {
		parts["keys"] = elementsSQL("text")
	}
	err = p.Scan(ctx, p.SQL(`
		SELECT sum(seen), sumIf(seen, text != ''), sumIf(seen, found), groupArrayIf(5)(keys[1], text != '' AND NOT found)
		FROM (
			SELECT text, seen, $keys AS keys, arrayExists(one -> xxh3(one) IN ($hashes), keys) AS found
			FROM (SELECT $text AS text, count() AS seen FROM $source WHERE $range GROUP BY text)
			ORDER BY seen DESC, text)`, parts), &m.All, &m.Keyed, &m.Found, &m.Missing)
	return m, err
}
