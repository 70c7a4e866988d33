package shop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store"
	"footfall/store/storetest"
)

// ordersOf makes a file in which each order's amount is its id, and its hour too.
func ordersOf(day string, ids ...int) string {
	file := orderHeader
	for _, id := range ids {
		file += fmt.Sprintf("%d,%[1]d,1001,%s %02[1]d:00:00,\n", id, day)
	}
	return file
}

func lost(summary shop.Summary) [2]int {
	return [2]int{summary.Tables[0].Removed, summary.Tables[0].Gone}
}

func TestACorrectedFolderReplacesTheEarlierOneWhereverItLies(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	const payments = "id,order_id,total_amount,callback_time\n1,1,1,2025-03-01\n"
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info/a.csv": orderHeader + "1,1000,1001,2025-03-09 10:00:00,\n2,2,1003,2025-03-01,2025-03-01 05:00:00\n",
		"order_info/b.csv": ordersOf("2025-03-02", 3, 4, 5),
		"payment_info.csv": payments + "2,2,2,2025-03-01\n",
	}))
	flow := func() []string { return rows(t, p, "order-flow sort=order", "order,amount,cancelled") }
	before := flow()
	summary := shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info/x.csv": ordersOf("2025-03-01", 1),
		"order_info/y.csv": ordersOf("2025-03-02", 3, 5) + "2,,1001,2025-03-01,\n",
		"payment_info.csv": payments,
	}))
	assert.Equal(t, [2]int{1, 0}, lost(summary))
	assert.Zero(t, summary.Tables[0].Older)
	assert.Empty(t, summary.Orphans)
	assert.Equal(t, []string{"1,1.00,null", "2,null,null", "3,3.00,null", "5,5.00,null"}, flow())
	assert.Equal(t, []string{"1.00"}, rows(t, p, "orders", "paid_amount"))
	loads, err := shop.Loads(t.Context(), p, 9, 1)
	require.NoError(t, err)
	assert.EqualValues(t, 3, loads[0].Origins)

	unload(t, p, summary.Number)
	assert.Equal(t, before, flow())
}

func TestRowsLeaveWithTheirFileButNotWithAnotherPart(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	const day, one, two = "2025-03-01", "order_info_2025-03-01.1.csv", "order_info_2025-03-01.2.csv"
	folder := shoptest.Folder(t, shoptest.Files{one: ordersOf(day, 1, 2, 4), two: ordersOf(day, 8)})
	shoptest.Load(t, p, folder)
	amount := func() []string { return rows(t, p, "orders", "amount") }

	write(t, folder, one, orderHeader+"1,x,1001,2025-03-01,\n")
	write(t, folder, two, ordersOf(day, 4, 8))
	summary, err := shop.Load(t.Context(), p, folder, shop.Options{})
	require.NoError(t, err)
	assert.Equal(t, [2]int{1, 0}, lost(summary))
	assert.Equal(t, []string{"13.00"}, amount(), "2 is deleted, 4 has moved and 1 cannot be read")

	summary = shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{one: ordersOf(day, 4, 16)}))
	assert.Equal(t, [2]int{0, 1}, lost(summary))
	assert.Equal(t, []string{"29.00"}, amount(), "a further part takes nothing away")
}

func TestOnlyTheSameExportRemovesRowsWithoutADay(t *testing.T) {
	t.Parallel()
	p, folder := storetest.Project(t, "UTC"), t.TempDir()
	secondDay := strings.TrimPrefix(ordersOf("2025-03-02", 20, 22), orderHeader)
	for _, step := range []struct {
		why, file, amount string
		lost              [2]int
	}{
		{"the first load", ordersOf("2025-03-01", 1, 2, 4, 8), "15.00", [2]int{}},
		{"a deletion", ordersOf("2025-03-01", 1, 4, 8), "13.00", [2]int{1, 0}},
		{"a window that has moved on", ordersOf("2025-03-01", 4, 8, 16), "29.00", [2]int{0, 1}},
		{"the next day's increment", ordersOf("2025-03-02", 20), "49.00", [2]int{0, 3}},
		{"a wider window", ordersOf("2025-03-01", 16) + secondDay, "71.00", [2]int{}},
		{"a window that has moved on over a quiet day", orderHeader + secondDay, "71.00", [2]int{0, 1}},
	} {
		write(t, folder, "order_info.csv", step.file)
		assert.Equal(t, step.lost, lost(shoptest.Load(t, p, folder)), step.why)
		assert.Equal(t, []string{step.amount}, rows(t, p, "orders", "amount"), step.why)
	}
}

