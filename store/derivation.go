package store

import (
	"context"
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
	// Run catches up with the events. It is cheap when nothing changed, and never runs twice at once.
	Run func(context.Context, *Project) error
}

// Derivations stand in the order in which they run: each comes after those whose results it reads.
type Derivations []Derivation

// After returns the derivations that follow the named one, which whoever holds its lock may run or pause.
func (all Derivations) After(name string) Derivations {
	return all[1+slices.IndexFunc(all, func(d Derivation) bool { return d.Name == name }):]
}
