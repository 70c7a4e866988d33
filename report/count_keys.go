package report

import "context"

// What a report outside this package needs to find the people behind its counts.

// Key returns the value of one of the row's keys, which is empty for a null.
func (c *Count) Key(name string) (value string, given bool) { return c.text(name) }

// Is gives the condition that an expression has the value of a key.
func (c *Count) Is(q *Query, name, expression string) string { return c.is(q, name, expression) }

// InGroup is the condition, on the breakdown's aliases, for the count's row.
func (c *Count) InGroup(q *Query) string { return c.inGroup(q) }

// SelectKeys reads one column of keys of users or buyers.
func (q *Query) SelectKeys(ctx context.Context, sql string) ([]uint64, error) {
	return q.selectUsers(ctx, sql)
}
