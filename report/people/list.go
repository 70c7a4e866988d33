package people

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
	"footfall/store/identity"
	"footfall/store/schema"
)

var userColumns = []report.Column{
	report.UserColumn,
	{Name: "first_time", Label: "First seen", Type: report.Time, Help: "The time of the user's first event ever."},
	{Name: "last_day", Label: "Last seen", Type: report.Date},
	{Name: "active_days", Label: "Active days", Type: report.Integer, Help: "Days with an event, over all time."},
}

// earlyOrders are the sorts that need no events, so that only one page of people is read from those.
var earlyOrders = map[string]string{
	"": "", "last_day": "last_day,", "-last_day": "last_day DESC,", "active_days": "active_days,",
	"-active_days": "active_days DESC,", "first_time": "time,", "-first_time": "time DESC,",
}

func searchText(q *report.Query) string { return strings.TrimSpace(q.Text("q")) }

// userOrder puts the user whose very id was searched for first, and then those who were seen last.
func userOrder(ctx context.Context, q *report.Query) (string, error) {
	const order = "last_day DESC, active_days DESC, user"
	if !q.Given("q") {
		return order, nil
	}
	sought, err := identity.UserOf(ctx, q.Plan.Project, searchText(q))
	return fmt.Sprintf("user = %d DESC, %s", sought, order), err
}

func listUsers(ctx context.Context, q *report.Query, chosen store.Members) (*report.Table, error) {
	order, err := userOrder(ctx, q)
	if err != nil {
		return nil, err
	}
	shown, err := readColumns(q)
	if err != nil {
		return nil, err
	}
	users := chosen.Keys
	if first, early := earlyOrders[q.Text("sort")]; early && len(users) >= q.PageEnd() {
		sql := fmt.Sprintf("SELECT groupArray(user) FROM (%s ORDER BY %s %s LIMIT %d)", q.Plan.ChosenUsers(), first,
			order, q.PageEnd())
		if err := q.Plan.Scan(plan.WithChosen(ctx, users), sql, &users); err != nil {
			return nil, err
		}
	}
	shown.parts["chosen"], shown.parts["is_first"] = q.Plan.ChosenUsers(), q.Plan.IsFirstOfChosen()
	return q.SelectPage(plan.WithChosen(ctx, users), slices.Concat(userColumns, shown.columns), q.Plan.SQL(`
		SELECT user_id, time, last_day, active_days $aliases, user FROM (
			SELECT * FROM ($chosen) AS listed
			JOIN (SELECT user, user_id $of_first FROM events WHERE $is_first LIMIT 1 BY user) AS named USING user
		) AS described $accounts`, shown.parts), order)
}

var buyerColumns = []report.Column{
	{Name: "buyer", Label: "Buyer", Type: report.Text, Key: true},
	{Name: "last_day", Label: "Last seen", Type: report.Date,
		Help: "The day of the latest event. Empty for a buyer without events."},
	{Name: "first_order", Label: "First order", Type: report.Date},
	{Name: "last_order", Label: "Last order", Type: report.Date},
	{Name: "orders", Label: "Orders", Type: report.Integer, Help: "Orders placed, over all time."},
	{Name: "amount", Label: "Ordered", Type: report.Money, Help: "The value of those orders."},
}

func listBuyers(ctx context.Context, q *report.Query, buyers store.Members) (*report.Table, error) {
	if q.Given(columnsParam.Name) {
		return nil, query.Invalid(columnsParam.Name, "is for lists of users; a list of buyers has fixed columns")
	}
	shop, err := q.Plan.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	columns := buyerColumns
	if len(shop.Currencies) > 1 || shop.Unpriced {
		columns = columns[:len(columns)-1]
	}
	order := "last_order DESC NULLS LAST, orders DESC, buyer"
	if q.Given("q") {
		order = fmt.Sprintf("buyer = %d DESC, %s", schema.Key(searchText(q)), order)
	}
	return q.SelectPage(plan.WithChosen(ctx, buyers.Keys), columns,
		"SELECT name, last_day, first_order, last_order, orders, spent, buyer FROM ("+q.Plan.WithBuyers(buyers.Buyers).
			ChosenBuyers()+")", order)
}
