-- The facts that commerce reports read. Package etl/shop builds them, from business tables or from events.
-- A buyer is the account where there is one, else the event's user. The column user is 0 for business tables.

CREATE TABLE IF NOT EXISTS order_facts (
    day Date, time DateTime64(3, 'UTC'), order_id String,
    buyer UInt64, buyer_id String, user UInt64,
    status LowCardinality(String), province LowCardinality(String), payment_way LowCardinality(String),
    gender LowCardinality(String), user_level LowCardinality(String), currency LowCardinality(String),
    platform LowCardinality(String) CODEC(ZSTD(1)),
    os LowCardinality(String) CODEC(ZSTD(1)),
    os_version LowCardinality(String) CODEC(ZSTD(1)),
    version LowCardinality(String) CODEC(ZSTD(1)),
    channel LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    region LowCardinality(String) CODEC(ZSTD(1)),
    city LowCardinality(String) CODEC(ZSTD(1)),
    device_brand LowCardinality(String) CODEC(ZSTD(1)),
    device_model LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    amount Decimal(18, 6), original_amount Decimal(18, 6), discount Decimal(18, 6),
    paid_at Nullable(DateTime64(3, 'UTC')), cancelled_at Nullable(DateTime64(3, 'UTC')),
    finished_at Nullable(DateTime64(3, 'UTC')), refund_requested_at Nullable(DateTime64(3, 'UTC')),
    refunded_at Nullable(DateTime64(3, 'UTC')), expires_at Nullable(DateTime64(3, 'UTC')),
    -- When the first payment was confirmed.
    callback_at Nullable(DateTime64(3, 'UTC'))
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, buyer)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS line_facts (
    day Date, time DateTime64(3, 'UTC'), order_id String,
    buyer UInt64, buyer_id String, user UInt64,
    status LowCardinality(String), province LowCardinality(String), payment_way LowCardinality(String),
    gender LowCardinality(String), user_level LowCardinality(String), currency LowCardinality(String),
    platform LowCardinality(String) CODEC(ZSTD(1)),
    os LowCardinality(String) CODEC(ZSTD(1)),
    os_version LowCardinality(String) CODEC(ZSTD(1)),
    version LowCardinality(String) CODEC(ZSTD(1)),
    channel LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    region LowCardinality(String) CODEC(ZSTD(1)),
    city LowCardinality(String) CODEC(ZSTD(1)),
    device_brand LowCardinality(String) CODEC(ZSTD(1)),
    device_model LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    id String, order_key UInt64 DEFAULT xxh3(order_id),
    sku_id LowCardinality(String), sku LowCardinality(String), spu LowCardinality(String), brand LowCardinality(String),
    category1 LowCardinality(String), category2 LowCardinality(String), category3 LowCardinality(String),
    -- Bit n marks one line of each order for each value of store.OrderedOnce[n], so orders are counted without a set.
    firsts UInt16,
    source_type LowCardinality(String), activity LowCardinality(String), rule LowCardinality(String),
    coupon_id LowCardinality(String), coupon LowCardinality(String),
    units Decimal(18, 6), amount Decimal(18, 6), original_amount Decimal(18, 6),
    activity_discount Decimal(18, 6), coupon_discount Decimal(18, 6),
    -- Both are zero while the order has no confirmed payment.
    paid_day Date, paid_time DateTime64(3, 'UTC'),
    INDEX paid_days paid_day TYPE minmax GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, buyer)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Payments and refund payments. The time is that of the callback, and until there is one, of the request.
CREATE TABLE IF NOT EXISTS payment_facts (
    day Date, time DateTime64(3, 'UTC'), order_id String,
    buyer UInt64, buyer_id String, user UInt64,
    status LowCardinality(String), province LowCardinality(String), payment_way LowCardinality(String),
    gender LowCardinality(String), user_level LowCardinality(String), currency LowCardinality(String),
    platform LowCardinality(String) CODEC(ZSTD(1)),
    os LowCardinality(String) CODEC(ZSTD(1)),
    os_version LowCardinality(String) CODEC(ZSTD(1)),
    version LowCardinality(String) CODEC(ZSTD(1)),
    channel LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    region LowCardinality(String) CODEC(ZSTD(1)),
    city LowCardinality(String) CODEC(ZSTD(1)),
    device_brand LowCardinality(String) CODEC(ZSTD(1)),
    device_model LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    kind LowCardinality(String), id String, closed Bool, created_at Nullable(DateTime64(3, 'UTC')),
    payment_type LowCardinality(String), payment_status LowCardinality(String),
    sku_id LowCardinality(String), sku LowCardinality(String), amount Decimal(18, 6)
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (kind, day)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The time is that of the claim.
CREATE TABLE IF NOT EXISTS coupon_facts (
    day Date, time DateTime64(3, 'UTC'), id String, order_id String, buyer UInt64, buyer_id String,
    coupon_id LowCardinality(String), coupon LowCardinality(String), status LowCardinality(String),
    claimed_at Nullable(DateTime64(3, 'UTC')), ordered_at Nullable(DateTime64(3, 'UTC')),
    used_at Nullable(DateTime64(3, 'UTC')), expires_at Nullable(DateTime64(3, 'UTC'))
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY day
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Carts, favourites, reviews and refund requests. The code is a review's grade or a refund's reason.
CREATE TABLE IF NOT EXISTS action_facts (
    day Date, time DateTime64(3, 'UTC'), kind LowCardinality(String), id String, order_id String,
    buyer UInt64, buyer_id String,
    sku_id LowCardinality(String), sku LowCardinality(String), brand LowCardinality(String), code LowCardinality(String),
    units Nullable(Decimal(18, 6)), amount Nullable(Decimal(18, 6)), ended_at Nullable(DateTime64(3, 'UTC'))
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (kind, day)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Rows of business tables that belong to no known order. They have no day.
CREATE TABLE IF NOT EXISTS orphan_facts (
    day Date, source LowCardinality(String), order_id String, rows UInt64
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY source
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Rows whose facts must be built again. They are noted here before the rows themselves change.
CREATE TABLE IF NOT EXISTS shop_due (
    source LowCardinality(String), id String
) ENGINE = MergeTree ORDER BY source
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Small JSON documents: what the shop holds, and how far each source has been read.
CREATE TABLE IF NOT EXISTS shop_notes (
    key String, version UInt64, body String
) ENGINE = ReplacingMergeTree(version) ORDER BY key
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
