//go:build browser

package server_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/input/inputtest"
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

func TestBrowserLoadsZips(t *testing.T) {
	b := servertest.Start(t).Browser()
	drop := func(files map[string]string) {
		b.Open("/p/{project}/data")
		b.Navigating(func() {
			servertest.Eval[bool](b, fmt.Sprintf(`(() => {
				const dataTransfer = new DataTransfer();
				dataTransfer.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "export.zip"));
				return document.querySelector(".drop")
					.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
			})()`, base64.StdEncoding.EncodeToString([]byte(inputtest.Zip(t, files)))))
		})
	}
	drop(map[string]string{
		"a.json":   `[{"user": "ann", "time": "2025-06-01", "event": "open"}]`,
		"b.csv.gz": inputtest.Gzip("user,time,event\nbob,2025-06-01,open\ncy,2025-06-01,open\n"),
	})
	b.Screenshot("zip-preview")
	b.Click("[data-load]")
	b.Until(`document.querySelector("#load-result .tally") !== null`)
	assert.Equal(t, "3", b.Texts("#load-result .tally dd")[0])

	drop(map[string]string{
		"order_info.json":  `[{"id": 1, "total_amount": 5, "create_time": "2025-06-01"}]`,
		"payment_info.csv": "id,order_id,total_amount,callback_time\n1,1,5,2025-06-01\n",
	})
	assert.Equal(t, []string{"These are the shop's tables order_info, payment_info"}, b.Texts("form.preview h2"))
	b.Follow("form.preview button")
	assert.Equal(t, []string{"1", "0", "1", "0"}, b.Texts(".tally dd"))
	b.Screenshot("zip-shop")
}
