package plan

import (
	"context"
	"fmt"
	"strings"
	"time"

	"footfall/query"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/segments"
)

// AllTime returns the plan for every day with data.
func (p *Plan) AllTime() *Plan {
	return p.With(func(p *Plan) { p.From, p.To, p.Until = 0, max(p.Extent.Last, p.Today()+1), time.Time{} })
}

// Users is SQL for all users, whatever the range, whose first event passes the filters on dimensions and of
// whose events one passes the others. With some text, their id, account or a property must contain it too,
// or it must be an anonymous id of theirs, of which only the key is kept.
func (p *Plan) Users(text string) string {
	p = p.On(Events)
	inSegment := asksFor(p.Filters, false, func(f query.Filter) bool { return f.Field.Type == query.Segment })
	sql := p.seeing(text != "" || inSegment || p.namesPassive(p.Filters)).everyone() + p.Where(p.Filters.OnUsers())
	if len(p.Filters.OnEvents()) > 0 {
		sql += " AND user IN (SELECT user FROM (" + p.AllTime().DaysWithEvent() + "))"
	}
	if text != "" {
		sql += " AND user IN (" + p.usersNamed(text) + ")"
	}
	return sql
}

func (p *Plan) usersNamed(text string) string {
	return "SELECT user FROM events WHERE " + p.contains("user_id", text) + " OR " + p.contains("account", text) +
		" UNION ALL " + segments.WithOwnersSQL("SELECT user FROM traits WHERE "+p.contains("value", text)) +
		" UNION ALL SELECT owner FROM (" + store.OwnersSQL(fmt.Sprint("visitor = ", schema.Key(strings.TrimSpace(text)))) + ")"
}

func (p *Plan) contains(column, text string) string {
	return p.compareText(column, query.Comparison{Relation: query.Contains, Operands: []string{strings.TrimSpace(text)}})
}

// ChosenUsers describes the users in the table chosen: the day, time and precedence of their first event,
// their last_day and their active_days.
func (p *Plan) ChosenUsers() string {
	sql := `
	SELECT user, day, time, precedence, last_day, active_days FROM first_events AS firsts FINAL JOIN (
		SELECT user, toDate(max(word * 64 + arrayMax(bitPositionsToArray(bits)))) AS last_day,
			sum(bitCount(bits)) AS active_days
		FROM day_masks FINAL WHERE user IN chosen GROUP BY user
	) AS activity USING user WHERE user IN chosen`
	if !p.Extent.HasPassive {
		return sql
	}
	return "SELECT * FROM (" + sql + `
		UNION ALL SELECT user, min(day), min(time), max(precedence), max(day), toUInt64(0)
		FROM ` + onlyPassive + " AND user IN chosen GROUP BY user)"
}

// IsFirstOfChosen is the condition that an event is the first of a user in the table chosen.
func (p *Plan) IsFirstOfChosen() string {
	firsts := "first_events FINAL WHERE user IN chosen"
	if p.Extent.HasPassive {
		firsts = "(" + p.ChosenUsers() + ")"
	}
	return "user IN chosen AND (day, user, precedence) IN (SELECT day, user, precedence FROM " + firsts + ")"
}

// DaysOf lists, in order, the days on which a user was active, and those on which they have any event.
func (p *Plan) DaysOf(ctx context.Context, user uint64) (active, all []uint16, err error) {
	err = p.Scan(ctx, fmt.Sprint(`SELECT arraySort(groupUniqArray(toUInt16(word * 64 + bit)))
		FROM day_masks ARRAY JOIN bitPositionsToArray(bits) AS bit WHERE user = `, user), &active)
	if err != nil || !p.Extent.HasPassive {
		return active, active, err
	}
	err = p.Scan(ctx, fmt.Sprint("SELECT arraySort(groupUniqArray(toUInt16(day))) FROM events WHERE user = ", user), &all)
	return active, all, err
}

// BuyerFacts has a row for everything that the shop knows a buyer to have done.
const BuyerFacts = `
	SELECT buyer, buyer_id, toNullable(day) AS ordered_on, amount AS ordered FROM order_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM line_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM payment_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM coupon_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM action_facts`

// ChosenBuyers describes the buyers in the table chosen. Some have no events, and some nothing else.
func (p *Plan) ChosenBuyers() string {
	return p.SQL(`
		SELECT buyer, any(buyer_id) AS name, min(ordered_on) AS first_order, max(ordered_on) AS last_order,
			count(ordered_on) AS orders, sum(ordered) AS spent, max(seen_on) AS last_day
		FROM (
			SELECT *, CAST(NULL AS Nullable(Date)) AS seen_on FROM ($facts) WHERE buyer IN chosen
			UNION ALL
			SELECT xxh3($account) AS buyer, any($account), NULL, 0, max(day) FROM events
			WHERE buyer IN chosen $active GROUP BY buyer
		) GROUP BY buyer`, Parts{"facts": BuyerFacts, "account": p.buyers.SQL(), "active": p.andActive()})
}

// Buyers is Users for the buyers in the table chosen. Filters other than segments look at the users whose
// events name them.
func (p *Plan) Buyers(text string) string {
	segments, others := p.Filters.Segments()
	condition := p.On(Orders).Where(segments)
	if len(others) > 0 {
		condition += " AND buyer IN (" + p.buyers.BuyersSQL(p.Filtered(others).Users("")) + ")"
	}
	if text != "" {
		condition += " AND (" + p.contains("buyer_id", text) + " OR buyer IN (" + p.buyers.BuyersSQL(p.usersNamed(text)) +
			"))"
	}
	return "SELECT buyer FROM (SELECT buyer, name AS buyer_id FROM (" + p.ChosenBuyers() + ")) WHERE " + condition
}
