package commerce_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/shop/shoptest"
	"footfall/store"
	"footfall/store/storetest"
)

func loadOrders(t *testing.T, p *store.Project, text string) etl.Summary {
	t.Helper()
	path := filepath.Join(shoptest.Folder(t, shoptest.Files{"orders.csv": text}), "orders.csv")
	summary, err := etl.Load(t.Context(), p, []string{path}, etl.Options{})
	require.NoError(t, err)
	require.Empty(t, summary.Rejected)
	return summary
}

const shopifyHeader = "Name,Email,Financial Status,Paid at,Currency,Total,Created at,Lineitem quantity," +
	"Lineitem name,Lineitem price,Cancelled at,Refunded Amount,Outstanding Balance\n"

func TestALaterExportUpdatesItsOrders(t *testing.T) {
	t.Parallel()
	const earlier = shopifyHeader + `#1,a@x.example,pending,,EUR,40.00,2025-03-01 10:00:00 +0000,2,Mug,10.00,,0.00,40.00
#1,,,,,,,1,Cap,15.00,,,
#2,b@x.example,paid,2025-03-01 11:00:00 +0000,EUR,10.00,2025-03-01 11:00:00 +0000,1,Mug,10.00,,0.00,0.00
#3,,paid,,EUR,7.00,2025-03-01 12:00:00 +0000,1,Pin,7.00,,0.00,0.00
#4,b@x.example,partially_paid,,EUR,100.00,2025-03-01 13:00:00 +0000,1,Rug,100.00,,0.00,70.00
`
	const later = shopifyHeader +
		`#1,a@y.example,paid,2025-03-02 09:00:00 +0000,EUR,25.00,2025-03-01 10:00:00 +0000,2,Mug,10.00,,0,0
#2,b@x.example,partially_refunded,2025-03-01 11:00:00 +0000,EUR,10.00,2025-03-01 11:00:00 +0000,1,Mug,10.00,,4.00,0
#3,,paid,,EUR,7.00,2025-03-01 12:00:00 +0000,1,Pin,7.00,2025-03-02 08:00:00 +0000,0.00,0.00
#4,b@x.example,partially_paid,,EUR,100.00,2025-03-01 13:00:00 +0000,1,Rug,100.00,,0.00,70.00
#5,,voided,,EUR,3.00,2025-03-02 12:00:00 +0000,1,Pin,3.00,,0.00,0.00
`
	const columns = "orders,buyers,amount,payments,paid_amount,refunds,refunded_amount"
	const before, after = "4,2,157.00,3,47.00,0,0.00", "5,2,145.00,3,65.00,1,4.00"
	p := storetest.Project(t, "UTC")
	loadOrders(t, p, earlier)
	expect(t, p, "orders", columns, before)
	update := loadOrders(t, p, later)
	expect(t, p, "orders", columns, after)
	expect(t, p, "orders by=stage", "stage,amount", "placed,100.00", "paid,25.00", "cancelled,10.00", "refunded,10.00")
	expect(t, p, "orders interval=day days=2", "paid_amount", "40.00", "25.00")
	expect(t, p, "products by=sku", "sku,units,amount", "Rug,1,100.00", "Mug,3,30.00", "Pin,2,10.00")
	var events, cents uint64
	require.NoError(t, p.DB.Scan(t.Context(), "SELECT count(), toUInt64(assumeNotNull(sum(value)) * 100) FROM events",
		nil, &events, &cents))
	assert.Equal(t, []uint64{5, 14500}, []uint64{events, cents})

	_, err := etl.Unload(t.Context(), p, update.Number)
	require.NoError(t, err)
	expect(t, p, "orders", columns, before)

	reversed := storetest.Project(t, "UTC")
	loadOrders(t, reversed, later)
	loadOrders(t, reversed, earlier)
	expect(t, reversed, "orders", columns, after)
}

func TestInvoiceLinesAddUpAndGuestsAreNobody(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 3))
	text := []string{"InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID"}
	orders, buyers, users := map[int]bool{}, map[int]bool{}, map[int]bool{}
	var amount, refunded int
	for range 400 {
		order, units, cents := random.IntN(60), random.IntN(5)-1, 95*(1+random.IntN(3))
		buyer := []string{"", "0", "501", "502.0", "502", "503.0"}[order%6]
		text = append(text, fmt.Sprintf("%d.0,S%d,Thing,%d,3/13/2025 10:%02d,%d.%02d,%s",
			order, cents, units, random.IntN(3), cents/100, cents%100, buyer))
		if key := []int{0, 0, 501, 502, 502, 503}[order%6]; key != 0 {
			if users[key] = true; units >= 0 {
				buyers[key] = true
			}
		}
		if units < 0 {
			refunded -= units * cents
		} else {
			orders[order], amount = true, amount+units*cents
		}
	}
	p := storetest.Project(t, "UTC")
	loadOrders(t, p, strings.Join(text, "\n"))
	expect(t, p, "orders", "orders,buyers,amount,paid_amount,refunded_amount",
		fmt.Sprintf("%d,%d,%.2f,null,%.2f", len(orders), len(buyers), float64(amount)/100, float64(refunded)/100))
	expect(t, p, "customers sort=buyer", "buyer", "501", "502", "503")
	expect(t, p, "summary sort=user", "user", "501", "502", "503")
	expect(t, p, "repurchase by=none", "buyers,repeat_buyers", "3,3")
	expect(t, p, "repurchase by=spu", "spu,buyers", "Thing,3")
	expect(t, p, "revenue interval=none", "users,buyers", fmt.Sprintf("%d,3", len(users)))
	askEverything(t, p)
}

