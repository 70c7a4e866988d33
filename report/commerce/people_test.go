package commerce_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/report"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

// Every whole number in a commerce report counts users, unless it is named here.
var (
	// countsThings open the buyers of those things, who may be fewer.
	countsThings = regexp.MustCompile(`^(orders|payments|refunds|claimed|ordered|paid|expired|cart_adds|favourites|\w+_reviews)(_\d+d|_all)?$`)
	opensNobody  = regexp.MustCompile(`^sessions(_\d+d|_all)?$`)
)

// shopVisitors have several devices to an account, several accounts to a device, and ids that equal strangers' accounts.
func shopVisitors(names ...string) (events []schema.Event) {
	random := rand.New(rand.NewPCG(3, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for n := range 900 {
		device := random.IntN(90)
		e := sale("2025-05-01 00:00:00", fmt.Sprint(device), pick(names...), int64(1+n%9), "currency", pick("EUR", "JPY"), "brand", pick("Ink", "Glow"))
		e.Time = e.Time.Add(time.Duration(device*8+random.IntN(370)) * time.Hour)
		e.Account, e.Page, e.Item = pick("", fmt.Sprint(1+device/2), fmt.Sprint(1+device/3)), pick("home", "good_detail"), pick("1", "2", "3")
		e.Channel, e.Region = pick("ads", "search"), pick("10000", "20000", "")
		events = append(events, e)
	}
	return events
}

func find(t *testing.T, p *store.Project, values url.Values) store.Members {
	t.Helper()
	found, err := people.Finder(reports.Find).Members(t.Context(), report.Request{Project: p, Values: values, Now: reporttest.Now})
	require.NoError(t, err, values)
	return found
}

// checkCounts opens some cells of each column, and returns how many.
func checkCounts(t *testing.T, p *store.Project, table *report.Table, random *rand.Rand) (opened int) {
	if table.Index("buyer") >= 0 || table.Index("user") >= 0 || table.Index("visitor") >= 0 {
		return 0 // each row is one person
	}
	for i, column := range table.Columns {
		if column.Type != report.Integer || column.Key || opensNobody.MatchString(column.Name) {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row []any) bool { return report.Float(row[i]) == 0 })
		random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		drawn := 5
		if countsThings.MatchString(column.Name) {
			drawn = 1
		}
		for _, row := range rows[:min(len(rows), drawn)] {
			values := reporttest.PeopleOf(table, column.Name, row)
			count := int64(len(find(t, p, values).Keys))
			if opened++; countsThings.MatchString(column.Name) {
				assert.LessOrEqual(t, count, row[i], values)
			} else {
				assert.Equal(t, row[i], count, values)
			}
		}
	}
	return opened
}

func TestEveryCountOfUsersOpensThatManyPeople(t *testing.T) {
	tables, events := storetest.Project(t, "Asia/Shanghai"), storetest.Project(t, "UTC")
	storetest.Insert(t, tables, shopVisitors("page_view", "page_view", "cart_add", "favor_add")...)
	shoptest.Load(t, tables, shoptest.Generate(t, 600, 70))
	storetest.Insert(t, events, shopVisitors("page_view", "purchase", "purchase", "payment", "cart_add")...)
	questions := []string{
		"orders?interval=week&by=province&filter=segment:ne:Carts", "products?by=sku&interval=month", "repurchase?by=none&count=days",
		"repurchase?by=brand,province&count=lines", "repurchase?by=sku&filter=segment:eq:Carts", "shop-funnel?filter=segment:eq:Carts",
		"revenue?interval=none&days=20&to=2025-06-15", "summary?subject=area", "summary?subject=area&interval=week&filter=segment:eq:Carts",
		"summary?subject=sku&interval=month", "summary?subject=coupon&interval=month", "summary?subject=activity",
	}
	for _, r := range reports.All() {
		if r.Group == report.Commerce {
			questions = append(questions, r.Name+"?days=15&to=2025-06-15")
		}
	}
	random, opened := rand.New(rand.NewPCG(1, 0)), map[string]int{}
	for _, p := range []*store.Project{tables, events} {
		_, err := segments.Of(p).Create(t.Context(), "Carts", &segments.Rule{Actions: []segments.Action{{Event: "cart_add", Times: 2}}}, nil)
		require.NoError(t, err)
		for _, question := range questions {
			name, query, _ := strings.Cut(question, "?")
			table := reporttest.Run(t, p, name, append(strings.Split(query, "&"), "compare=previous")...)
			opened[name] += checkCounts(t, p, table, random)
			if !table.Previous.Meta.Until.IsZero() {
				checkCounts(t, p, table.Previous, random)
			}
		}
	}
	for name, count := range opened {
		assert.True(t, count > 0 || name == "customers" || name == "order-flow", name)
	}
}

func smallShop(t *testing.T) *store.Project {
	p := storetest.Project(t, "UTC")
	event := func(at, user, account, name string) schema.Event {
		return schema.Event{Time: storetest.At("2025-03-" + at), User: user, Account: account, Name: name, OS: map[string]string{"phone": "ios"}[user]}
	}
	// Ann has two devices and shares one with Eve. A stranger's device has Bob's account as its id.
	storetest.Insert(t, p, event("01 08:00:00", "phone", "", "open"), event("01 08:01:00", "phone", "ann", "cart_add"),
		event("03 08:00:00", "laptop", "ann", "search"), event("04 08:00:00", "laptop", "eve", "cart_add"), event("04 09:00:00", "bob", "", "open"))
	shoptest.Load(t, p, shoptest.Folder(t, untidyShop))
	return p
}

func TestCountsOpenTheirBuyers(t *testing.T) {
	p := smallShop(t)
	expect(t, p, "people of=orders count=buyers", "buyer,last_day,first_order,orders,amount",
		"cy,null,2025-03-10,1,7.00", "ann,2025-03-03,2025-03-01,2,135.10", "bob,null,2025-03-02,1,20.00")
	for question, buyers := range map[string]string{
		"of=orders count=payments": "ann dee", "of=orders count=refunds": "ann", "of=orders count=orders query=by=province at=province:eq:South": "ann",
		"of=products count=orders at=brand:eq:Ink's": "ann bob cy", "of=repurchase count=repeat_buyers query=by=none": "ann",
		"of=coupons count=claimed": "ann bob", "of=coupons count=expired": "bob", "of=activities count=orders": "ann",
		"of=shop-funnel count=users at=step:eq:3": "ann eve", "of=order-flow count=orders at=milestone:eq:expired": "bob",
		"of=order-flow count=orders at=milestone:eq:cancelled at=after:eq:placed": "cy",
		"of=summary query=subject=sku count=orders_7d at=sku_id:eq:1":             "cy",
		"of=orders count=buyers q=B":                                              "bob", "of=orders count=buyers q=lapt": "ann", "of=orders count=buyers filter=os:eq:ios": "ann",
	} {
		expect(t, p, "people sort=buyer "+question, "buyer", strings.Fields(buyers)...)
	}
	for problem, question := range map[string]string{
		"needs a step": "of=shop-funnel count=users", "names no milestone": "of=order-flow count=orders at=milestone:eq:paid at=after:eq:refunded",
		"not a count of users": "of=summary count=orders_all at=user:eq:ann", "is not a time": "of=orders count=buyers until=noon",
		"no column": "of=summary query=subject=area count=claimed_all at=province:eq:North",
	} {
		_, err := reporttest.Try(t, p, "people", strings.Fields(question)...)
		assert.ErrorContains(t, err, problem)
	}
}

func TestEachBuyerHasATimeline(t *testing.T) {
	p := smallShop(t)
	expect(t, p, "timeline buyer=ann", "event,item", "search,", "order,2", "order,1", "cart_add,", "open,")
	expect(t, p, "timeline buyer=bob", "event,item", "order,3")
	expect(t, p, "timeline buyer=dee", "event")
	_, err := reporttest.Try(t, p, "timeline", "buyer=phone")
	assert.ErrorContains(t, err, "nobody")
}

func TestASegmentKeepsExactlyTheBuyers(t *testing.T) {
	p := smallShop(t)
	segment, err := segments.Of(p).CreateOf(t.Context(), "Claimers", nil, find(t, p, url.Values{"of": {"coupons"}, "count": {"claimed"}}))
	require.NoError(t, err)
	count, err := people.CountSegment(t.Context(), report.Request{Project: p}, segment)
	require.NoError(t, err)
	assert.EqualValues(t, 2, count)
	expect(t, p, "people filter=segment:eq:Claimers sort=buyer", "buyer", "ann", "bob")
	expect(t, p, "customers filter=segment:eq:Claimers", "buyer", "ann", "bob")
	expect(t, p, "shop-funnel filter=segment:eq:Claimers", "users", "0", "0", "1", "2", "1")
	expect(t, p, "users filter=segment:eq:Claimers", "user", "phone", "laptop")

	require.NoError(t, segments.Of(p).LeaveOut(t.Context(), segment.ID, true))
	expect(t, p, "people of=orders count=buyers", "buyer", "cy")
	expect(t, p, "people of=orders count=buyers query=everyone=true q=o", "buyer", "ann", "bob")
}

func TestAnErasedBuyerLeavesListsAndSegments(t *testing.T) {
	p := smallShop(t)
	segment, err := segments.Of(p).CreateOf(t.Context(), "Buyers", nil, find(t, p, url.Values{"of": {"orders"}, "count": {"buyers"}}))
	require.NoError(t, err)
	for _, buyer := range []string{"ann", "cy"} { // with events and without
		_, err = privacy.Erase(t.Context(), p, buyer)
		require.NoError(t, err)
		_, err = reporttest.Try(t, p, "timeline", "buyer="+buyer)
		require.ErrorContains(t, err, "nobody")
	}
	expect(t, p, "people of=orders count=buyers", "buyer", "bob")
	expect(t, p, "people filter=segment:eq:Buyers", "buyer", "bob")
	count, err := people.CountSegment(t.Context(), report.Request{Project: p}, segment)
	require.NoError(t, err)
	assert.EqualValues(t, 1, count)
}

func TestTheEarlierPeriodIsKnownAsOfTheSameHour(t *testing.T) {
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p, sale("2025-06-14 09:00:00", "ann", "purchase", 5, "order_id", "A"), sale("2025-06-14 13:00:00", "ann", "payment", 5, "order_id", "A"),
		sale("2025-06-14 14:00:00", "bob", "purchase", 7), sale("2025-06-15 09:00:00", "cy", "purchase", 9), sale("2025-06-15 10:00:00", "cy", "purchase", 9))
	for question, want := range map[string][2]string{
		"order-flow": {"order,paid", "A,null"}, "customers": {"buyer,amount", "ann,5.00"}, "revenue interval=day": {"users,buyers,amount,paid_amount", "1,1,5.00,0.00"},
		"summary": {"user,amount_1d,payments_all", "ann,5.00,0"}, "users": {"user", "ann"},
	} {
		words := strings.Fields(question + " days=1 compare=previous")
		assert.Equal(t, want[1:], reporttest.Rows(t, reporttest.Run(t, p, words[0], words[1:]...).Previous, want[0]), question)
	}
	for of, want := range map[string][]int64{"events": {2, 1}, "sessions": {2, 1}, "upgrades": {0, 0}, "order_lines": {2, 1}} {
		table := reporttest.Run(t, p, "rows", "of="+of, "days=1", "compare=previous", "limit=1")
		assert.Equal(t, []any{want[0], want[1]}, []any{table.Meta.Extra[report.Total], table.Previous.Meta.Extra[report.Total]}, of)
	}
}
