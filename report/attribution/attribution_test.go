package attribution_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/report"
	"footfall/report/attribution"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/lookup/lookuptest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func prop(e schema.Event, name string) string {
	if i := slices.IndexFunc(e.Props, func(p schema.Prop) bool { return p.Name == name }); i >= 0 {
		return e.Props[i].Value
	}
	return ""
}

// traffic is in order. Its few times make many ties, and touches on the very edge of a lookback.
func traffic(seed uint64) (events []schema.Event) {
	random := rand.New(rand.NewPCG(seed, 4))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for i := range 1500 {
		e := schema.Event{
			Time: storetest.At("2025-03-01 00:00:00").Add(time.Duration(i/25) * 12 * time.Hour), Seq: uint64(i + 1),
			User: pick(fmt.Sprint("u", random.IntN(8)), fmt.Sprint("u", random.IntN(200)), "u1", ""),
			Name: pick("visit", "visit", "$exposure", "purchase"), OS: pick("ios", "android"),
		}
		for name, value := range [][2]string{
			{"campaign", pick("a", "a", "b", "c", "d", "", "")}, {"team", pick("x", "y", "z", "")}, {"currency", pick("usd", "USD", "EUR")},
		} {
			if value[1] != "" && (name < 2 || e.Name == "purchase") {
				e.Props = append(e.Props, schema.Prop{Name: value[0], Value: value[1]})
			}
		}
		if e.Name == "purchase" {
			e.Value, e.HasValue = (random.Int64N(10_000)-500)*10_000, true
		}
		events = append(events, e)
	}
	return events
}

type share struct {
	conversions, value float64
	users              []uint64
}

// naive credits the purchases from March 10, with a lookback of three days, by campaign and currency.
func naive(events []schema.Event, unit func(schema.Event) string, model string, counts func(schema.Event) bool) (
	shares map[[2]string]share, cents map[string]int64,
) {
	shares, cents = map[[2]string]share{}, map[string]int64{}
	for _, c := range events {
		if c.Name != "purchase" || c.Time.Day() < 10 || !counts(c) {
			continue
		}
		var touches []string
		for _, e := range events {
			if age := c.Time.Sub(e.Time); unit(c) != "" && unit(e) == unit(c) && prop(e, "campaign") != "" && age >= 0 && age <= 72*time.Hour {
				touches = append(touches, prop(e, "campaign"))
			}
		}
		if touches = slices.Compact(touches); touches == nil {
			touches = []string{""}
		}
		touches = map[string][]string{"first": touches[:1], "last": touches[len(touches)-1:], "linear": touches}[model]
		currency := map[bool]string{true: "EUR", false: "USD"}[prop(c, "currency") == "EUR"]
		cents[currency] += c.Value / 10_000
		for _, touch := range touches {
			s := shares[[2]string{touch, currency}]
			s.conversions, s.value = s.conversions+1/float64(len(touches)), s.value+float64(c.Value)/1e6/float64(len(touches))
			if key := schema.Key(unit(c)); key != 0 && !slices.Contains(s.users, key) {
				s.users = append(s.users, key)
			}
			shares[[2]string{touch, currency}] = s
		}
	}
	return shares, cents
}

func TestEveryModelAgreesWithANaiveReferenceAndAddsUp(t *testing.T) {
	t.Parallel()
	user, team := func(e schema.Event) string { return e.User }, func(e schema.Event) string { return prop(e, "team") }
	for seed := range uint64(2) {
		events, p := traffic(seed), storetest.Project(t, "UTC")
		storetest.Insert(t, p, events...)
		for argument, c := range map[string]struct {
			unit   func(schema.Event) string
			counts func(schema.Event) bool
		}{
			"unit=user":        {user, func(schema.Event) bool { return true }},
			"filter=os:eq:ios": {user, func(e schema.Event) bool { return e.OS == "ios" }},
			"unit=prop.team":   {team, func(e schema.Event) bool { return team(e) != "" }},
		} {
			table := reporttest.Run(t, p, "attribution", "event=purchase", "from=2025-03-10", "lookback=3d", "model=all", argument)
			for _, model := range attribution.Models {
				want, cents := naive(events, c.unit, model, c.counts)
				checkModel(t, p, table, model, want, cents)
			}
		}
	}
}

func checkModel(t *testing.T, p *store.Project, table *report.Table, model string, want map[[2]string]share, cents map[string]int64) {
	conversions := decimal.Zero
	for i, row := range table.Rows {
		key, value := [2]string{row[0].(string), row[1].(string)}, row[table.Index("value_"+model)].(decimal.Decimal)
		count := row[table.Index("conversions_"+model)].(float64)
		require.InDelta(t, want[key].conversions, count, 1e-6, "%s %v %v", model, key, table.Asked)
		require.InDelta(t, want[key].value, value.InexactFloat64(), 0.01, "%s %v", model, key)
		cents[key[1]] -= value.Shift(2).IntPart()
		if conversions = conversions.Add(decimal.NewFromFloat(count)); i%4 == 0 {
			values := reporttest.PeopleOf(table, "conversions_"+model, row)
			found, err := people.Finder(reports.Find).Members(t.Context(), report.Request{Project: p, Values: values, Now: reporttest.Now})
			require.NoError(t, err)
			assert.ElementsMatch(t, want[key].users, found.Keys, values)
		}
	}
	assert.True(t, conversions.IsInteger(), conversions)
	assert.Equal(t, map[string]int64{"EUR": 0, "USD": 0}, cents, "%s leaves no cent over", model)
}

func event(at, user, name, campaign string, value int64, props ...schema.Prop) schema.Event {
	if campaign != "" {
		props = append(props, schema.Prop{Name: "campaign", Value: campaign})
	}
	return schema.Event{
		Time: storetest.At("2025-03-" + at + ":00:00"), User: user, Name: name, Value: value * 1e6, HasValue: value != 0, Props: props,
	}
}

