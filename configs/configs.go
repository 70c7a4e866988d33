// Package configs holds example settings, and those that the embedded engine shares with the compose stack.
package configs

import _ "embed" // for go:embed

// ClickHouse is a file for a server's folder config.d.
//
//go:embed clickhouse.xml
var ClickHouse []byte

// ClickHouseProfile is a file for a server's folder users.d.
//
//go:embed clickhouse-profile.xml
var ClickHouseProfile []byte
