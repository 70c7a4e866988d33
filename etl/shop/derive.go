package shop

import (
	"context"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

const derivation = "shop"

// Derivation keeps the commerce facts up to date.
var Derivation = store.Derivation{Name: derivation, Every: 5 * time.Second, Run: derive, Upgrades: true}

// locked runs work with the lock under which the derivation runs, after ending what a dead holder left running.
func locked(ctx context.Context, project *store.Project, work func(context.Context) error) error {
	return project.Store.Locked(ctx, project.DB.Name()+"."+derivation, func() error {
		if _, err := project.Current(ctx); err != nil {
			return err
		}
		ctx, err := takeOver(ctx, project)
		if err != nil {
			return err
		}
		return work(ctx)
	})
}

// takeOver ends the queries of an interrupted load or build, and tags those that follow so that they can be ended in
// turn.
func takeOver(ctx context.Context, project *store.Project) (context.Context, error) {
	tag := derivation + " " + project.DB.Name()
	err := project.DB.KillTagged(clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": ""}), tag)
	return clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": tag}), err
}

// currentShop describes the shop, after finishing an upgrade or an undo that is under way.
func currentShop(ctx context.Context, project *store.Project) (store.Shop, error) {
	shop, err := project.Shop(ctx)
	unnumbered := len(shop.Loaded) > 0 && !shop.HasTables
	if err != nil || !unnumbered && shop.Undoing == 0 {
		return shop, err
	}
	if ctx, err = takeOver(ctx, project); err != nil {
		return shop, err
	}
	if unnumbered {
		return numberFormat1(ctx, project, shop)
	}
	return finishUndo(ctx, project, shop)
}

// derive follows the order events, and builds whatever is due, be it from them or from an interrupted load.
func derive(ctx context.Context, project *store.Project) error {
	shop, err := currentShop(ctx, project)
	if err == nil && shop.FromEvents() {
		err = project.BetweenMoves(ctx, func() error { return copyOrderEvents(ctx, project, &shop) })
	}
	if err != nil {
		return err
	}
	var due []string
	if err := project.DB.Scan(ctx, "SELECT groupUniqArray(toString(source)) FROM shop_due", nil,
		&due); err != nil || len(due) == 0 {
		return err
	}
	if ctx, err = takeOver(ctx, project); err != nil {
		return err
	}
	return publish(ctx, project, shop, due)
}

func publish(ctx context.Context, project *store.Project, shop store.Shop, due []string) error {
	families, prepare := []*family{tableOrders}, dropOrderEvents
	if shop.FromEvents() {
		families[0], prepare = eventOrders, createOrderEvents
	}
	if err := prepare(ctx, project.DB); err != nil {
		return err
	}
	if shop.HasTables {
		families = append(families, actions)
	}
	for _, f := range families {
		if err := (builder{project, f, shop}).build(ctx, due); err != nil {
			return err
		}
	}
	if err := describeFacts(ctx, project, shop); err != nil {
		return err
	}
	return project.DB.Exec(ctx, "TRUNCATE TABLE shop_due")
}

// describeFacts notes what reports must know before they write their SQL.
func describeFacts(ctx context.Context, project *store.Project, shop store.Shop) error {
	shop.Orphans, shop.EventKinds, shop.Currencies, shop.Unpriced = nil, nil, nil, false
	err := project.DB.Scan(ctx, `
		SELECT sumMap(map(toString(source), rows)), assumeNotNull((
			SELECT count() FROM merge('^(order|line|payment)_facts$') WHERE unpriced))
		FROM orphan_facts`, nil, &shop.Orphans, &shop.WithoutAmount)
	if err == nil && shop.FromEvents() {
		err = project.DB.Scan(ctx, `
			SELECT arraySort(groupUniqArray(toString(kind))), arraySort(groupUniqArrayIf(toString(currency), counts)),
				toBool(assumeNotNull((SELECT count() > 0 AND count(value) = 0 FROM order_events WHERE kind = 'order')))
			FROM (
				SELECT 'order' AS kind, currency, true AS counts FROM order_facts GROUP BY currency
				UNION ALL SELECT kind, currency, max(amount != 0) FROM payment_facts GROUP BY kind, currency
				UNION ALL SELECT arrayJoin(['payment', 'refund']), '', false
					FROM (SELECT DISTINCT status FROM order_events)
					WHERE `+schema.OrderStages.SQL("status", "''")+` != '')`,
			nil, &shop.EventKinds, &shop.Currencies, &shop.Unpriced)
	}
	if err != nil {
		return err
	}
	return project.SaveShop(ctx, shop)
}

func markAllDue(ctx context.Context, db *clickhouse.Database) error {
	return db.Insert(ctx, "shop_due (source)", []any{everything})
}
