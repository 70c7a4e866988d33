package layout

import (
	"fmt"
	"strings"
)

// MaxMoves is how many properties MoveSQL can take, since each has a bit in a UInt64.
const MaxMoves = 64

// MisplacedSQL is the condition that an event has a value in the overflow which belongs in one of the columns.
// Of a name that is repeated within an event only the first value does, and an empty value never.
func (l Layout) MisplacedSQL() string {
	return "notEmpty(other_props) AND or(false, " + l.join(Column.misplacedSQL) + ")"
}

func (c Column) misplacedSQL() string {
	return fmt.Sprintf("(NOT %s AND %s != '')", c.FilledSQL(), overflowSQL(c.NameSQL()))
}

// MoveSQL is the UPDATE of a mutation that moves those values into the columns. Repeating it changes nothing.
func (l Layout) MoveSQL() string {
	var assignments, moved, bits []string
	for i, c := range l {
		assignments = append(assignments, c.assignmentsSQL())
		bits = append(bits, fmt.Sprintf("toUInt64(%d)", uint64(1)<<i))
		moved = append(moved, c.misplacedSQL()+" * "+bits[i])
	}
	// One number says what moves, because whatever a lambda needs is copied for each entry of the map.
	kept := fmt.Sprintf(`arrayMap(
		(name, nth, moved) -> nth > 1 OR bitAnd(moved, transform(name, %s, [%s], toUInt64(0))) = 0,
		CAST(mapKeys(other_props) AS Array(String)), arrayEnumerateUniq(mapKeys(other_props)),
		arrayWithConstant(length(other_props), arraySum([%s])))`,
		l.NamesSQL(), strings.Join(bits, ", "), strings.Join(moved, ", "))
	return fmt.Sprintf("UPDATE %s, other_props = arrayFilter((entry, kept) -> kept, %s, %s)",
		strings.Join(assignments, ", "), "CAST(other_props AS Array(Tuple(String, String)))", kept)
}

func (c Column) assignmentsSQL() string {
	text := overflowSQL(c.NameSQL())
	if c.Number == "" {
		return fmt.Sprintf("%s = if(%s, %[1]s, %[3]s)", c.Text, c.FilledSQL(), text)
	}
	number := fmt.Sprintf("toDecimal64OrNull(if(%s, %s, 'x'), 6)", IsDecimalSQL(text), text)
	return fmt.Sprintf(`%[1]s = multiIf(%[3]s, %[1]s, ifNull(toString(%[5]s), '') = %[4]s, '', %[4]s),
		%[2]s = if(%[3]s, %[2]s, %[5]s)`, c.Text, c.Number, c.FilledSQL(), text, number)
}
