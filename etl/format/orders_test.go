package format_test

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/format"
	"footfall/etl/input"
)

const at = "2025-03-01 10:00"

func mapping(pairs ...string) format.Options {
	options := format.Options{Map: map[string]string{}}
	for _, pair := range pairs {
		name, column, _ := strings.Cut(pair, "=")
		options.Map[name] = column
	}
	return options
}

var orderExamples = []example{
	{name: "invoice lines", text: "InvoiceNo;StockCode;Qty;InvoiceDate;Unit Price (€);Customer ID\n" +
		"7.0;A;6;" + at + ";2,55;501,0\nC8;A;-2,500;" + at + ";2;\n" +
		"9;B;1;" + at + ";-3;nan\n1,23457E+18;A;1;" + at + ";1;\n",
		want: []string{
			"10:00:00 event=purchase item=A user=501 value=15300000 order_id:7 quantity:6 price:2.55",
			"10:00:00 event=refund item=A value=-5000000 order_id:C8 quantity:-2.5 price:2",
			"10:00:00 event=refund item=B value=-3000000 order_id:9 quantity:1 price:-3",
			`a spreadsheet has rounded the id, which would merge users or orders: export the column again as text ` +
				`(order_id: "1,23457E+18")`,
		}},
	{name: "sales are not multiplied", text: "Order ID,Order Date,Order Time,Customer Name,Product,Sales,Quantity\n" +
		"1,45717,10:00,Ann,Mug,30,3\n",
		want: []string{"10:00:00 event=purchase item=Mug user=Ann value=30000000 " +
			"order_id:1 date:45717 product_name:Mug quantity:3"}},
	{name: "chosen columns", text: "ref,when,n,each,tier,quantity\n1," + at + ",2,3,gold,9\n",
		options: mapping("order_id=ref", "time=when", "quantity=n", "price=each", "prop.plan=tier"),
		want: []string{"10:00:00 event=purchase value=6000000 order_id:1 quantity:2 price:3 plan:gold " +
			"quantity (2):9"}},
	{name: "JSON", text: `{"orderId":1,"created_at":"` + at + `","customer_id":5.0,"qty":2,"unit_price":3}` + "\n",
		want: []string{"10:00:00 event=purchase user=5 value=6000000 order_id:1 quantity:2 price:3"}},
	{name: "among other events", format: "table", text: "user,time,event,order_id,price,quantity\n" +
		"5.0," + at + ",view,,3,2\n," + at + ",purchase,1.0,3,2\n," + at + ",view,,3,2\n",
		want: []string{"10:00:00 event=view user=5 value=3000000 quantity:2",
			"10:00:00 event=purchase value=6000000 order_id:1 quantity:2 price:3", "the user is missing"}},
	{name: "Shopify", text: "Name,Email,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price," +
		"Lineitem discount,Billing Street,Device ID\n#1,a@x.example,39," + at + ",2,Mug,10,1,\"1 Road\nTown\",\n" +
		"#1,,,,1,Cap,15,0,,\n#2,,0," + at + ",,,,,,7",
		want: []string{`10:00:00 event=purchase user=a@x.example id=exported order #1 value=39000000 order_id:#1 ` +
			`order_total:39 products:[{"line_discount":"1","line_total":"19","price":"10","product_name":"Mug",` +
			`"quantity":"2","sku":"Mug"},{"line_discount":"0","line_total":"15","price":"15","product_name":"Cap",` +
			`"quantity":"1","sku":"Cap"}]`,
			"10:00:00 event=purchase id=exported order #2 value=0 order_id:#2 order_total:0 Device ID:7"}},
	{name: "a total on every line", text: "order,date,sku,price,total\n1," + at + ",A,2,6\n1," + at + ",B,3,6\n",
		want: []string{`10:00:00 event=purchase id=exported order 1 value=6000000 order_id:1 order_total:6 ` +
			`products:[{"line_total":"2","price":"2","sku":"A"},{"line_total":"3","price":"3","sku":"B"}]`}},
	{name: "a total on the last row", text: "order,date,sku,price,grand total,status\n1," + at + ",A,2,,\n1,,,,6,paid\n",
		want: []string{`10:00:00 event=purchase id=exported order 1 value=6000000 order_id:1 order_total:6 ` +
			`order_status:paid products:[{"line_total":"2","price":"2","sku":"A"}]`}},
	{name: "equal totals of lines", text: "order,date,sku,price,total\n1," + at + ",A,2,2\n1," + at + ",B,2,2\n",
		want: []string{"10:00:00 event=purchase item=A value=2000000 order_id:1 price:2",
			"10:00:00 event=purchase item=B value=2000000 order_id:1 price:2"}},
	{name: "lines that lie apart", text: "Order Number,Order Date,SKU,Item Cost,Order Total Amount\n" +
		"1," + at + ",A,2,6\n2," + at + ",A,2,2\n1," + at + ",B,3,6\n",
		want: []string{"10:00:00 event=purchase item=A value=2000000 order_id:1 price:2 order_total:6",
			"10:00:00 event=purchase item=A value=2000000 order_id:2 price:2 order_total:2",
			"10:00:00 event=purchase item=B value=3000000 order_id:1 price:3 order_total:6"}},
	{name: "a line before its order", text: "Name,Email,Currency,Total,Created at,Lineitem name,Lineitem price\n" +
		"#1,,,,,Cap,3\n#2,b,EUR,2," + at + ",Mug,2\n#1,a,USD,5," + at + ",Mug,2\n",
		want: []string{
			"10:00:00 event=purchase item=Cap user=a value=3000000 order_id:#1 currency:USD product_name:Cap price:3",
			"10:00:00 event=purchase item=Mug user=b value=2000000 order_id:#2 currency:EUR order_total:2 " +
				"product_name:Mug price:2",
			"10:00:00 event=purchase item=Mug user=a value=2000000 order_id:#1 currency:USD order_total:5 " +
				"product_name:Mug price:2"}},
	{name: "WooCommerce with packed lines", text: "order_id,order_date,order_total,customer_id,billing_email," +
		"refund_items,line_item_1,line_item_2\n1," + at + ",9,0,a@x.example," +
		"amount:1|reason:a;amount:2.5|reason:,name:A; B|quantity:2|total:4,name:C|total:5\n",
		want: []string{`10:00:00 event=purchase user=a@x.example id=exported order 1 value=9000000 order_id:1 ` +
			`order_total:9 products:[{"name":"A; B","quantity":"2","total":"4"},{"name":"C","total":"5"}] ` +
			`refunded_amount:3.5`}},
	{name: "WooCommerce with lines that lack a SKU",
		text: "Order Number,Order Date,Order Total Amount,Item #,SKU,Name,Item Cost\n" +
			"1," + at + ",9,1,A,Mug,2\n1," + at + ",9,2,,Cap,3\n1," + at + ",9,3,,,4\n",
		want: []string{`10:00:00 event=purchase id=exported order 1 value=9000000 order_id:1 order_total:9 Item #:1 ` +
			`products:[{"line_total":"2","price":"2","product_name":"Mug","sku":"A"},` +
			`{"line_total":"3","price":"3","product_name":"Cap","sku":"Cap"},{"line_total":"4","price":"4","sku":""}]`}},
	{name: "WooCommerce Analytics", text: "Date,Order #,Status,Customer,Product(s),Net Sales\n" +
		at + ",1,wc-refunded,Ann,,-9\n" + at + `,1,wc-refunded,Ann,"2× Mug, blue, 1× Cap",9` + "\n",
		want: []string{"10:00:00 event=refund user=Ann id=refund 1 1740823200000 -9 value=-9000000 order_id:1 " +
			"order_status:refunded", `10:00:00 event=purchase user=Ann id=exported order 1 value=9000000 order_id:1 ` +
			`order_status:refunded products:[{"name":"Mug, blue","quantity":"2"},{"name":"Cap","quantity":"1"}]`}},
	{name: "day numbers", format: "table", text: "user,date,event\na,45717.5,open\n",
		want: []string{"12:00:00 event=open user=a"}},
}