func TestAWindowOfPaymentsMovesOnBesideUnchangedOrders(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	const header = "id,order_id,total_amount,callback_time\n"
	const later = "3,4,3,2025-03-02 09:00:00\n5,4,1,2025-03-02 10:00:00\n"
	const second = "2,2,2,2025-03-02\n" + later
	folder := shoptest.Folder(t, shoptest.Files{
		"order_info.csv": ordersOf("2025-03-01", 1, 2, 4), "payment_info.csv": header + "1,1,1,2025-03-01\n" + second,
	})
	shoptest.Load(t, p, folder)
	write(t, folder, "payment_info.csv", header+second)
	shoptest.Load(t, p, folder)
	write(t, folder, "payment_info.csv", header+later+"4,4,8,2025-03-03\n")
	shoptest.Load(t, p, folder)
	assert.Equal(t, []string{"15.00"}, rows(t, p, "orders", "paid_amount"))
}

func TestIncrementsOfOneDayAtOnePathAllCount(t *testing.T) {
	t.Parallel()
	p, folder := storetest.Project(t, "UTC"), t.TempDir()
	const day = "2025-03-01"
	paid := func(id, hour int) string {
		return fmt.Sprintf("%d,%[1]d,1002,%s %02[1]d:00:00,%[2]s %02[3]d:00:00\n", id, day, hour)
	}
	var numbers []uint64
	for _, step := range []struct{ why, file, amount string }{
		{"the first", ordersOf(day, 1, 2), "3.00"},
		{"only new rows", ordersOf(day, 4, 5, 6), "18.00"},
		{"mostly rows that have changed since", ordersOf(day, 8) + paid(5, 7) + paid(6, 9), "26.00"},
		{"a window that overlaps", ordersOf(day, 8, 10, 11, 12, 13) + paid(6, 9), "72.00"},
		{"a correction that leaves few rows", ordersOf(day, 8, 13), "33.00"},
		{"no rows", orderHeader, "33.00"},
	} {
		write(t, folder, "order_info_"+day+".csv", step.file)
		numbers = append(numbers, shoptest.Load(t, p, folder).Number)
		assert.Equal(t, []string{step.amount}, rows(t, p, "orders", "amount"), step.why)
	}
	unload(t, p, numbers[0])
	assert.Equal(t, []string{"30.00"}, rows(t, p, "orders", "amount"))
}

func TestAWindowOfOrdersMovesOnWithItsLinesAndMendedRowsRemoveNothing(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	load := func(amount, from, to int) {
		orders, lines := orderHeader, "id,order_id,sku_id,sku_num,split_total_amount\n"
		for id := from; id <= to; id++ { // the first ships last
			orders += fmt.Sprintf("%d,%d,1002,2025-03-01 %02[1]d:00:00,2025-03-01 %02[3]d:30:00\n", id, amount, id+4*(1/id))
			lines += fmt.Sprintf("%d,%[1]d,1,1,%d\n", id, amount)
		}
		shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
			"order_info_2025-03-01.csv": orders, "order_detail_2025-03-01.csv": lines,
		}))
	}
	expect := func(amount string) {
		assert.Equal(t, []string{amount}, rows(t, p, "orders", "amount"))
		assert.Equal(t, []string{amount}, rows(t, p, "products", "amount"))
	}
	load(10, 1, 6)
	load(10, 3, 8)
	expect("80.00")
	load(20, 3, 6)
	expect("120.00")
}

func TestACorrectionThatIsInterruptedIsMadeByTheNextLoad(t *testing.T) {
	t.Parallel()
	const day, name = "2025-03-01", "order_info_2025-03-01.csv"
	ctx, p := t.Context(), storetest.Project(t, "UTC")
	folder := shoptest.Folder(t, shoptest.Files{name: ordersOf(day, 1, 2, 4, 8, 16)})
	shoptest.Load(t, p, folder)

	write(t, folder, name, ordersOf(day, 1, 3, 4, 8, 16))
	require.NoError(t, p.DB.Exec(ctx, "ALTER TABLE shop_order_info ADD CONSTRAINT crash CHECK NOT "+store.IsRemoval))
	summary, err := shop.Load(ctx, p, folder, shop.Options{})
	require.ErrorContains(t, err, "crash")
	assert.Zero(t, summary.Number)
	assert.Equal(t, []string{"31.00"}, rows(t, p, "orders", "amount"), "half a correction is none")
	require.NoError(t, p.DB.Exec(ctx, "ALTER TABLE shop_order_info DROP CONSTRAINT crash"))
	shoptest.Load(t, p, folder)
	assert.Equal(t, []string{"32.00"}, rows(t, p, "orders", "amount"))

	write(t, folder, name, strings.ReplaceAll(ordersOf(day, 1, 3, 4, 16), day, "never"))
	_, err = shop.Load(ctx, p, folder, shop.Options{})
	require.NoError(t, err)
	write(t, folder, name, ordersOf(day, 1, 3, 4, 16))
	shoptest.Load(t, p, folder)
	assert.Equal(t, []string{"24.00"}, rows(t, p, "orders", "amount"), "after a version that could not be read")
}