func TestOtherShopsLayouts(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	loadOrders(t, p, "Order ID,Order Date,Customer ID,Product,Quantity,Unit Price,Type\n"+
		"1,2025-03-01,1,Mug,2,10,Sale\n1,2025-03-01,1,Mug,1,10,Refund\n")
	loadOrders(t, p, "amazon-order-id\tpurchase-date\tsku\tquantity\titem-price\n111-1\t2025-03-02\tM\t3\t30.00\n")
	loadOrders(t, p, "Order ID,Order Date,Amount,Notes\n2,2025-03-03,1,x\n3,2025-03-03,2,\"no line end\nfollows\"")
	expect(t, p, "orders interval=day days=3", "amount,refunded_amount", "20.00,10.00", "30.00,0.00", "3.00,0.00")
}

func TestTheLinesOfACreditNoteAreOneRefund(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	loadOrders(t, p, `InvoiceNo,StockCode,Quantity,InvoiceDate,UnitPrice,CustomerID
1,A,5,2025-03-01 10:00,2,501
1,B,5,2025-03-01 10:00,3,501
C2,A,-1,2025-03-02 10:00,2,501
C2,A,-1,2025-03-02 10:00,2,501
C2,B,-1,2025-03-02 10:01,3,501
1,A,-1,2025-03-02 11:00,2,501
1,B,-1,2025-03-03 11:00,3,501
`)
	expect(t, p, "orders", "orders,refunds,refunded_amount", "1,3,12.00")
	expect(t, p, "summary", "user,refunds_all", "501,3")
	expect(t, p, "summary subject=sku sort=sku", "sku,refunds_all,refunded_amount_all", "A,2,6.00", "B,2,6.00")
}

const wooHeader = "Order Number,Order Status,Order Date,Order Total Amount,SKU,Quantity,Item Cost\n"

func wooRow(order, total int, sku string, cost int) string {
	return fmt.Sprintf("%d,processing,2025-03-01 10:0%[1]d,%d,%s,1,%d\n", order, total, sku, cost)
}

func TestAnOrderThatIsSplitAcrossFilesKeepsItsLines(t *testing.T) {
	t.Parallel()
	const at = "2025-03-01 10:00:00 +0000"
	const mug, hat, pin = ",1,Mug,20,,0,0\n", "#1,a@x.example,,,,," + at + ",1,Cap,15,,,\n",
		"#2,b@x.example,paid,,EUR,7,2025-03-01 11:00:00 +0000,1,Pin,7,,0,0\n"
	for name, files := range map[string]struct{ first, second, edited string }{
		"total on the first row": {
			shopifyHeader + "#1,a@x.example,paid,,EUR,30," + at + mug, shopifyHeader + hat + pin,
			shopifyHeader + "#1,a@x.example,paid,,EUR,15," + at + mug + pin,
		},
		"total on every row": {
			wooHeader + wooRow(1, 30, "Mug", 20), wooHeader + wooRow(1, 30, "Cap", 15) + wooRow(2, 7, "Pin", 7),
			wooHeader + wooRow(1, 15, "Mug", 20) + wooRow(2, 7, "Pin", 7),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := storetest.Project(t, "UTC")
			loadOrders(t, p, files.first)
			second := loadOrders(t, p, files.second)
			expect(t, p, "orders", "orders,amount", "2,37.00")
			expect(t, p, "products by=sku", "sku,amount", "Mug,20.00", "Cap,15.00", "Pin,7.00")

			_, err := etl.Unload(t.Context(), p, second.Number)
			require.NoError(t, err)
			expect(t, p, "products by=sku", "sku", "Mug")

			loadOrders(t, p, files.second)
			loadOrders(t, p, files.edited)
			expect(t, p, "orders", "orders,amount", "2,22.00")
			expect(t, p, "products by=sku", "sku", "Mug", "Pin")
		})
	}
}

func TestAProductThatIsExchangedAtTheSamePriceGoes(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	loadOrders(t, p, wooHeader+wooRow(1, 32, "Small", 20))
	loadOrders(t, p, wooHeader+wooRow(1, 32, "Large", 20)+wooRow(2, 7, "Pin", 7))
	expect(t, p, "products by=sku", "sku,amount", "Large,20.00", "Pin,7.00")
}

func TestJoinedExportsGiveEachOrdersLatestLines(t *testing.T) {
	t.Parallel()
	earlier := wooRow(1, 35, "Mug", 20) + wooRow(1, 35, "Cap", 15) + wooRow(2, 7, "Pin", 7) + wooRow(3, 9, "Rug", 9)
	later := wooRow(1, 15, "Cap", 15) + wooRow(2, 7, "Pen", 7) + wooRow(3, 9, "Rug", 9)
	for _, between := range []string{wooHeader, ""} {
		p := storetest.Project(t, "UTC")
		loadOrders(t, p, wooHeader+earlier+between+later)
		expect(t, p, "orders", "orders,amount", "3,31.00")
		expect(t, p, "products by=sku", "sku,amount", "Cap,15.00", "Rug,9.00", "Pen,7.00")
	}
}