func TestFilesOfOrders(t *testing.T) {
	for _, example := range orderExamples {
		name, got := readAll(t, example.text, example.options)
		if strings.Contains(example.want[0], " id=") {
			example.format = format.OrderExport
		}
		assert.Equal(t, cmp.Or(example.format, format.Orders), name, example.name)
		assert.Equal(t, example.want, got, example.name)
	}
}

func TestNoChunkSplitsAnOrder(t *testing.T) {
	const order = "#%d,a,5," + at + ",Mug,2\n#%[1]d,,,,\"Cap\nred\",3\n,,,,Pin,0\n"
	text := []byte("Name,Email,Total,Created at,Lineitem name,Lineitem price\n")
	for i := range 70_000 {
		text = fmt.Appendf(text, order, i)
	}
	plan, err := format.Prepare(string(text[:1<<20]), format.Options{}, format.Surroundings{Location: time.UTC})
	require.NoError(t, err)
	chunks, seen := input.Chunks{Reader: bytes.NewReader(text[plan.Start:]), Cutter: plan.Cutter}, 0
	for chunk, err := chunks.Next(); err == nil; chunk, err = chunks.Next() {
		for rest := chunk.Text; rest != ""; seen++ {
			record := input.First(plan.Cutter, rest)
			if rest = rest[len(record):]; record != fmt.Sprintf(order, seen) {
				require.Equal(t, fmt.Sprintf(order, seen), record)
			}
		}
	}
	assert.Equal(t, 70_000, seen)
}

