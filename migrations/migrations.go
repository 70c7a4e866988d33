// Package migrations holds the schema of the catalogue and of each project's database.
//
// Every statement must be safe to run twice, because a migration that was interrupted runs again.
// Files are split at each semicolon, so comments cannot hold one. ${dimensions} and
// ${dimension_columns} stand for the names and the definitions of store.Dimensions, and ${durable}
// for the table settings that make an acknowledged insert survive a power cut. ${merged_late} lets more
// parts gather before a merge, so that a load's rows are rewritten once and not twice.
package migrations

import "embed"

// Files has one folder of numbered migrations for each kind of database.
//
//go:embed catalog project
var Files embed.FS
