package shop

import (
	"context"
	"fmt"

	"footfall/store"
	"footfall/store/clickhouse"
)

// Unload undoes a load of business tables, and reports whether there is one with that number.
// If it is interrupted, the next load or serve finishes it.
func Unload(ctx context.Context, project *store.Project, number uint64) (found bool, err error) {
	if found, err = project.DB.HasRows(ctx, "shop_loads", fmt.Sprint("load = ", number)); err != nil || !found {
		return false, err
	}
	return true, locked(ctx, project, func(ctx context.Context) error {
		shop, err := currentShop(ctx, project)
		if err != nil {
			return err
		}
		shop.Undoing = number
		if err := project.SaveShop(ctx, shop); err != nil {
			return err
		}
		return derive(ctx, project)
	})
}

// undoneOrigin is an origin that the undone load has read.
type undoneOrigin struct {
	Key   uint64 `ch:"origin"`
	Table string `ch:"table_name"`
	// Heir is the next load that read the origin, or 0.
	Heir uint64 `ch:"heir"`
}

// finishUndo removes the load that shop.Undoing names. It can be repeated from any point.
func finishUndo(ctx context.Context, project *store.Project, shop store.Shop) (store.Shop, error) {
	db, undone := project.DB, fmt.Sprint("load = ", shop.Undoing)
	origins, err := clickhouse.Select[undoneOrigin](ctx, db, fmt.Sprintf(`
		SELECT origin, toString(t) AS table_name, minIf(load, load > %d) AS heir
		FROM (SELECT origin, load, table_name AS t FROM shop_loads) GROUP BY origin, t HAVING max(%s)`,
		shop.Undoing, undone))
	if err != nil {
		return shop, err
	}
	if err := markAllDue(ctx, db); err != nil {
		return shop, err
	}
	readings := map[string]string{}
	for _, o := range origins {
		raw := tableNamed(o.Table).raw()
		if readings[raw] = undone; o.Key == format1Origin {
			readings[raw] = "load = 0"
		}
		if err := o.handOver(ctx, project, undone); err != nil {
			return shop, err
		}
	}
	for raw, condition := range readings {
		if err := db.Rewrite(ctx, raw, "DELETE", condition); err != nil {
			return shop, err
		}
	}
	if err := db.Rewrite(ctx, "shop_loads", "DELETE", undone); err != nil {
		return shop, err
	}
	shop.Undoing, shop.Loaded = 0, nil
	err = db.Scan(ctx, "SELECT arraySort(groupUniqArrayArray(columns)) FROM shop_loads", nil, &shop.Loaded)
	if err != nil {
		return shop, err
	}
	// Events may be orders again, and their copy was dropped when the tables came.
	if err := project.WriteShopNote(ctx, "events", eventProgress{}); err != nil {
		return shop, err
	}
	return shop, project.SaveShop(ctx, shop)
}

// handOver gives the heir the rows that it read too, but did not store because they were unchanged.
// It also forgets how the origin looked, so that the next load reads it whole.
func (o undoneOrigin) handOver(ctx context.Context, project *store.Project, undone string) error {
	if err := project.WriteShopNote(ctx, noteOf(o.Key), nil); err != nil || o.Heir == 0 {
		return err
	}
	return project.DB.Exec(ctx, fmt.Sprintf(`
		INSERT INTO %[1]s SELECT * REPLACE (%[2]d AS load) FROM (
			SELECT * FROM %[1]s WHERE origin = %[3]d AND %[4]s
				AND id NOT IN (SELECT id FROM %[1]s WHERE origin = %[3]d AND load = %[2]d))`,
		tableNamed(o.Table).raw(), o.Heir, o.Key, undone))
}

// noteOf names the note that lets a load pass over what is unchanged in an origin.
func noteOf(origin uint64) string { return fmt.Sprint("origin ", origin) }
