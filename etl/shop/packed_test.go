package shop_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/input/inputtest"
	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store/storetest"
)

func TestTablesMayBeParquetOrJSONInAZip(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "Asia/Tokyo")
	type order struct {
		ID     int64     `parquet:"id"`
		Amount int64     `parquet:"total_amount,decimal(3:12)"`
		Placed time.Time `parquet:"create_time,timestamp(millisecond)"`
	}
	at := time.Date(2025, 3, 1, 20, 0, 0, 0, time.UTC)
	archive := inputtest.Zip(t, map[string]string{
		"shop/order_info/part-0.snappy.parquet": inputtest.Parquet(t, []order{{1, 1250, at}}),
		"shop/order_info/part-1.snappy.parquet": inputtest.Parquet(t, []order{}),
		"shop/order_info/part-2.csv.gz":         inputtest.Gzip("id,total_amount,create_time\n2,5,2025-03-03\n"),
		"shop/payment_info.json": `[{"id": 1, "orderId": 1, "totalAmount": 9},
			{"id": 2, "orderId": 1, "totalAmount": 1.250, "callbackTime": "2025-03-02"}]`,
		"shop/notes.txt": "x", "__MACOSX/shop/._payment_info.json": "x",
	})
	folder := shoptest.Folder(t, shoptest.Files{"export.zip": archive, "cut.zip": archive[:len(archive)-40]})
	_, err := shop.Load(t.Context(), p, filepath.Join(folder, "cut.zip"), shop.Options{})
	require.ErrorContains(t, err, "damaged or cut off")

	path := filepath.Join(folder, "export.zip")
	assert.Equal(t, []string{"order_info", "payment_info"}, shop.TablesIn(path, "export.zip"))
	assert.Equal(t, []string{"shop/notes.txt"}, shoptest.Load(t, p, path).Ignored)
	assert.Equal(t, []string{"6.25,1.25"}, rows(t, p, "orders", "amount,paid_amount"))
	assert.Equal(t, "2025-03-02T05:00:00+09:00", rows(t, p, "order-flow sort=order", "placed")[0])
	assert.Zero(t, shoptest.Load(t, p, path).Number)
	unload(t, p, 1)
	assert.Empty(t, rows(t, p, "order-flow", "order"))
}
