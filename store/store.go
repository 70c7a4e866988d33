// Package store keeps projects: each has an entry in the catalogue and a database of events, which
// changes only through a journal, so that an interrupted write can be repaired.
package store

import (
	"context"
	"sync/atomic"

	"footfall/config"
	"footfall/store/clickhouse"
)

// Store is an open installation. It is safe for concurrent use, also beside other processes.
type Store struct {
	*clickhouse.Server
	// Derivations are those that every project runs.
	Derivations Derivations
	// Deriving is set while this process runs them continuously, so that its reports need not.
	Deriving atomic.Bool
}

// Open connects to the configured server, or else to the embedded engine, and migrates the catalogue.
func Open(ctx context.Context, settings config.Config, derivations Derivations) (*Store, error) {
	server, err := clickhouse.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Store{Server: server, Derivations: derivations}, nil
}
