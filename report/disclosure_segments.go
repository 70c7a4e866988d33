package report

import (
	"context"
	"slices"

	"footfall/query"
)

// checkSides judges the conditions of segments as filters. They are also shown as written, and set against each other.
func (d disclosure) checkSides(ctx context.Context, sides []side) (err error) {
	d.varied = true
	for i, s := range sides {
		if d.personal.MatchString(s.name) || !d.saved && s.OnHistory != nil && !isExact(s) {
			return ErrPersonal
		}
		if sides[i].OnRows, err = d.safeFilters(ctx, s.OnRows); err != nil {
			return err
		}
		if sides[i].OnHistory, err = d.safeFilters(ctx, s.OnHistory); err != nil {
			return err
		}
	}
	return nil
}

// isExact is true if each condition names one value at most. With a list, a range or a pattern, a visitor could add
// one person to a crowd, and read their history off the difference.
func isExact(s side) bool {
	return !slices.ContainsFunc(query.ConditionsOf(s.name), func(condition string) bool {
		_, operator, _, _ := query.SplitFilter(condition)
		return !slices.Contains([]string{"eq", "ne", "set", "unset"}, operator)
	})
}

// checkSideSizes refuses a segment that follows a few users from one event to all their others. Those whom a
// condition takes away count too, since they are the difference from the segment without it.
func (q *Query) checkSideSizes(ctx context.Context) error {
	if !q.Plan.Project.TotalsOnly() {
		return nil
	}
	for _, s := range q.sides {
		if _, err := (disclosure{plan: q.Plan}).safeFilters(ctx, s.filters[len(s.OnRows):]); err != nil {
			return err
		}
	}
	return nil
}
