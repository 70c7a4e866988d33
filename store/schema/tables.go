package schema

// OrdersTable holds the versions of a shop's orders.
const OrdersTable = "shop_order_info"

// LayoutTable lists the columns that properties have in events and events_by_name, which no migration knows.
const LayoutTable = "property_columns"

// HeldTable keeps the events that files hold but that do not count.
const HeldTable = "held_events"

// The personal columns that many tables have.
var (
	user    = Personal{"user", UserKey}
	visitor = Personal{"visitor", UserKey}
	userID  = Personal{"user_id", PersonID}
	account = Personal{"account", PersonID}
	buyerID = Personal{"buyer_id", PersonID}
	orderID = Personal{"order_id", OrderID}
)

// Tables declares every table and view of a project's database.
var Tables = []Table{
	// Events, and what materialized views make of them.
	{Name: "events", ShardKey: "user", Flags: Rebuilt, Personal: []Personal{user, userID, account}},
	{Name: "activity", ShardKey: "user", Flags: Rebuilt, Personal: []Personal{user}},
	{Name: "user_days", ShardKey: "user", Flags: Rebuilt | MergedAfterLoad, Personal: []Personal{user}},
	{Name: "first_events", ShardKey: "user", Flags: Rebuilt | MergedAfterLoad, Personal: []Personal{user}},
	{Name: "day_masks", ShardKey: "user", Flags: Rebuilt | MergedAfterLoad, Personal: []Personal{user}},
	{Name: "passive_seen"},
	{Name: "activity_view", ShardKey: "user", Flags: View},
	{Name: "user_days_view", ShardKey: "user", Flags: View},
	{Name: "first_events_view", ShardKey: "user", Flags: View},
	{Name: "day_masks_view", ShardKey: "user", Flags: View},

	// Writing and loading.
	{Name: "journal", Flags: Rebuilt},
	{Name: "loads"},
	{Name: "spans", Flags: Batched},
	{Name: "rejects", Flags: Batched},
	{Name: "open_rejects", Flags: View},
	{Name: "drained", Flags: Batched},
	{Name: "overlaps"},
	{Name: "overlaps_due", Flags: Batched},
	{Name: "replacements", Flags: Batched},
	{Name: HeldTable, ShardKey: "user", Flags: Batched, Personal: []Personal{user, userID, account}},
	{Name: "held_links", Flags: Batched, Personal: []Personal{visitor, user, userID}},
	{Name: "held_traits", Flags: Batched, Personal: []Personal{user}},

	// Sessions and hourly sums.
	{Name: "session_rows", ShardKey: "user", Flags: Rebuilt | BuiltWithSessions, Personal: []Personal{user}},
	{Name: "user_hours", ShardKey: "user", Flags: Rebuilt | BuiltWithSessions, Personal: []Personal{user}},
	{Name: "hour_sums", Flags: Rebuilt | BuiltWithSessions},
	{Name: "session_patches", Flags: Rebuilt | BuiltWithSessions, Personal: []Personal{user}},
	{Name: "session_manifests", Flags: Rebuilt},

	// Properties, and the copy and sums by event.
	{Name: LayoutTable},
	{Name: "events_by_name", ShardKey: "user", Flags: Rebuilt | BuiltWithProperties, Personal: []Personal{user}},
	{Name: "event_sums", Flags: Rebuilt | BuiltWithProperties},
	{Name: "property_sums", Flags: Rebuilt | BuiltWithProperties},
	{Name: "property_counts", Flags: Rebuilt | BuiltWithProperties},
	{Name: "property_manifests", Flags: Rebuilt},

	// People.
	{Name: "known_users", Flags: Batched, Personal: []Personal{user}},
	{Name: "links", Flags: Batched, Personal: []Personal{visitor, user, userID}},
	{Name: "owners", Flags: Batched, Personal: []Personal{visitor, user, userID}},
	{Name: "links_applied"},
	{Name: "traits", Flags: Batched, Personal: []Personal{user}},
	{Name: "user_traits", Personal: []Personal{user}},
	{Name: "segment_members", Personal: []Personal{user}},
	{Name: "erased"},

	// Lookup tables.
	{Name: "lookup_values", Flags: Batched},
	{Name: "held_lookup_values", Flags: Batched},
	{Name: "lookup_tables"},
	{Name: "lookup_cells", Personal: []Personal{{"key", LookupKey}}},

	// Commerce.
	{Name: "order_facts", Flags: Rebuilt, Personal: []Personal{orderID, buyerID, user}},
	{Name: "line_facts", Flags: Rebuilt, Personal: []Personal{orderID, buyerID, user}},
	{Name: "payment_facts", Flags: Rebuilt, Personal: []Personal{orderID, buyerID, user}},
	{Name: "coupon_facts", Flags: Rebuilt, Personal: []Personal{orderID, buyerID}},
	{Name: "action_facts", Flags: Rebuilt, Personal: []Personal{orderID, buyerID}},
	{Name: "orphan_facts", Flags: Rebuilt, Personal: []Personal{orderID}},
	{Name: "shop_due"},
	{Name: "shop_notes"},
	{Name: "shop_loads"},

	// What package etl/shop makes when it first needs it.
	{Name: "order_events", Flags: Rebuilt, Personal: []Personal{orderID, buyerID, user}},
	{Name: "shop_stale"},
	{Name: OrdersTable, Personal: []Personal{{"id", OrderID}, userID}},
	{Name: "shop_order_detail", Personal: []Personal{orderID}},
	{Name: "shop_order_status_log", Personal: []Personal{orderID}},
	{Name: "shop_order_detail_activity", Personal: []Personal{orderID}},
	{Name: "shop_order_detail_coupon", Personal: []Personal{orderID}},
	{Name: "shop_payment_info", Personal: []Personal{orderID, userID}},
	{Name: "shop_refund_payment", Personal: []Personal{orderID}},
	{Name: "shop_order_refund_info", Personal: []Personal{orderID, userID}},
	{Name: "shop_coupon_use", Personal: []Personal{orderID, userID}},
	{Name: "shop_cart_info", Personal: []Personal{userID}},
	{Name: "shop_comment_info", Personal: []Personal{orderID, userID}},
	{Name: "shop_favor_info", Personal: []Personal{userID}},
	{Name: "shop_user_info", Personal: []Personal{{"id", PersonID}}},
	{Name: "shop_sku_info"},
	{Name: "shop_spu_info"},
	{Name: "shop_base_trademark"},
	{Name: "shop_base_category1"},
	{Name: "shop_base_category2"},
	{Name: "shop_base_category3"},
	{Name: "shop_base_province"},
	{Name: "shop_activity_info"},
	{Name: "shop_activity_rule"},
	{Name: "shop_coupon_info"},

	// What footfall sql offers besides events.
	{Name: "sessions", Flags: View},
	{Name: "users", Flags: View},
	{Name: "user_properties", Flags: View},
	{Name: "lookups", Flags: View},
	{Name: "orders", Flags: View},
	{Name: "order_lines", Flags: View},
	{Name: "payments", Flags: View},
}
