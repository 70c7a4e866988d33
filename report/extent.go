package report

import (
	"context"
	"time"

	"footfall/store"
)

// Extent says what data a project has.
type Extent struct {
	// First and Last are the days of the earliest and the latest data, and 0 without any.
	First, Last   store.Day
	HasKnownUsers bool
}

// Empty reports whether nothing has been loaded.
func (e Extent) Empty() bool { return e.Last == 0 }

// ReadExtent costs one query that the parts' headers answer.
func ReadExtent(ctx context.Context, project *store.Project) (Extent, error) {
	var first, last time.Time
	var knownUsers uint64
	err := project.DB.Scan(ctx, "SELECT min(day), max(day), assumeNotNull((SELECT count() FROM known_users)) FROM events",
		nil, &first, &last, &knownUsers)
	return Extent{First: store.DayOf(first), Last: store.DayOf(last), HasKnownUsers: knownUsers > 0}, err
}

func (q *Query) readExtent(ctx context.Context) error {
	extent, err := ReadExtent(ctx, q.Project)
	q.Horizon, q.hasKnownUsers = q.Today, extent.HasKnownUsers
	if !extent.Empty() {
		q.Horizon = min(extent.Last, q.Today)
	}
	return err
}
