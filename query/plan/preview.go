package plan

import (
	"context"
	"fmt"

	"footfall/query"
	"footfall/store/clickhouse"
)

// Tally is the events that have one value of a field, and their users.
type Tally struct {
	Value         string
	Events, Users int64
}

// Tallies counts some of the range's events by a field's most common values, to show what a definition does.
func (p *Plan) Tallies(ctx context.Context, events query.EventSelector, field query.Field) (all []Tally, err error) {
	sql := fmt.Sprintf(`
		SELECT CAST(%s AS String) AS shown, toInt64(count()) AS seen, toInt64(uniqExactIf(user, user != 0))
		FROM (%s) GROUP BY by0 ORDER BY seen DESC, shown LIMIT %d`,
		TextSQL(Alias(0)), p.GroupedBy(field).Events(EachEvent, events, "user"), maxSuggestions)
	err = p.Each(ctx, sql, func(row clickhouse.Row) error {
		var tally Tally
		err := row.Scan(&tally.Value, &tally.Events, &tally.Users)
		all = append(all, tally)
		return err
	})
	return all, err
}
