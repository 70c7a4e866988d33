-- Sorted by user within a day, so that ids and dimensions compress into runs. The columns that most
-- scans read are left to lighter codecs, which take half the time.
CREATE TABLE IF NOT EXISTS events (
    day Date CODEC(ZSTD(1)),
    hour UInt8 CODEC(ZSTD(1)),
    time DateTime64(3, 'UTC') CODEC(T64),
    seq UInt64 CODEC(T64, LZ4),
    user UInt64,
    session UInt64 CODEC(ZSTD(1)),
    event LowCardinality(String),
    user_id String CODEC(ZSTD(1)),
    anonymous_id String CODEC(ZSTD(1)),
    session_id String CODEC(ZSTD(1)),
    account String CODEC(ZSTD(1)),
    page LowCardinality(String) CODEC(ZSTD(1)),
    referrer String CODEC(ZSTD(1)),
    item String CODEC(ZSTD(1)),
    ip String CODEC(ZSTD(1)),
    event_id String CODEC(ZSTD(1)),
    event_key UInt64,
    value Nullable(Decimal(18, 6)) CODEC(ZSTD(1)),
    duration_ms Nullable(UInt32) CODEC(ZSTD(1)),
    entry Bool CODEC(ZSTD(1)),
    not_new Bool CODEC(ZSTD(1)),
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
    props Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    source UInt64 CODEC(ZSTD(1)),
    batch UInt64 CODEC(ZSTD(1)),
    -- True where a writer knows that the views can skip the event. It holds within that one insert
    -- only, and as a materialized column it is left behind by every copy.
    shadowed Bool MATERIALIZED false CODEC(ZSTD(1)),
    -- Larger for the earlier event, since ReplacingMergeTree keeps the largest version.
    precedence UInt128 ALIAS bitNot(bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq)
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, user, time, seq)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, merge_selector_base = 12;

-- One entry for each change to events. One that is still open was interrupted.
CREATE TABLE IF NOT EXISTS journal (
    number UInt64 CODEC(Delta, ZSTD(1)),
    closed Bool,
    days Array(Date),
    users String CODEC(ZSTD(1)),
    condition String CODEC(ZSTD(1)),
    batches Array(UInt64)
) ENGINE = ReplacingMergeTree(closed) ORDER BY number
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Users who were there before the data begins.
CREATE TABLE IF NOT EXISTS known_users (
    user UInt64,
    batch UInt64
) ENGINE = MergeTree ORDER BY user
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
