// Package schema describes what a project stores: the fields of an event, and how each table is treated
// by shards, repairs, rebuilds and erasure. The tables' columns are defined in package migrations.
package schema

import (
	"slices"
	"strings"
)

// Table declares a table or a view.
type Table struct {
	Name string
	// ShardKey is the expression that spreads the rows over a cluster. Without one the table stays on the
	// entry server. A view that has one exists on every shard.
	ShardKey string
	Flags    Flag
	// Personal lists the columns by which erasure finds a person's rows.
	Personal []Personal
}

// Flag is a property of a table.
type Flag uint

const (
	// View marks a plain or materialized view, which holds no rows.
	View Flag = 1 << iota
	// Rebuilt tables depend on the time zone, so a change of zone builds them again instead of copying them.
	Rebuilt
	// BuiltWithSessions tables have a column build, and lose the builds that session_manifests no longer names.
	BuiltWithSessions
	// BuiltWithProperties is the same for property_manifests.
	BuiltWithProperties
	// Batched tables have a column batch, and lose their rows when that batch is undone.
	Batched
	// MergedAfterLoad tables are read with FINAL, which is quickest with one part in each partition.
	MergedAfterLoad
)

// Is reports whether the table has a flag.
func (t Table) Is(flag Flag) bool { return t.Flags&flag != 0 }

// Personal is a column that identifies a person.
type Personal struct {
	Column string
	Holds  Identifier
}

// Identifier is the way in which a column identifies a person.
type Identifier int

const (
	// UserKey is the Key of a user or of a device.
	UserKey Identifier = iota
	// PersonID is the text of a user's, an account's or a buyer's id.
	PersonID
	// OrderID is the text of an order's id.
	OrderID
	// LookupKey is the hash of a value of the field that the column joined_on names.
	LookupKey
)

// Find returns a table's declaration. NAME_next, which is filled in order to replace NAME, shares that of NAME.
func Find(name string) (table Table, declared bool) {
	name = strings.TrimSuffix(name, "_next")
	i := slices.IndexFunc(Tables, func(t Table) bool { return t.Name == name })
	if i < 0 {
		return Table{}, false
	}
	return Tables[i], true
}

// TablesThatAre names the tables that have a flag.
func TablesThatAre(flag Flag) (names []string) {
	for _, t := range Tables {
		if t.Is(flag) {
			names = append(names, t.Name)
		}
	}
	return names
}
