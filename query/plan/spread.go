package plan

import (
	"context"
	"fmt"

	"footfall/query"
	"footfall/store/clickhouse"
)

// Spread says how a property's values are shared among users.
type Spread struct {
	// Values counts the distinct ones, and each of the others those of them with some trait.
	Values, OfOneUser, OfFewUsers uint64
	// IDs equal an id or the address of their own event, and Shaped ones match query.PersonalPattern.
	IDs, Shaped uint64
}

// SpreadOf looks at a sample of the events of all time, so that no choice of range changes the answer.
func (p *Plan) SpreadOf(ctx context.Context, field query.Field, few int) (Spread, error) {
	key := fmt.Sprint("spread ", few, " ", field.Type, " ", field.Name)
	return clickhouse.Cached(p.Project.DB, key, func() (s Spread, err error) {
		all := p.On(Events).Filtered(nil).AllTime().GroupedBy(field)
		err = all.Scan(ctx, all.SQL(`
			SELECT count(), countIf(users <= 1), countIf(users < $few), countIf(is_id), countIf($shaped) FROM (
				SELECT shown, uniqExact(user) AS users,
					min(has([user_id, anonymous_id, account, session_id, ip], shown)) AS is_id
				FROM (
					WITH CAST($text AS String) AS text_of_value
					SELECT user, user_id, anonymous_id, account, session_id, ip, text_of_value AS shown $by_values
					FROM $source WHERE $range AND text_of_value != '' LIMIT $most)
				GROUP BY shown)`,
			Parts{
				"source": all.Rows(Events), "few": fmt.Sprint(few), "most": fmt.Sprint(sampledRows),
				"text": TextSQL(Alias(0)), "shaped": "match(shown, " + all.Bind(query.PersonalPattern) + ")",
			}), &s.Values, &s.OfOneUser, &s.OfFewUsers, &s.IDs, &s.Shaped)
		return s, err
	})
}
