-- The alias is replaced whenever a property gets columns, so that it always rebuilds the whole map.
ALTER TABLE events ADD COLUMN IF NOT EXISTS props Map(LowCardinality(String), String) ALIAS other_props;

-- Writing a part takes two buffers of this size for each file, and properties bring hundreds of files.
ALTER TABLE events MODIFY SETTING max_compress_block_size = 65536;

-- Here any event may begin a session, so that one query reads this table and events_by_name.
ALTER TABLE events ADD COLUMN IF NOT EXISTS is_opening Bool ALIAS true;

-- The properties that have columns of their own in events and events_by_name. Each change writes all rows again.
CREATE TABLE IF NOT EXISTS property_columns (
    position UInt16,
    version UInt64,
    -- False until the columns have been added to both tables.
    ready Bool,
    name String,
    text_column String,
    number_column String,
    low_cardinality Bool,
    summed Bool,
    moving Bool,
    all_numbers Bool
) ENGINE = ReplacingMergeTree(version) ORDER BY position
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A copy of events in which a question about some names reads only those. Like the tables below, it holds
-- every build of a day, numbered as in session_rows. A run writes large parts, which need hardly any merging.
CREATE TABLE IF NOT EXISTS events_by_name (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    -- True for every event that begins a user's day or a session, or changes a dimension or a steady property,
    -- and for few others.
    is_opening Bool CODEC(ZSTD(1)),
    event LowCardinality(String),
    user UInt64,
    -- Only opening events have it.
    session UInt64,
    not_new Bool CODEC(ZSTD(1)),
    hour UInt8 CODEC(ZSTD(1)),
    time DateTime64(3, 'UTC') CODEC(T64),
    seq UInt64 CODEC(T64, LZ4),
    page LowCardinality(String) CODEC(ZSTD(1)),
    item String CODEC(ZSTD(1)),
    value Nullable(Decimal(18, 6)) CODEC(ZSTD(1)),
    duration_ms Nullable(UInt32) CODEC(ZSTD(1)),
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
    other_props Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    precedence UInt128 ALIAS bitNot(bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq)
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day))
PRIMARY KEY (is_opening, event, day, user) ORDER BY (is_opening, event, day, user, time, seq)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, merge_selector_base = 50, max_compress_block_size = 65536;

-- How often each value of a summed property came with each event. The value is the original text,
-- and empty for the events that have none.
CREATE TABLE IF NOT EXISTS property_sums (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    event LowCardinality(String) CODEC(ZSTD(1)),
    value LowCardinality(String) CODEC(ZSTD(1)),
    events UInt64 CODEC(T64, LZ4)
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY (name, day, event)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- How many values every property has with each event, and how many of them look like each type.
CREATE TABLE IF NOT EXISTS property_counts (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    event LowCardinality(String) CODEC(ZSTD(1)),
    total UInt64 CODEC(T64, LZ4),
    numbers UInt64 CODEC(T64, LZ4),
    booleans UInt64 CODEC(T64, LZ4),
    times UInt64 CODEC(T64, LZ4),
    lists UInt64 CODEC(T64, LZ4),
    versions UInt64 CODEC(T64, LZ4),
    examples Array(String) CODEC(ZSTD(1))
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY (name, day, event)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The newest row names the build of every day in the three tables above, and in event_sums.
CREATE TABLE IF NOT EXISTS property_manifests (
    run UInt64,
    through UInt64,
    published DateTime64(3, 'UTC'),
    builds Array(UInt64) CODEC(ZSTD(1)),
    -- For the text column of each steady property, the run since which it has been one.
    steady_since Map(String, UInt64)
) ENGINE = MergeTree ORDER BY run
SETTINGS index_granularity = 8, fsync_after_insert = 1, fsync_part_directory = 1;

-- Its rows so far were builds of the sessions.
TRUNCATE TABLE event_sums;

-- Orders made from events have the properties of their first event, lines those of their own, and payments both.
ALTER TABLE order_facts ADD COLUMN IF NOT EXISTS props Map(LowCardinality(String), String) CODEC(ZSTD(1));
ALTER TABLE line_facts ADD COLUMN IF NOT EXISTS props Map(LowCardinality(String), String) CODEC(ZSTD(1));
ALTER TABLE payment_facts ADD COLUMN IF NOT EXISTS props Map(LowCardinality(String), String) CODEC(ZSTD(1));

-- Without a note of how far they were followed, all order events are compared again.
INSERT INTO shop_notes SELECT key, max(version) + 1, '{}' FROM shop_notes WHERE key = 'events' GROUP BY key
