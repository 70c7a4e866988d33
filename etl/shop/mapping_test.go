package shop_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store"
	"footfall/store/storetest"
)

func mappingFile(t *testing.T, text string) string {
	return filepath.Join(shoptest.Folder(t, shoptest.Files{"shop.toml": text}), "shop.toml")
}

func readMapping(t *testing.T, text string) shop.Mapping {
	mapping, err := shop.ReadMapping(mappingFile(t, text))
	require.NoError(t, err)
	return mapping
}

func TestAMappingNamesTablesColumnsAndStatuses(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	folder := shoptest.Folder(t, shoptest.Files{"Sales_2025-03-02.csv": `No,Gross,State,Placed,Paid
1,10,20,2025-03-01,2025-03-02
2,20,X,2025-03-01,
`})
	const names = `
		[tables]
		order_info = "sales"
		payment_info = "sales"
		[columns]
		order_info = {id = "No", total_amount = "gross", order_status = "State", create_time = "Placed"}
		payment_info = {id = "No", order_id = "No", total_amount = "Gross", callback_time = "Paid"}
		`
	summary, err := shop.Load(t.Context(), p, folder, shop.Options{Mapping: readMapping(t, names)})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"20": 1, "X": 1}, summary.Tables[0].UnknownStatuses)
	assert.Equal(t, []string{"30.00,10.00"}, rows(t, p, "orders", "amount,paid_amount"))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	opened, mapping := 0, mappingFile(t, names+"[statuses.order_status]\n20 = 'paid'\nx = 'cancelled'")
	require.NoError(t, shop.KeepLoading(ctx, []config.Shop{{Source: folder, Mapping: mapping, Schedule: "@every 1s"}},
		func(context.Context, string) (*store.Project, error) {
			if opened++; opened == 3 {
				stop()
			}
			return p, nil
		}))
	assert.Equal(t, []string{"cancelled,20.00", "paid,10.00"}, rows(t, p, "orders by=stage", "stage,amount"))

	_, err = shop.Load(t.Context(), p, folder,
		shop.Options{Mapping: readMapping(t, "tables.spu_info = 'sales'\ncolumns.spu_info = {id = 'No', tm_id = 'Make'}")})
	assert.ErrorContains(t, err, "table spu_info has no column Make")
}

func TestMistakesInAMappingAreNamed(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"tables.orders = 'order_info'":           `"orders" is no business table`,
		"columns.order_info.gross = 'amount'":    `order_info has no column "gross": put one of id, total_amount,`,
		"statuses.state.1 = 'paid'":              "use order_status, payment_status, refund_status",
		"statuses.order_status.paid = '20'":      `"20" is no known order_status`,
		"\n[table]\norder_info = 'orders'":       "line 2: unknown setting table",
		"statuses.payment_status.1 = 'refunded ": "line 1",
	} {
		_, err := shop.ReadMapping(mappingFile(t, text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnOlderShopsNamesForAmounts(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": "id,final_total_amount,create_time,benefit_reduce_amount\n1,90,2025-03-01,10\n",
	}))
	assert.Equal(t, []string{"90.00,10.00,100.00"}, rows(t, p, "orders", "amount,discount,original_amount"))
}
