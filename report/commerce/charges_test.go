package commerce_test

import (
	"testing"

	"footfall/store/storetest"
)

func TestASaleThatIsAlsoSentAsAChargeCountsOnce(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p,
		sale("2025-03-01 10:00:02", "ann", "$transaction", 22), // with tax
		sale("2025-03-01 12:00:00", "ann", "$transaction", 20), // a sale of its own
		sale("2025-03-01 10:00:00", "bob", "$transaction", 7),
		sale("2025-03-01 10:05:00", "cy", "revenue_amount", 100),
		sale("2025-03-01 10:06:00", "cy", "revenue_amount", 3),
		sale("2025-03-01 13:00:00", "ann", "$transaction", -4))
	expect(t, p, "orders", "orders,amount,refunded_amount", "5,152.00,4.00")
	storetest.Insert(t, p,
		sale("2025-03-01 10:00:00", "ann", "Purchase", 20),
		sale("2025-03-01 10:00:01", "bob", "Purchase", 0),
		sale("2025-03-01 10:00:00", "cy", "Purchase", 100),
		sale("2025-03-01 13:00:00", "ann", "Refund", 4))
	expect(t, p, "orders", "orders,amount,refunded_amount", "5,150.00,4.00")
}
