package shop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/store"
)

// format1Origin is that of all rows that format 1 stored. Their column load holds 0, which no later load precedes.
const format1Origin = 0

// numberFormat1 makes one load of all that format 1 stored, which can then be corrected and undone like any other.
// No migration can, because most projects lack the tables. It can be repeated from any point.
func numberFormat1(ctx context.Context, project *store.Project, shop store.Shop) (store.Shop, error) {
	db := project.DB
	var number uint64
	err := db.Scan(ctx, "SELECT max(load) FROM shop_loads", nil, &number)
	if err == nil && number == 0 {
		number, err = newLoadNumber(ctx, project)
	}
	if err != nil {
		return shop, err
	}
	var records [][]any
	for _, t := range tables {
		rows, err := addReadingColumns(ctx, project, t)
		if err != nil {
			return shop, err
		}
		names := slices.DeleteFunc(slices.Clone(shop.Loaded), func(name string) bool {
			return name != t.name && !strings.HasPrefix(name, t.name+".")
		})
		if len(names) > 0 {
			records = append(records,
				[]any{number, uint64(format1Origin), "Tables loaded before the upgrade", t.name, names, rows,
					uint64(0)})
		}
	}
	if err := insertRecords(ctx, db, records...); err != nil {
		return shop, err
	}
	shop.HasTables = true
	return shop, project.SaveShop(ctx, shop)
}

// addReadingColumns knows the exports that named a day by their time, which is that day's last millisecond.
func addReadingColumns(ctx context.Context, project *store.Project, t *table) (rows uint64, err error) {
	err = project.DB.Exec(ctx, fmt.Sprintf("ALTER TABLE %s %s, MODIFY ORDER BY %s",
		t.raw(), joinOver(readingColumns, "ADD COLUMN IF NOT EXISTS %s", ", "), readingKey))
	if err != nil {
		return 0, err
	}
	const exported = "toDateTime(intDiv(exported, 1000), 'UTC')"
	err = project.DB.Rewrite(ctx, t.raw(), "UPDATE export_day = toUInt16("+project.LocalDaySQL(exported)+")",
		fmt.Sprintf("exported %% 1000 = 999 AND (%s + 1) %% %d = 0",
			project.LocalSecondSQL(exported), calendar.SecondsPerDay))
	if err != nil {
		return 0, err
	}
	err = project.DB.Scan(ctx, "SELECT count() FROM "+t.raw(), nil, &rows)
	return rows, err
}
