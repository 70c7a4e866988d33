-- What each load of a shop has read. An origin is a file of one export day, or a table in MySQL.
CREATE TABLE IF NOT EXISTS shop_loads (
    load UInt64,
    origin UInt64,
    source String,
    table_name LowCardinality(String),
    columns Array(String),
    rows UInt64,
    rejected UInt64,
    stored DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree ORDER BY (load, origin, table_name)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- An unpriced fact has no known amount, and holds 0 in its place.
ALTER TABLE order_facts ADD COLUMN IF NOT EXISTS unpriced Bool;
ALTER TABLE line_facts ADD COLUMN IF NOT EXISTS unpriced Bool;
ALTER TABLE payment_facts ADD COLUMN IF NOT EXISTS unpriced Bool;

CREATE OR REPLACE VIEW orders AS
SELECT day, time, order_id, buyer_id, user, status, province, payment_way, currency,
    if(unpriced, NULL, f.amount) AS amount, original_amount, discount,
    paid_at, cancelled_at, finished_at, refunded_at,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM order_facts AS f;

CREATE OR REPLACE VIEW order_lines AS
SELECT day, time, order_id, buyer_id, user, status, currency, sku_id, sku, spu, brand, category1, category2, category3,
    activity, coupon, units, if(unpriced, NULL, f.amount) AS amount, original_amount
FROM line_facts AS f;

CREATE OR REPLACE VIEW payments AS
SELECT day, time, order_id, buyer_id, user, kind, closed AS confirmed, payment_type, currency,
    if(unpriced, NULL, f.amount) AS amount
FROM payment_facts AS f;

-- Failed payments, repeated lines and negative refunds were counted, so all facts are built again.
INSERT INTO shop_due (source) SELECT '*' FROM shop_notes WHERE key = 'shop' LIMIT 1
