-- Minimums and unions of bits come out the same however often, and in whatever order, rows arrive.

-- Every view reads from this table, which stores nothing. A repair feeds old events through it again.
CREATE TABLE IF NOT EXISTS activity (
    day Date, hour UInt8, time DateTime64(3, 'UTC'), seq UInt64, user UInt64, not_new Bool,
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
    browser LowCardinality(String) CODEC(ZSTD(1))
) ENGINE = Null;

-- Each user's earliest event of each day.
CREATE TABLE IF NOT EXISTS user_days (
    day Date CODEC(ZSTD(1)),
    user UInt64,
    precedence UInt128 CODEC(ZSTD(1)),
    hour UInt8 CODEC(ZSTD(1)),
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
    time DateTime64(3, 'UTC') ALIAS fromUnixTimestamp64Milli(toInt64(bitShiftRight(bitNot(precedence), 64)), 'UTC'),
    seq UInt64 ALIAS toUInt64(bitNot(precedence))
) ENGINE = ReplacingMergeTree(precedence) PARTITION BY toYYYYMM(day) ORDER BY (day, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, merge_selector_base = 12;

-- Each user's first event ever.
CREATE TABLE IF NOT EXISTS first_events AS user_days
ENGINE = ReplacingMergeTree(precedence) PARTITION BY tuple() PRIMARY KEY user ORDER BY user
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, merge_selector_base = 12;

-- Bit n of a word says that the user was active on day 64 * word + n of the Unix epoch.
CREATE TABLE IF NOT EXISTS day_masks (
    word UInt16,
    user UInt64,
    bits SimpleAggregateFunction(groupBitOr, UInt64)
) ENGINE = AggregatingMergeTree PARTITION BY word ORDER BY (word, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, merge_selector_base = 12;

CREATE MATERIALIZED VIEW IF NOT EXISTS first_events_view TO first_events AS
SELECT day, user, precedence, hour, not_new,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM user_days;

CREATE MATERIALIZED VIEW IF NOT EXISTS day_masks_view TO day_masks AS
SELECT toUInt16(intDiv(toUInt16(day), 64)) AS word, user, bitShiftLeft(toUInt64(1), toUInt16(day) % 64) AS bits
FROM user_days;

CREATE MATERIALIZED VIEW IF NOT EXISTS user_days_view TO user_days AS
SELECT day, user, bitNot(bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq) AS precedence,
    hour, not_new,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM (SELECT * FROM activity WHERE user != 0 ORDER BY day, user, time, seq LIMIT 1 BY day, user);

CREATE MATERIALIZED VIEW IF NOT EXISTS activity_view TO activity AS
SELECT day, hour, time, seq, user, not_new,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM events WHERE NOT shadowed