func TestALineFarFromItsOrderIsKept(t *testing.T) {
	text := []byte("Name,Email,Total,Created at,Lineitem name,Lineitem price,Billing Street\n")
	for i := range 6000 {
		text = fmt.Appendf(text, "#%d,a@x.example,9,"+at+",Mug,2,1 Road\n,,,,Cap,3,\n", i)
	}
	name, _ := readAll(t, string(text)+"#0,a@x.example,8,"+at+",Pin,8,1 Road\n", format.Options{})
	assert.Equal(t, format.OrderExport, name, "an order that begins again is a later state")
	name, got := readAll(t, string(text)+"#0,a@x.example,,"+at+",Pin,4,\n", format.Options{})
	assert.Equal(t, format.Orders, name)
	require.Len(t, got, 12_001)
	assert.Equal(t, []string{
		"10:00:00 event=purchase item=Mug user=a@x.example value=2000000 order_id:#5999 order_total:9 " +
			"product_name:Mug price:2",
		"10:00:00 event=purchase item=Cap user=a@x.example value=3000000 product_name:Cap price:3 order_id:#5999",
		"10:00:00 event=purchase item=Pin user=a@x.example value=4000000 order_id:#0 product_name:Pin price:4",
	}, got[11_998:])
}

func TestAnOrderThatComesAgainIsAVersionOrMoreLines(t *testing.T) {
	const shopify = "Name,Financial Status,Total,Created at,Lineitem name,Lineitem price\n"
	name, got := readAll(t, shopify+"#1,pending,5,"+at+",Mug,2\n#1,,,,Cap,3\n#1,paid,2,"+at+",Mug,2\n", format.Options{})
	assert.Equal(t, format.OrderExport, name)
	assert.Len(t, got, 2, "two versions side by side")

	const header = "Order Number,Order Date,SKU,Item Cost,Order Total Amount\n"
	_, err := prepare(header+"1,"+at+",A,2,2\n2,"+at+",A,2,2\n1,"+at+",B,3,3\n", format.Options{})
	assert.ErrorContains(t, err, `the order "1" comes again`)
}

func TestAShopsTransactionsAreNotTakenForItsOrders(t *testing.T) {
	_, err := prepare("Order,Name,Kind,Gateway,Created At,Status,Amount\n5,#1,capture,card,"+at+",success,4\n", format.Options{})
	assert.ErrorContains(t, err, "load the export of orders")
}

func TestOneMessageSaysAllThatIsMissing(t *testing.T) {
	for text, want := range map[string]string{
		"who,when,what\na,2025-03-01,e\n": "no column was found for: user, time, event\n" +
			`The columns are "who", "when", "what"` + "\nAdd --map user=COLUMN --map time=COLUMN --map event=COLUMN\n",
		`{"who":"a","when":"2025-03-01","event":"e"}`: "no column was found for: user, time\n" +
			`The columns are "who", "when", "event"` + "\nAdd --map user=COLUMN --map time=COLUMN",
		"user,uid,event\na,b,e\n": `both "user" and "uid" could be the user; no column was found for: time` + "\n" +
			`The columns are "user", "uid", "event"` + "\nAdd --map user=COLUMN --map time=COLUMN",
		"InvoiceNo,Tag,Betrag\n1,2025-03-01,5\n": "no column was found for: time, value\n" +
			`The columns are "InvoiceNo", "Tag", "Betrag"` + "\nAdd --map time=COLUMN --map value=COLUMN\nFor a unit",
		"user,time,event\na,12,e\na,45717,e\n": "small numbers",
	} {
		_, err := prepare(text, format.Options{})
		assert.ErrorContains(t, err, want, text)
	}
}
