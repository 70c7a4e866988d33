package store

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Derivation keeps something up to date that a materialized view cannot, because a repeated or late
// event would spoil it.
type Derivation struct {
	// Name is also that of the lock under which it runs.
	Name string
	// Every is the pause between runs while serving.
	Every time.Duration
	// FollowsClock keeps that pace in a project that nobody writes to, where others slow down.
	FollowsClock bool
	// Run catches up with the events. It is cheap when nothing changed, and never runs twice at once.
	Run func(context.Context, *Project) error
	// RunLive, if set, replaces Run while serving, and may leave alone what is still changing.
	RunLive func(context.Context, *Project) error
	// Upgrades says that it runs as soon as a project that an earlier version stored is opened.
	Upgrades bool
}

// RunLocked is Run under the derivation's lock.
func (d Derivation) RunLocked(ctx context.Context, p *Project) error {
	if err := p.DB.Locked(ctx, d.Name, func() error { return d.Run(ctx, p) }); err != nil {
		return fmt.Errorf("deriving %s: %w", d.Name, err)
	}
	return nil
}

// Derivations stand in the order in which they run: each comes after those whose results it reads.
type Derivations []Derivation

// After returns the derivations that follow the named one, which whoever holds its lock may run or pause.
func (all Derivations) After(name string) Derivations {
	return all[1+slices.IndexFunc(all, func(d Derivation) bool { return d.Name == name }):]
}
