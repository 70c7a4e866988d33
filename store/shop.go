package store

import (
	"context"
	"encoding/json"
	"slices"

	"footfall/store/clickhouse"
)

// OrderedOnce lists the columns of line_facts that have a bit in its column firsts.
var OrderedOnce = []string{"sku_id", "sku", "spu", "brand", "category1", "category2", "category3"}

// Shop says what the commerce facts of a project were made from.
type Shop struct {
	// Loaded names the business tables that have been read, and their columns as table.column.
	Loaded []string `json:"loaded"`
	// OrderEvents replaces the usual names of the events that are orders.
	OrderEvents []string `json:"order_events"`
	// EventKinds says which of order, payment and refund have come as events.
	EventKinds []string `json:"event_kinds"`
	Currencies []string `json:"currencies"`
	// Unpriced says that there are order events, and that none has a value.
	Unpriced bool `json:"unpriced"`
	// Orphans counts, for each business table, the rows that belong to no known order.
	Orphans map[string]uint64 `json:"orphans"`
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
