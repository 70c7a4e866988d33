package shop_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/config"
	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/rebuild"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func unload(t *testing.T, p *store.Project, number uint64) {
	t.Helper()
	found, err := shop.Unload(t.Context(), p, number)
	require.NoError(t, err)
	require.True(t, found)
}

func write(t *testing.T, folder, name, content string) {
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
}

const orderHeader = "id,total_amount,order_status,create_time,operate_time\n"

func TestAFileThatIsLoadedAgainReplacesItsRows(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	folder := shoptest.Folder(t, shoptest.Files{
		"order_info.csv": orderHeader + `1,1000,1001,2025-03-09 10:00:00,
2,20,1003,2025-03-01 10:00:00,2025-03-01 11:00:00
3,30,1002,2025-03-01 10:00:00,2025-03-01 11:00:00
`,
		"order_detail.csv": "id,order_id,sku_id\n1,1,1\n",
		"sku_info.csv":     "id,sku_name,create_time\n1,Pen,2025-01-01\n",
	})
	shoptest.Load(t, p, folder)
	flow := func() []string { return rows(t, p, "order-flow sort=order", "placed,amount,paid,cancelled,finished") }
	before := flow()
	write(t, folder, "order_info.csv", orderHeader+`1,10,1001,2025-03-02 10:00:00,
2,20,1001,2025-03-01 10:00:00,
3,30,1004,2025-03-01 10:00:00,2025-03-02 11:00:00
`)
	write(t, folder, "sku_info.csv", "id,sku_name,create_time\n1,Quill,\n")
	assert.EqualValues(t, 2, shoptest.Load(t, p, folder).Number)
	assert.Equal(t, []string{
		"2025-03-02T10:00:00Z,10.00,null,null,null", "2025-03-01T10:00:00Z,20.00,null,null,null",
		"2025-03-01T10:00:00Z,30.00,2025-03-01T11:00:00Z,null,2025-03-02T11:00:00Z",
	}, flow())
	assert.Equal(t, []string{"Quill"}, rows(t, p, "summary subject=sku", "sku"))
	assert.Zero(t, shoptest.Load(t, p, folder).Number)

	// Elsewhere lies an export of an earlier day, in which one row has kept its times.
	other := shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": orderHeader + "2,21,1001,2025-03-01 10:00:00,\n3,99,1001,2025-03-01 10:00:00,\n",
	}))
	assert.Equal(t, 1, other.Tables[0].Older)
	assert.Equal(t, []string{"61.00"}, rows(t, p, "orders", "amount"))

	unload(t, p, 2)
	unload(t, p, 3)
	assert.Equal(t, before, flow())
	assert.Equal(t, []string{"Pen"}, rows(t, p, "products by=sku", "sku"))
}

// exportModel is a load of one day's file. An amount of 0 is an empty cell.
type exportModel struct {
	number  uint64
	day     calendar.Day
	amounts map[int]int
}

// modelAmounts lets a day's later file replace its earlier one, and a later day fill in over an earlier.
func modelAmounts(loads []exportModel) (want []string) {
	for id := range 12 {
		byDay := map[calendar.Day]int{}
		for _, load := range loads {
			delete(byDay, load.day)
			if amount, held := load.amounts[id]; held {
				byDay[load.day] = amount
			}
		}
		amount := "null"
		for _, day := range slices.Sorted(maps.Keys(byDay)) {
			if byDay[day] != 0 {
				amount = fmt.Sprint(byDay[day], ".00")
			}
		}
		if len(byDay) > 0 {
			want = append(want, fmt.Sprint(id, ",", amount))
		}
	}
	return want
}

func TestLoadsAndUndosGiveWhatTheRemainingFilesWould(t *testing.T) {
	t.Parallel()
	p, folders, random := storetest.Project(t, "UTC"), []string{t.TempDir(), t.TempDir()}, rand.New(rand.NewPCG(5, 6))
	var loads []exportModel
	for _, step := range "llllululuu" {
		if step == 'u' {
			i := random.IntN(len(loads))
			unload(t, p, loads[i].number)
			loads = slices.Delete(loads, i, i+1)
		} else {
			load := exportModel{day: calendar.Day(20150 + random.IntN(2)), amounts: map[int]int{}}
			file := "id,total_amount,create_time\n"
			for _, id := range random.Perm(12)[:9] {
				load.amounts[id] = random.IntN(3)
				file += fmt.Sprintf("%d,%s,2025-03-01\n", id, []string{"", "1", "2"}[load.amounts[id]])
			}
			folder := folders[random.IntN(len(folders))]
			write(t, folder, "order_info.csv", file)
			summary, err := shop.Load(t.Context(), p, folder, shop.Options{Day: load.day})
			require.NoError(t, err)
			load.number = summary.Number
			loads = append(loads, load)
		}
		require.ElementsMatch(t, modelAmounts(loads), rows(t, p, "orders by=order", "order,amount"))
	}
}

