package commerce_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

func TestSegmentsFindOrdersByTheirMembersAccounts(t *testing.T) {
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p,
		schema.Event{Time: storetest.At("2025-06-01 09:00:00"), User: "phone", Account: "1", Name: "cart_add"},
		schema.Event{Time: storetest.At("2025-06-01 09:00:00"), User: "laptop", Account: "2", Name: "cart_add"})
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,user_id,create_time\n" +
		"1,5,1,2025-06-01 12:00:00\n2,20,2,2025-06-01 12:00:00\n3,100,3,2025-06-01 12:00:00\n"}))
	staff, err := segments.Of(p).Create(t.Context(), "Staff", nil, []uint64{schema.Key("phone")})
	require.NoError(t, err)
	expect(t, p, "orders filter=segment:eq:Staff", "buyers,amount", "1,5.00")
	assert.Equal(t, []string{"order,1", "event,"}, reporttest.Rows(t, reporttest.Run(t, p, "timeline", "user=phone"), "kind,item"))

	require.NoError(t, segments.Of(p).LeaveOut(t.Context(), staff.ID, true))
	expect(t, p, "orders", "buyers,amount", "2,120.00")
	expect(t, p, "summary subject=user", "user", "3", "2")
	expect(t, p, "shop-funnel", "users", "0", "0", "1", "2", "null")
	askEverything(t, p)
}
