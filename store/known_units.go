package store

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/query"
	"footfall/store/schema"
)

// Like a user, a unit whose events have expired must not become new again. known_users holds its key, XORed with the
// hash of its field's name so that the workspace 7 is not the user 7. Only some fields are remembered, because the
// hashes of all values would be most of what was meant to expire.

// RemembersUnit reports whether expiry notes the values of a field as known.
func (info ProjectInfo) RemembersUnit(field string) bool {
	return field == "account" || strings.HasPrefix(field, query.PropertyPrefix) && info.Units.Declares(field)
}

// KnownUnitsSQL selects the keys that known_users holds for a field, among others that match no unit.
func KnownUnitsSQL(field string) string {
	return fmt.Sprintf("SELECT bitXor(user, toUInt64(%d)) FROM known_users", xxh3.HashString(field))
}

// zeroDecimals are noted with and without, since the field's type decides whether 7.0 is the unit 7.
var zeroDecimals = regexp.MustCompile(`[.]0+$`)

// RememberedUnitsSQL selects as user what known_users is to hold for the units of some events. Reading all
// properties is slow, so a project with none to remember is spared that.
func (info ProjectInfo) RememberedUnitsSQL(events string) string {
	remembered := fmt.Sprintf("startsWith(name, '%s')", schema.GroupPrefix)
	for _, unit := range info.Units {
		if name, ok := strings.CutPrefix(unit.Field, query.PropertyPrefix); ok {
			remembered += fmt.Sprintf(" OR name = unhex('%x')", name)
		}
	}
	return fmt.Sprintf(`
		SELECT DISTINCT bitXor(xxh3(text), xxh3(field)) AS user FROM (
			SELECT DISTINCT 'account' AS field, CAST(account AS String) AS written FROM events WHERE %s
			UNION ALL SELECT DISTINCT concat('%s', name), written FROM (
				SELECT props AS pairs FROM events WHERE %[1]s AND (SELECT count() FROM property_counts WHERE %[3]s) > 0
			) ARRAY JOIN mapKeys(pairs) AS name, mapValues(pairs) AS written WHERE %[3]s
		) ARRAY JOIN [written, replaceRegexpOne(written, '%s', '')] AS text WHERE text != ''`,
		events, query.PropertyPrefix, remembered, zeroDecimals)
}

// noteUnits is RememberedUnitsSQL for the marked rows of a block.
func (info ProjectInfo) noteUnits(b *Block, marked []bool, known map[uint64]bool) {
	note := func(field string, text []byte) {
		if salt := xxh3.HashString(field); len(text) > 0 {
			known[xxh3.Hash(text)^salt], known[xxh3.Hash(zeroDecimals.ReplaceAll(text, nil))^salt] = true, true
		}
	}
	for row, account := range b.texts[accountField].all {
		if marked[row] {
			note("account", account)
		}
	}
	fields := make([]string, len(b.props.names))
	for i, values := range b.props.names {
		if field := query.PropertyPrefix + values.name; info.RemembersUnit(field) {
			fields[i] = field
		}
	}
	for ref := range b.props.all {
		if marked[ref.row] && fields[ref.name] != "" {
			note(fields[ref.name], b.props.names[ref.name].text(ref.code))
		}
	}
}
