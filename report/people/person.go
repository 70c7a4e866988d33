package people

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
	"footfall/store/identity"
	"footfall/store/schema"
)

// Person is what the timeline's Meta.Extra holds under "person".
type Person struct {
	ID         string            `json:"id"`
	Traits     map[string]string `json:"traits"`
	FirstTime  time.Time         `json:"first_time,omitzero"`
	FirstEvent string            `json:"first_event"`
	// First holds the page, referrer and dimensions of the first event.
	First      map[string]string `json:"first"`
	LastDay    calendar.Day      `json:"last_day,omitzero"`
	ActiveDays int               `json:"active_days"`
	Events     uint64            `json:"events"`
	Orders     uint64            `json:"orders"`

	// events and visits are the conditions for the person's events and sessions. Naming their days lets the
	// sorting key find them.
	events, visits string
	// orders is the condition for all their orders, and bought for those in business tables. The others are events.
	orders, bought string
}

func readPerson(ctx context.Context, q *report.Query) (*Person, error) {
	switch {
	case q.Given("user") && q.Given("buyer"):
		return nil, query.Invalid("buyer", "cannot be given together with user")
	case q.Given("buyer"):
		return readBuyer(ctx, q.Plan, q.Text("buyer"))
	case q.Given("user"):
		return readUser(ctx, q.Plan, q.Text("user"))
	}
	return nil, query.Invalid("user", "is needed")
}

func readUser(ctx context.Context, p *plan.Plan, id string) (*Person, error) {
	key, err := identity.UserOf(ctx, p.Project, id)
	if err != nil {
		return nil, err
	}
	active, days, err := p.DaysOf(ctx, key)
	if err != nil {
		return nil, err
	}
	if len(days) == 0 {
		return nil, query.Invalid("user", "nobody has the id %q", id)
	}
	who := &Person{First: map[string]string{}, events: fmt.Sprintf("user = %d AND day IN (%s)", key, dayList(days))}
	who.visits = who.events
	who.bought = "user = 0 AND buyer IN (SELECT xxh3(account) FROM events WHERE " + who.events + " AND account != '')"
	who.orders = fmt.Sprintf("user = %d OR %s", key, who.bought)
	return who, who.readEvents(ctx, p, active, days)
}

// readBuyer gathers the events of every user who used the account, except those under another account.
func readBuyer(ctx context.Context, p *plan.Plan, id string) (*Person, error) {
	shop, err := p.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	key := schema.Key(id)
	who := &Person{ID: id, First: map[string]string{}, events: "0", visits: "0", orders: fmt.Sprint("buyer = ", key)}
	who.bought = "user = 0 AND " + who.orders
	var users []uint64
	var active, days []uint16
	own := fmt.Sprintf("(account = '' OR xxh3(account) = %d)", key)
	err = p.Scan(ctx, fmt.Sprintf(`
		SELECT arraySort(groupUniqArray(user)), arraySort(groupUniqArrayIf(toUInt16(day), NOT passive)),
			arraySort(groupUniqArray(toUInt16(day)))
		FROM events WHERE user IN (%s) AND %s`,
		shop.BuyerIDs().UsersSQL(fmt.Sprintf("SELECT toUInt64(%d)", key)), own), &users, &active, &days)
	if err != nil {
		return nil, err
	}
	if len(users) == 0 {
		return who, who.readOrders(ctx, p)
	}
	who.visits = fmt.Sprintf("user IN %s AND day IN (%s)", clickhouse.NumberList(users), dayList(days))
	who.events = who.visits + " AND " + own
	err = who.readEvents(ctx, p, active, days)
	who.ID = id
	return who, err
}

func dayList(days []uint16) string {
	quoted := make([]string, len(days))
	for i, day := range days {
		quoted[i] = "'" + calendar.Day(day).String() + "'"
	}
	return strings.Join(quoted, ", ")
}

// readEvents fills in what the events say, given the active days and all days in order.
// Passive events are the first and the last only of somebody who has no others.
func (who *Person) readEvents(ctx context.Context, p *plan.Plan, active, days []uint16) error {
	if len(active) > 0 {
		days = active
	}
	who.ActiveDays, who.LastDay = len(active), calendar.Day(days[len(days)-1])
	var user uint64
	var first []string
	for _, name := range slices.Concat([]string{"page", "referrer"}, schema.Dimensions) {
		first = append(first, fmt.Sprintf("'%s', CAST(%[1]s AS String)", name))
	}
	err := p.Scan(ctx, p.SQL(`
		SELECT user, user_id, time, CAST(event AS String), mapFilter((name, text) -> text != '', map($first)),
			assumeNotNull((SELECT count() FROM events WHERE $events)),
				assumeNotNull((SELECT count() FROM $all_orders WHERE $orders))
		FROM events WHERE day = $day AND $events ORDER BY passive, time, seq LIMIT 1`, plan.Parts{
		"first": strings.Join(first, ", "), "events": who.events, "day": calendar.Day(days[0]).SQL(),
		"all_orders": p.Rows(plan.Orders), "orders": who.orders,
	}), &user, &who.ID, &who.FirstTime, &who.FirstEvent, &who.First, &who.Events, &who.Orders)
	if err != nil {
		return err
	}
	who.FirstTime = who.FirstTime.In(p.Project.Location)
	if who.Traits, err = p.PersonalLookups(ctx, who.events); err != nil {
		return err
	}
	traits, err := identity.Traits(ctx, p.Project, user)
	maps.Copy(who.Traits, traits)
	return err
}

// readOrders is all that there is to read about a buyer without events.
func (who *Person) readOrders(ctx context.Context, p *plan.Plan) error {
	var facts uint64
	err := p.Scan(ctx, "SELECT count(), count(ordered_on) FROM ("+plan.BuyerFacts+") WHERE "+who.orders, &facts,
		&who.Orders)
	if err == nil && facts == 0 {
		return query.Invalid("buyer", "nobody has the id %q", who.ID)
	}
	return err
}
