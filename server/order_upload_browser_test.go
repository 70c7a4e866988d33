//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestBrowserMapsAFileOfOrders(t *testing.T) {
	b := servertest.Start(t).Browser()
	b.Open("/p/{project}/data")
	dropFile(b, "sales.csv", "Invoice No,Datum,Menge,Preis\n7,2025-03-01,6,2.50\n")
	assert.Equal(t, []string{"Choose a column below for: Time, Value. A unit price and a quantity can stand in for " +
		"the value. The file's columns are: Invoice No, Datum, Menge, Preis."}, b.Texts(".preview .error"))
	b.Screenshot("orders-problem")
	chooseInPreview(b, "map.time", "Datum")
	chooseInPreview(b, "map.price", "Preis")
	chooseInPreview(b, "map.quantity", "Menge")
	assert.Equal(t, []string{"2025-03-01 00:00:00 +00:00", "purchase", "15", "order_id=7 quantity=6 price=2.5"},
		b.Texts("#first-events tbody td"))
	b.Screenshot("orders-preview")
}
