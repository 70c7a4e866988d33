package plan

import (
	"context"
	"fmt"
	"regexp"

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

// samples take the earliest and the latest events, so that no choice of range changes what is learnt from them.
var samples = []string{
	fmt.Sprint("ORDER BY day LIMIT ", sampledRows), fmt.Sprint("ORDER BY day DESC LIMIT ", sampledRows),
}

// SpreadsOf describes a field in each sample of the events that have it.
func (p *Plan) SpreadsOf(ctx context.Context, field query.Field, few int) ([]Spread, error) {
	key := fmt.Sprint("spread ", few, " ", field.Type, " ", field.Name)
	return clickhouse.Cached(p.Project.DB, key, func() (_ []Spread, err error) {
		all, spreads := p.On(Events).Filtered(nil).AllTime().GroupedBy(field), make([]Spread, len(samples))
		for i := 0; i < len(samples) && err == nil; i++ {
			s := &spreads[i]
			err = all.Scan(ctx, all.SQL(`
				SELECT count(), countIf(users <= 1), countIf(users < $few), countIf(is_id), countIf($shaped) FROM (
					SELECT shown, uniqExact(user) AS users,
						min(has([user_id, anonymous_id, account, session_id, ip], shown)) AS is_id
					FROM (
						WITH CAST($text AS String) AS text_of_value
						SELECT user, user_id, anonymous_id, account, session_id, ip, text_of_value AS shown $by_values
						FROM $source WHERE $range AND text_of_value != '' $sample)
					GROUP BY shown)`,
				Parts{
					"source": all.Rows(Events), "few": fmt.Sprint(few), "sample": samples[i],
					"text": TextSQL(Alias(0)), "shaped": "match(shown, " + all.Bind(query.PersonalPattern) + ")",
				}), &s.Values, &s.OfOneUser, &s.OfFewUsers, &s.IDs, &s.Shaped)
		}
		return spreads, err
	})
}

// PersonalText is query.PersonalText with the project's own folders of people: those in which most names are the id
// of somebody who went there. A number may be that by chance, so its owner must have made most of the visits.
func (p *Plan) PersonalText(ctx context.Context) (*regexp.Regexp, error) {
	return clickhouse.Cached(p.Project.DB, "personal text", func() (*regexp.Regexp, error) {
		all, folders := p.On(Events).Filtered(nil).AllTime().GroupedBy(), []string{}
		for _, sample := range samples {
			var found []string
			err := all.Scan(ctx, all.SQL(`
				SELECT groupArray(100)(folder) FROM (
					SELECT folder FROM (
						SELECT folder, avg(has(ids, part)) > if(isNull(toUInt64OrNull(part)), 0, 0.5) AS is_id
						FROM (
							SELECT splitByChar('/', CAST(page AS String)) AS parts,
								[user_id, anonymous_id, account, session_id] AS ids
							FROM $source WHERE $range AND startsWith(page, '/') $sample)
						ARRAY JOIN arrayPopBack(parts) AS folder, arrayPopFront(parts) AS part
						WHERE part != '' GROUP BY folder, part)
					GROUP BY folder HAVING 2 * countIf(is_id) > count() AND countIf(is_id) > 1)`,
				Parts{"source": all.Rows(Events), "sample": sample}), &found)
			if err != nil {
				return nil, err
			}
			folders = append(folders, found...)
		}
		return query.PersonalTextIn(folders)
	})
}
