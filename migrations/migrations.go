// Package migrations holds the schema of the catalogue and of each project's database.
//
// Every statement must be safe to run twice, because a migration that was interrupted runs again.
// Files are split at each semicolon, so comments cannot hold one. A released file never changes.
// Each table and view of a project is also declared in schema.Tables. On a cluster, a statement reaches
// the shards if it is an INSERT, or begins with CREATE, ALTER, DROP or TRUNCATE.
//
// Every table sets fsync_after_insert and fsync_part_directory, so that an acknowledged insert survives
// a power cut. merge_selector_base = 12 lets more parts gather before a merge, so that a load's rows
// are rewritten once and not twice.
package migrations

import (
	"embed"
	"fmt"
)

// Files has one folder of numbered migrations for each kind of database.
//
//go:embed catalog project
var Files embed.FS

// Snapshot makes in one step what the project's migrations up to SnapshotVersion make, in a third of the time.
// A new project starts from it and runs only the later ones, so a new migration need not touch it. It is written by
//
//	go test ./store -run Snapshot -update
//
//go:embed snapshot.sql
var Snapshot string

// SnapshotVersion is the number of the last migration that Snapshot holds.
func SnapshotVersion() (version uint) {
	_, _ = fmt.Sscanf(Snapshot, "-- Migrations 1 to %d", &version) // a test compares the outcome
	return version
}
