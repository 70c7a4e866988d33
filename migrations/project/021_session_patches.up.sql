-- 1 for a new batch, 2 or 3 for a step of a move, and 0 for any other change.
ALTER TABLE journal ADD COLUMN IF NOT EXISTS kind UInt8;

-- Finds the events of the latest batches.
ALTER TABLE events ADD INDEX IF NOT EXISTS batches batch TYPE minmax GRANULARITY 4;
ALTER TABLE events MATERIALIZE INDEX batches;

-- The sessions are built again, because no table's partitions can be changed. The newest row names the build of
-- every day, and publishes the patches up to its run. The three further lists hold a figure for each build.
CREATE OR REPLACE TABLE session_manifests (
    run UInt64,
    through UInt64,
    published DateTime64(3, 'UTC'),
    builds Array(UInt64) CODEC(ZSTD(1)),
    last_days Array(Int32) CODEC(ZSTD(1)),
    events Array(UInt64) CODEC(ZSTD(1)),
    patches Array(UInt64) CODEC(ZSTD(1))
) ENGINE = MergeTree ORDER BY run
SETTINGS index_granularity = 8, fsync_after_insert = 1, fsync_part_directory = 1;

-- A build's number is its run * 65536 + its day, so that the rows of a run that has been replaced altogether go with
-- their partition. A patch adds 2^62, and all patches share one partition.
CREATE OR REPLACE TABLE session_rows (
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
) ENGINE = MergeTree
PARTITION BY (if(build < 0x4000000000000000, intDiv(build, 65536), 0), if(build < 0x4000000000000000, toYYYYMM(day), 0))
ORDER BY (day, user) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A row for each stretch of a user's events within one local hour and with the same dimensions.
CREATE OR REPLACE TABLE user_hours (
    day Date CODEC(ZSTD(1)),
    build UInt64 CODEC(ZSTD(1)),
    user UInt64,
    hour UInt8,
    -- Orders the rows of a user and a day.
    place UInt32 CODEC(T64, LZ4),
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
) ENGINE = MergeTree
PARTITION BY (if(build < 0x4000000000000000, intDiv(build, 65536), 0), if(build < 0x4000000000000000, toYYYYMM(day), 0))
ORDER BY (day, user) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Sums for each hour of the local clock. A patch holds differences, which wrap around where they are negative.
CREATE OR REPLACE TABLE hour_sums (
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
) ENGINE = MergeTree
PARTITION BY (if(build < 0x4000000000000000, intDiv(build, 65536), 0), if(build < 0x4000000000000000, toYYYYMM(day), 0))
ORDER BY (split, day) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Each row says that a patch replaces all earlier rows of a user and a day in session_rows and user_hours.
CREATE TABLE IF NOT EXISTS session_patches (
    day Date CODEC(ZSTD(1)),
    build UInt64,
    user UInt64
) ENGINE = MergeTree ORDER BY (day, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE OR REPLACE VIEW sessions AS
WITH 0x4000000000000000 AS patch,
    assumeNotNull((SELECT argMax((run, builds), run) FROM session_manifests
        WHERE run = (SELECT max(run) FROM session_manifests))) AS newest
SELECT * FROM session_rows
WHERE (build >= patch OR build GLOBAL IN (SELECT arrayJoin(newest.2)))
    AND (build >= patch) = (bitXor(user, build) GLOBAL IN (
        SELECT arrayJoin([bitXor(user, max(build)), bitXor(user, base)]) FROM session_patches
        JOIN (SELECT arrayJoin(newest.2) AS base) AS bases ON toUInt16(base % 65536) = toUInt16(day)
        WHERE build - patch > base AND intDiv(build - patch, 65536) <= newest.1 GROUP BY user, base))
