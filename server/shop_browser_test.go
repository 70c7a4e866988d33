//go:build browser

package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestBrowserChoosesOrderEventsAndUndoesAShopTable(t *testing.T) {
	at := storetest.At("2025-06-01 10:00:00")
	s := servertest.Start(t, schema.Event{Time: at, User: "ann", Name: "open"},
		schema.Event{Time: at, User: "ann", Name: "booking", Value: 12e6, HasValue: true},
		schema.Event{Time: at, User: "bob", Name: "booking"})
	b := s.Browser()
	text := func() string { return strings.Join(b.Texts("main"), "") }
	b.Open("/p/{project}/orders")
	assert.NotContains(t, text(), "footfall ")
	b.CheckAccessibility()
	b.Screenshot("shop-choose")
	b.Click(`[name="event"][value="booking"]`)
	b.Type(`[name="currency"]`, "eur")
	b.Follow(".order-settings button")
	assert.Contains(t, text(), "Events that are orders: booking. Amounts are in EUR.")
	// The order without a value is counted, and stays out of the average.
	assert.Equal(t, []string{"12.00", "2", "2", "12.00"}, b.Texts(".figures .value"))
	b.Screenshot("shop-chosen")

	b.Open("/p/{project}/data")
	dropFile(b, "order_info.csv", "id,total_amount,order_status,create_time\n1,5,odd,2025-06-01\n2,x,paid,2025-06-01\n")
	assert.Contains(t, text(), "until you undo the load")
	b.CheckAccessibility()
	b.Screenshot("shop-upload")
	b.Follow("form.preview button")
	assert.Equal(t, []string{"1", "1"}, b.Texts(".tally dd"))
	assert.Contains(t, text(), "order_info.csv:3: total_amount")
	b.Screenshot("shop-uploaded")
	b.Open("/p/{project}/orders")
	assert.Equal(t, "5.00", b.Texts(".figures .value")[0])

	b.Open("/p/{project}/data")
	assert.Equal(t, []string{"order_info.csv"}, b.Texts("#shop td.path"))
	b.CheckAccessibility()
	b.Screenshot("shop-loads")
	servertest.Eval[bool](b, `(window.confirm = () => true, true)`)
	b.Follow("#shop .undo button")
	b.Open("/p/{project}/orders")
	assert.Equal(t, "12.00", b.Texts(".figures .value")[0])
}
