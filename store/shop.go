package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/store/clickhouse"
)

// OrderedOnce lists the columns of line_facts that have a bit in its column firsts.
var OrderedOnce = []string{"sku_id", "sku", "spu", "brand", "category1", "category2", "category3"}

// Shop says what the commerce facts of a project were made from.
type Shop struct {
	// Loaded names the business tables that have been read, and their columns as table.column.
	Loaded []string `json:"loaded"`
	// HasTables says that the tables of readings exist, with the number of its load in each row.
	HasTables bool `json:"has_tables"`
	// Reloaded names the tables of readings that more than one load has written to.
	Reloaded []string `json:"reloaded"`
	// Shortened names those of them from which a load has removed rows.
	Shortened []string `json:"shortened"`
	// Undoing is the number of a load whose removal has begun, or that is in the middle of a correction.
	Undoing uint64 `json:"undoing"`
	// Failures holds the scheduled sources whose latest load failed, by name.
	Failures map[string]ShopFailure `json:"failures"`
	// OrderEvents replaces the usual names of the events that are orders.
	OrderEvents []string `json:"order_events"`
	// RevenueEvents are those in which Amplitude and Mixpanel have revenue.
	RevenueEvents []RevenueEvent `json:"revenue_events"`
	// RivalRevenue says that Mixpanel has revenue in several kinds of order event, of which one counts.
	RivalRevenue bool `json:"rival_revenue"`
	// Currency is that of the amounts which name none.
	Currency string `json:"currency"`
	// EventKinds says which of order, payment and refund have come as events.
	EventKinds []string `json:"event_kinds"`
	Currencies []string `json:"currencies"`
	// Unpriced says that there are order events, and that none has a value.
	Unpriced bool `json:"unpriced"`
	// WithoutAmount counts the orders, lines, payments and refunds whose amount is unknown.
	WithoutAmount uint64 `json:"without_amount"`
	// Orphans counts, for each business table, the rows that belong to no known order.
	Orphans map[string]uint64 `json:"orphans"`
}

// RevenueEvent is a name under which another tool has revenue, with a day on which it has.
type RevenueEvent struct {
	Tool string `ch:"tool" json:"tool"`
	Name string `ch:"name" json:"name"`
	Day  int32  `ch:"first_day" json:"day"`
}

// Is reports whether both are one tool's one event.
func (e RevenueEvent) Is(other RevenueEvent) bool {
	return e.Tool == other.Tool && strings.EqualFold(e.Name, other.Name)
}

// ShopFailure describes a scheduled load that keeps failing.
type ShopFailure struct {
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
	// Retry is when the next attempt is due.
	Retry time.Time `json:"retry"`
}

// Failing leaves out the failures whose next attempt is a day overdue, as their source is no longer scheduled.
func (s Shop) Failing(now time.Time) map[string]ShopFailure {
	failing := maps.Clone(s.Failures)
	maps.DeleteFunc(failing, func(_ string, f ShopFailure) bool { return now.Sub(f.Retry) > 24*time.Hour })
	return failing
}

// IsRemoval is the condition that a row among the readings takes away those that its origin gave in earlier loads.
// Any other with a digest of 0 only notes that a row has left its origin, or cannot be read there.
const IsRemoval = "(digest = 0 AND changed = 0 AND exported != 0)"

// Readings is SQL for the readings of a business table's rows, of the ids that meet a condition. The column replaced
// marks those that a later load has read again for the same export day, has overridden whatever their day, or has
// removed. An id whose every reading is removed is left out.
func (s Shop) Readings(table, condition string) string {
	const replaced = `load < max(%s * overrides) OVER (PARTITION BY id)
		OR export_day != 0 AND load < max(%[1]s) OVER (PARTITION BY id, export_day)`
	switch {
	case slices.Contains(s.Shortened, table):
		return fmt.Sprintf(`(
			SELECT *, removed OR %s AS replaced FROM (
				SELECT *, version, load < max(load * %s) OVER (PARTITION BY id, origin) AS removed FROM %s WHERE %s)
			WHERE digest != 0 QUALIFY NOT min(removed) OVER (PARTITION BY id))`,
			fmt.Sprintf(replaced, "load * (NOT removed)"), IsRemoval, table, condition)
	case slices.Contains(s.Reloaded, table):
		return fmt.Sprintf("(SELECT *, version, %s AS replaced FROM %s WHERE digest != 0 AND (%s))",
			fmt.Sprintf(replaced, "load"), table, condition)
	}
	return fmt.Sprintf("(SELECT *, version, false AS replaced FROM %s WHERE %s)", table, condition)
}

// Has reports whether a business table, or a table.column, has been read.
func (s Shop) Has(name string) bool { return slices.Contains(s.Loaded, name) }

// FromEvents reports whether orders come from events, as they do until an order table is loaded.
func (s Shop) FromEvents() bool {
	return !slices.ContainsFunc([]string{"order_info", "order_detail", "payment_info", "refund_payment"}, s.Has)
}

// Shop returns what is known about the project's shop.
func (p *Project) Shop(ctx context.Context) (shop Shop, err error) {
	err = p.ReadShopNote(ctx, "shop", &shop)
	return shop, err
}

// SaveShop stores what Shop returns.
func (p *Project) SaveShop(ctx context.Context, shop Shop) error {
	return p.WriteShopNote(ctx, "shop", shop)
}

// ReadShopNote decodes the document under key into target, which it leaves alone if there is none.
// Notes live in the project's database, so that they are backed up and dropped with the facts they describe.
func (p *Project) ReadShopNote(ctx context.Context, key string, target any) error {
	body := "null"
	err := p.DB.Scan(ctx, "SELECT body FROM shop_notes WHERE key = @key ORDER BY version DESC LIMIT 1",
		[]any{clickhouse.Named("key", key)}, &body)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(body), target)
}

// WriteShopNote stores a document under key.
func (p *Project) WriteShopNote(ctx context.Context, key string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return p.DB.Exec(ctx,
		"INSERT INTO shop_notes SELECT @key, max(version) + 1, @body FROM shop_notes WHERE key = @key",
		clickhouse.Named("key", key), clickhouse.Named("body", string(body)))
}
