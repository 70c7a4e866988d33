-- Every build of a day's sessions. A build's number is its run * 65536 + its day, so that the rows
-- of a run that has been replaced altogether go with their partition.
CREATE TABLE IF NOT EXISTS session_rows (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    user UInt64,
    -- The key of the source's session id, or 0 for a session that gaps delimit.
    session UInt64,
    time DateTime64(3, 'UTC') CODEC(T64, ZSTD(1)),
    seq UInt64 CODEC(T64, ZSTD(1)),
    -- The last day on which an event belongs to the session, or is near enough to prolong it.
    last_day Date CODEC(ZSTD(1)),
    duration_ms UInt64 CODEC(T64),
    page_views UInt32 CODEC(T64),
    pages Array(LowCardinality(String)) CODEC(ZSTD(1)),
    -- For each page, one more than the milliseconds spent on it, or 0 where that is not known.
    stays Array(UInt32) CODEC(T64, ZSTD(1)),
    events Array(LowCardinality(String)) CODEC(ZSTD(1)),
    -- Every page view has the day and the dimensions of the first event.
    uniform Bool CODEC(ZSTD(1)),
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
    precedence UInt128 ALIAS bitNot(bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq)
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY (day, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A row for each stretch of a user's events within one local hour and with the same dimensions.
CREATE TABLE IF NOT EXISTS user_hours (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    user UInt64,
    hour UInt8,
    -- Orders the rows of a user and a day.
    place UInt32 CODEC(T64, LZ4),
    -- Bit n stands for name number n of the manifest, which is several times quicker to test than a list.
    event_bits UInt64 CODEC(T64),
    -- The names that have no bit, once each.
    other_events Array(LowCardinality(String)) CODEC(ZSTD(1)),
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
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY (day, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS event_sums (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    event LowCardinality(String) CODEC(ZSTD(1)),
    page LowCardinality(String) CODEC(ZSTD(1)),
    events UInt64 CODEC(T64, LZ4)
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY day
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Sums for each hour of the local clock, built together with the sessions.
CREATE TABLE IF NOT EXISTS hour_sums (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    -- Sessions and users do not add up across versions, so each level of detail has its own rows.
    split Enum8('version', 'platform', 'none'),
    platform LowCardinality(String),
    version LowCardinality(String),
    hour UInt8,
    events UInt64 CODEC(T64, LZ4),
    page_views UInt64 CODEC(T64, LZ4),
    users UInt64 CODEC(T64, LZ4),
    installs UInt64 CODEC(T64, LZ4),
    sessions UInt64 CODEC(T64, LZ4),
    session_ms UInt64 CODEC(T64, LZ4)
) ENGINE = MergeTree PARTITION BY (intDiv(build, 65536), toYYYYMM(day)) ORDER BY (split, day)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The newest row names the build of every day. Inserting it publishes a run.
CREATE TABLE IF NOT EXISTS session_manifests (
    run UInt64,
    through UInt64,
    published DateTime64(3, 'UTC'),
    builds Array(UInt64) CODEC(ZSTD(1)),
    last_days Array(Int32) CODEC(ZSTD(1)),
    names Array(String) CODEC(ZSTD(1))
) ENGINE = MergeTree ORDER BY run
SETTINGS index_granularity = 8, fsync_after_insert = 1, fsync_part_directory = 1;

CREATE VIEW IF NOT EXISTS sessions AS
SELECT * FROM session_rows
WHERE build IN (SELECT arrayJoin(builds) FROM (SELECT builds FROM session_manifests ORDER BY run DESC LIMIT 1))