func TestCostsComeFromALookupTable(t *testing.T) {
	t.Parallel()
	p, euro := storetest.Project(t, "UTC"), schema.Prop{Name: "currency", Value: "EUR"}
	storetest.Insert(t, p,
		event("01 10", "ann", "visit", "spring", 0), event("02 10", "ann", "visit", "mail", 0), event("03 10", "ann", "visit", "free", 0),
		event("04 10", "ann", "subscribe", "", 100), event("04 11", "bob", "subscribe", "mail", 50), event("05 10", "cy", "subscribe", "", 7, euro))
	lookuptest.Load(t, p, "ads", "prop.campaign", []string{"name", "medium", "Cost"},
		[]string{"spring", "paid", "40"}, []string{"mail", "own", "0"}, []string{"flop", "paid", "25.50"})
	rows := func(columns string, args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, p, "attribution", append(args, "to=2025-03-04")...), columns)
	}
	const measures = ",conversions,value,cost,cost_per_conversion,return_on_spend"
	assert.Equal(t, []string{
		"mail,1.333333,83.33,0.00,0.00,null", "free,0.333334,33.34,null,null,null", "spring,0.333333,33.33,40.00,120.00,0.83",
		"flop,0,0.00,25.50,null,0",
	}, rows("prop.campaign"+measures, "model=linear"))
	assert.Equal(t, []string{"paid,1,100.00,65.50,65.50,1.53", "own,1,50.00,0.00,0.00,null"}, rows("ads.medium"+measures, "model=first", "by=ads.medium"))
	assert.Equal(t, -1, reporttest.Run(t, p, "attribution", "cost=none").Index("cost"))

	mixed := reporttest.Run(t, p, "attribution")
	assert.Equal(t, []string{"free,,100.00,null", "mail,,50.00,null", ",EUR,7.00,null"}, reporttest.Rows(t, mixed, "prop.campaign,currency,value,cost"))
	assert.Contains(t, mixed.Meta.Notes[0], "several currencies")
	assert.Equal(t, ",EUR,7.00", reporttest.Rows(t, reporttest.Run(t, p, "attribution", "currency=eur"), "prop.campaign,currency,value")[0])
	_, err := reporttest.Try(t, p, "attribution", "by=os", "cost=ads.Cost")
	assert.ErrorContains(t, err, "cost: ads.Cost is no column of numbers in a lookup table on os")
}

func TestAListIsOneValueAndNothingIsNoVerdict(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	assert.Empty(t, reporttest.Run(t, p, "attribution").Rows)
	storetest.Insert(t, p, event("01 10", "ann", "visit", `["a","b"]`, 0), event("02 10", "ann", "join", "[]", 0))
	assert.Equal(t, []string{attribution.NeedsEvent}, reporttest.Run(t, p, "attribution").Meta.Notes)
	table := reporttest.Run(t, p, "attribution", "event=join")
	assert.Equal(t, []string{"a, b,1,0.00"}, reporttest.Rows(t, table, "prop.campaign,conversions,value"))
	assert.False(t, table.RowsOverlap())
}

func TestOrdersFromEventsAreCreditedAsTheirEventsAre(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p, traffic(3)...)
	for _, argument := range []string{"unit=user", "unit=prop.team", "filter=os:eq:ios", "filter=value:gt:50"} {
		question := []string{"model=all", "lookback=3d", "filter=value:gt:0", argument} // a negative purchase is no order
		orders := reporttest.Run(t, p, "attribution", question...)
		assert.NotEmpty(t, orders.Rows)
		assert.Equal(t, reporttest.Run(t, p, "attribution", append(question, "event=purchase")...).Rows, orders.Rows, argument)
	}
	for _, argument := range []string{"filter=page:eq:/", "unit=visit"} {
		_, err := reporttest.Try(t, p, "attribution", argument)
		assert.ErrorContains(t, err, "orders have no field")
	}
}

func TestAnOrderFromTablesBelongsToTheLatestUserOfItsAccount(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	events := []schema.Event{
		event("01 10", "phone", "visit", "spring", 0), event("01 11", "phone", "sign_in", "", 0),
		event("03 10", "laptop", "visit", "mail", 0), event("03 11", "laptop", "sign_in", "", 0),
	}
	events[1].Account, events[3].Account, events[3].Props = "7", "7", []schema.Prop{{Name: "campaign", Value: "mail"}}
	storetest.Insert(t, p, events...)
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,user_id,final_amount,create_time,order_status\n" +
		"1,7,30,2025-03-02 10:00:00,cancelled\n2,7,20,2025-03-04 10:00:00,paid\n3,8,5,2025-03-04 10:00:00,1006\n"}))
	kept := reporttest.Run(t, p, "attribution", "model=first", "orders=kept", "filter=account:set")
	assert.Equal(t, []string{"mail,1,20.00"}, reporttest.Rows(t, kept, "prop.campaign,conversions,value"))
	for _, argument := range []string{"filter=os:eq:ios", "filter=prop.campaign:ne:mail", "unit=prop.campaign"} {
		_, err := reporttest.Try(t, p, "attribution", argument)
		param, _, _ := strings.Cut(argument, "=")
		assert.ErrorContains(t, err, param+": orders from business tables have no field")
	}
	for unit, want := range map[string][]string{"": {"spring,1,30.00", "mail,1,20.00", ",1,5.00"}, "account": {",2,35.00", "mail,1,20.00"}} {
		table := reporttest.Run(t, p, "attribution", "model=first", "unit="+cmp.Or(unit, "user"))
		assert.Equal(t, want, reporttest.Rows(t, table, "prop.campaign,conversions,value"))
	}
}
