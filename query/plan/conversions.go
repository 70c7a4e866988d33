package plan

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/stream"
)

// mostConversions bounds the memory that conversions take, at 32 bytes each.
const mostConversions = 10_000_000

// Conversion is a goal's event or an order.
type Conversion struct {
	// User is 0 if nobody is known. Time is in Unix milliseconds, and Amount in millionths.
	User         uint64
	Time, Amount int64
	// Currency is a place in the list of currencies.
	Currency uint32
}

// EventConversions reads the selected events that pass the filters, and the currencies as these write them.
func (p *Plan) EventConversions(ctx context.Context, goal query.EventSelector, currency query.Field) (
	[]Conversion, []string, error,
) {
	columns := "user, time, ifNull(value, 0) AS worth, " + p.Value(currency) + " AS paid_in"
	return p.conversions(ctx, p.GroupedBy().Events(EachEvent, goal, columns, currency))
}

// OrderConversions is EventConversions for orders, of which keptOnly leaves out the cancelled and the refunded. One
// from business tables belongs to the user who has last used its buyer's account, from some day on.
func (p *Plan) OrderConversions(ctx context.Context, shop store.Shop, since calendar.Day, keptOnly bool) (
	[]Conversion, []string, error,
) {
	filters := p.Filters.With(p.counted()...)
	if err := checkOrderFields("unit", shop, query.Fields{query.Field(p.Unit)}); err != nil {
		return nil, nil, err
	} else if err := checkOrderFields("filter", shop, filters.Fields()); err != nil {
		return nil, nil, err
	}
	if keptOnly {
		filters = filters.With(query.Holds(schema.OrderStages.SQL("status", "''") + " NOT IN ('cancelled', 'refunded')"))
	}
	p = p.On(Orders).WithBuyers(shop.BuyerIDs())
	orders := p.SQL(`
		SELECT *, buyer_id AS account, if(unpriced, NULL, amount) AS value FROM order_facts WHERE $range`, nil)
	if !shop.FromEvents() {
		orders = p.withLatestUser(orders, since)
	}
	return p.conversions(ctx, p.SQL(`
		SELECT $who AS user, time, worth, paid_in FROM (
			SELECT $key AS $who, time, ifNull(value, 0) AS worth, currency AS paid_in FROM ($orders) WHERE $where)`,
		Parts{"who": "converter", "key": p.who(), "orders": orders, "where": p.Where(filters)}))
}

// checkOrderFields refuses a field that would be empty in every order.
func checkOrderFields(param string, shop store.Shop, fields query.Fields) error {
	for _, field := range fields.Inputs() {
		switch {
		case !field.VariesByEvent() || slices.Contains([]string{"", "account", "value", "region"}, field.Name):
		case !field.Dimension && !field.IsProperty():
			return query.Invalid(param, "orders have no field %s", field.Name)
		case !shop.FromEvents():
			return query.Invalid(param, "orders from business tables have no field %s; take an event for the goal",
				field.Name)
		}
	}
	return nil
}

func (p *Plan) withLatestUser(orders string, since calendar.Day) string {
	return p.SQL(`
		SELECT placed.* EXCEPT user, uses.latest AS user FROM ($orders) AS placed
		ASOF LEFT JOIN (
			SELECT used, began, max(user) AS latest FROM (
				SELECT xxh3(account) AS used, user, min(time) AS began FROM events
				WHERE day BETWEEN $since AND $to AND user != 0 AND account != '' GROUP BY used, user, day
			) GROUP BY used, began
		) AS uses ON placed.buyer = uses.used AND placed.time >= uses.began`,
		Parts{"orders": orders, "since": since.SQL()})
}

func (p *Plan) conversions(ctx context.Context, rows string) (all []Conversion, currencies []string, err error) {
	var users proto.ColUInt64
	var times, amounts proto.ColInt64
	codes := stream.NewText(&stream.Dictionary{})
	err = p.Columnar(ctx, ch.Query{
		Body: `
			SELECT user, reinterpretAsInt64(time), reinterpretAsInt64(CAST(worth AS Decimal(18, 6))),
				CAST(paid_in AS LowCardinality(String)) FROM (` + rows + ")",
		Result: proto.Results{{Data: &users}, {Data: &times}, {Data: &amounts}, {Data: codes}},
		OnResult: func(context.Context, proto.Block) error {
			for row, user := range users {
				all = append(all, Conversion{user, times[row], amounts[row], codes.Codes[row]})
			}
			if len(all) > mostConversions {
				return query.Invalid("from", "the range has more than %d conversions; use a shorter one or a filter",
					mostConversions)
			}
			return nil
		},
	})
	return all, codes.Dictionary.Values, err
}

// CommonestValuedEvent names the range's event that most often has a value. It is empty if none has.
func (p *Plan) CommonestValuedEvent(ctx context.Context) (name string, err error) {
	valued := query.Events().Where(query.Holds("value IS NOT NULL"))
	err = p.Scan(ctx, p.SQL(`
		SELECT any(name) FROM (SELECT CAST(by0 AS String) AS name FROM ($rows) GROUP BY name
		ORDER BY count() DESC, name LIMIT 1)`,
		Parts{"rows": p.GroupedBy(query.EventField).Events(EachEvent, valued, "day")}), &name)
	return name, err
}

// HasProperty reports whether any event has a property.
func (p *Plan) HasProperty(ctx context.Context, name string) (bool, error) {
	found, err := p.catalog.Lookup(ctx, name)
	return found.Count > 0, err
}
