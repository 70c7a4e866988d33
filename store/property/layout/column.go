// Package layout describes where the properties of events are stored: the common ones in columns of their own,
// and the rest in the map other_props, the overflow. It writes SQL and runs none.
package layout

import "fmt"

// Column says where one property lies, in events and events_by_name alike. Without Text it lies in the overflow.
type Column struct {
	Name string `ch:"name"`
	// Text names the column of original texts. It is empty in the rows for which Number gives the text back.
	Text string `ch:"text_column"`
	// Number, if set, names a Nullable(Decimal(18, 6)) column with each value that is a plain decimal and fits.
	Number string `ch:"number_column"`
	// LowCardinality says that Text is a LowCardinality(String) and not a String.
	LowCardinality bool `ch:"low_cardinality"`
	// Summed says that property_sums counts its values. That holds only once it is not Moving.
	Summed bool `ch:"summed"`
	// Moving says that older values may still lie in the overflow.
	Moving bool `ch:"moving"`
	// AllNumbers says that every stored value lies in Number. It is cleared before any other is written.
	AllNumbers bool `ch:"all_numbers"`
}

// TextSQL gives the original text, which is empty where an event has none. boundName is SQL for the name.
func (c Column) TextSQL(boundName string) string {
	overflow := overflowSQL(boundName)
	switch {
	case c.Text == "":
		return overflow
	case c.Moving:
		return fmt.Sprintf("if(%s, %s, %s)", c.FilledSQL(), c.storedSQL(), overflow)
	}
	return c.storedSQL()
}

// overflowSQL gives the first value of a name. Of a repeated name, other_props[name] may give any.
func overflowSQL(name string) string {
	return "mapValues(other_props)[indexOf(mapKeys(other_props), " + name + ")]"
}

// NameSQL is the name as a constant, for statements that cannot bind it.
func (c Column) NameSQL() string { return fmt.Sprintf("unhex('%x')", c.Name) }

func (c Column) storedSQL() string {
	if c.Number == "" {
		return c.Text
	}
	return fmt.Sprintf("if(%s != '', %[1]s, ifNull(toString(%s), ''))", c.Text, c.Number)
}

// FilledSQL is the condition that the columns hold a value. It does not look in the overflow.
func (c Column) FilledSQL() string {
	if c.Number == "" {
		return "(" + c.Text + " != '')"
	}
	return fmt.Sprintf("(%s != '' OR %s IS NOT NULL)", c.Text, c.Number)
}

// HashSQL tells apart the values in the columns. It does not look in the overflow.
func (c Column) HashSQL() string {
	if c.Number == "" {
		return "cityHash64(" + c.Text + ")"
	}
	return fmt.Sprintf("(cityHash64(%s) + ifNull(cityHash64(%s) + 1, 0))", c.Text, c.Number)
}

func (c Column) textType() string {
	if c.LowCardinality {
		return "LowCardinality(String)"
	}
	return "String"
}