func TestUndoingAStrayTableBringsBackTheOrderEvents(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), storetest.Project(t, "UTC")
	storetest.Insert(t, p, schema.Event{
		Time: storetest.At("2025-03-01 10:00:00"), User: "ann", Name: "purchase", Value: 7e6, HasValue: true,
	})
	const header = "id,order_id,total_amount,callback_time\n"
	unreadable, err := shop.Load(ctx, p, shoptest.Folder(t, shoptest.Files{"payment_info.csv": header + "1,1,x,y\n"}),
		shop.Options{})
	require.NoError(t, err)
	assert.Zero(t, unreadable.Number)
	assert.Equal(t, []string{"7.00"}, rows(t, p, "orders", "amount"))

	stray := shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"payment_info.csv": header + "1,1,5,2025-03-01\n"}))
	assert.True(t, stray.EventsSetAside)
	assert.Equal(t, []string{"null,5.00"}, rows(t, p, "orders", "amount,paid_amount"))

	// This is all that an undo leaves if it is killed at once.
	state, err := p.Shop(ctx)
	require.NoError(t, err)
	state.Undoing = stray.Number
	require.NoError(t, p.SaveShop(ctx, state))
	require.NoError(t, derive.RunDerivations(ctx, p))
	assert.Equal(t, []string{"7.00,null"}, rows(t, p, "orders", "amount,paid_amount"))
}

// toFormat1 takes from a shop's tables and notes all that format 1 did not have.
func toFormat1(t *testing.T, p *store.Project) {
	ctx := t.Context()
	tables, err := p.DB.Tables(ctx)
	require.NoError(t, err)
	for _, table := range tables {
		if slices.Contains(table.Columns, "export_day") {
			require.NoError(t, p.DB.ExecAll(ctx,
				"CREATE TABLE old AS "+table.Name+
					" ENGINE = ReplacingMergeTree(version) PRIMARY KEY id ORDER BY (id, digest)",
				"ALTER TABLE old DROP COLUMN load, DROP COLUMN origin, DROP COLUMN export_day, DROP COLUMN overrides, "+
					"DROP COLUMN bucket",
				"INSERT INTO old SELECT * EXCEPT (load, origin, export_day, overrides, bucket) FROM "+table.Name,
				"DROP TABLE "+table.Name, "RENAME TABLE old TO "+table.Name))
		}
	}
	state, err := p.Shop(ctx)
	require.NoError(t, err)
	require.NoError(t, p.DB.ExecAll(ctx, "TRUNCATE shop_loads", "TRUNCATE loads", "TRUNCATE shop_notes",
		"INSERT INTO shop_due (source) VALUES ('*')"))
	require.NoError(t, p.SaveShop(ctx, store.Shop{Loaded: state.Loaded}))
}

func TestFormat1KeepsItsNumbersUntilTheyAreCorrected(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), storetest.Project(t, "Asia/Shanghai")
	const header = "id,total_amount,create_time,province_id\n"
	folder := shoptest.Folder(t, shoptest.Files{
		"order_info_2025-03-01.csv": header + "1,5,2025-03-01,north\n2,7,2025-03-01,south\n",
		"order_info_2025-03-02.csv": header + "1,6,2025-03-01,\n",
	})
	shoptest.Load(t, p, folder)
	toFormat1(t, p)
	require.NoError(t, derive.RunDerivations(ctx, p))
	ask := func() []string { return rows(t, p, "orders by=province", "province,amount") }
	assert.Equal(t, []string{"south,7.00", "north,6.00"}, ask())

	state, err := p.Shop(ctx)
	require.NoError(t, err)
	state.HasTables = false // as if the upgrade had been killed before its last step
	require.NoError(t, p.SaveShop(ctx, state))
	write(t, folder, "order_info_2025-03-01.csv", header+"1,5,2025-03-01,north\n2,8,2025-02-01,\n")
	assert.EqualValues(t, 2, shoptest.Load(t, p, folder).Number)
	assert.Equal(t, []string{",8.00", "north,6.00"}, ask())
	unload(t, p, 2)
	assert.Equal(t, []string{"south,7.00", "north,6.00"}, ask())
	unload(t, p, 1)
	assert.Empty(t, ask())
	loads, err := shop.Loads(ctx, p, 9, 9)
	require.NoError(t, err)
	assert.Empty(t, loads)
}

func TestBareDatesSurviveAChangeOfZone(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": orderHeader + "1,5,1002,2025-03-01,2025-03-02T02:00:00Z\n2,5,1001,2025-03-03,\n",
	}))
	require.NoError(t, rebuild.InTimezone(t.Context(), p, "America/New_York"))
	moved, err := p.Store.Project(t.Context(), p.Name)
	require.NoError(t, err)
	assert.Equal(t, []string{"2025-03-01T00:00:00-05:00,2025-03-01T21:00:00-05:00", "2025-03-03T00:00:00-05:00,null"},
		rows(t, moved, "order-flow", "placed,paid"))
}

func TestReportsSayThatAScheduleIsFailing(t *testing.T) {
	t.Parallel()
	p, folder := storetest.Project(t, "UTC"), t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	opened := 0
	require.NoError(t, shop.KeepLoading(ctx, []config.Shop{{Source: folder, Schedule: "@every 1s"}},
		func(context.Context, string) (*store.Project, error) {
			if opened++; opened == 3 {
				stop()
			}
			return p, nil
		}))
	stop()
	notes := func() string { return fmt.Sprint(reporttest.Run(t, p, "orders").Meta.Notes) }
	assert.Contains(t, notes(), "The scheduled load of the shop is failing")

	write(t, folder, "order_info.csv", orderHeader+"1,5,1001,2025-03-01,\n")
	shoptest.Load(t, p, folder)
	assert.NotContains(t, notes(), "failing")
}
