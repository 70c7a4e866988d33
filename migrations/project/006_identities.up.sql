-- Every claim that a visitor is a known user. A visitor of 0 only says that the user is known.
CREATE TABLE IF NOT EXISTS links (
    visitor UInt64 CODEC(ZSTD(1)),
    user UInt64 CODEC(ZSTD(1)),
    user_id String CODEC(ZSTD(1)),
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
    seq UInt64 CODEC(Delta, ZSTD(1)),
    batch UInt64 CODEC(Delta, ZSTD(1))
) ENGINE = MergeTree ORDER BY (visitor, user, time)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Under which user each visitor's events are stored. The row of the highest batch counts. A visitor
-- who got their events back is their own user, with an empty user_id.
CREATE TABLE IF NOT EXISTS owners (
    visitor UInt64,
    user UInt64,
    user_id String CODEC(ZSTD(1)),
    previous UInt64,
    batch UInt64 CODEC(ZSTD(1))
) ENGINE = MergeTree ORDER BY visitor
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The links that owners reflects: how many they were, and the batch of the newest.
CREATE TABLE IF NOT EXISTS links_applied (
    number UInt64,
    total UInt64,
    newest UInt64
) ENGINE = ReplacingMergeTree(number) ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Every value given to a user property, under the id that it was sent with. The highest rank counts.
CREATE TABLE IF NOT EXISTS traits (
    name LowCardinality(String),
    user UInt64 CODEC(ZSTD(1)),
    value String CODEC(ZSTD(1)),
    rank Int64 CODEC(Delta, ZSTD(1)),
    seq UInt64 CODEC(Delta, ZSTD(1)),
    batch UInt64 CODEC(Delta, ZSTD(1))
) ENGINE = MergeTree ORDER BY (name, user, rank)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- How far each spool file of live events is stored. A file is deleted within seconds of its last row.
CREATE TABLE IF NOT EXISTS drained (
    file UInt64 CODEC(Delta, ZSTD(1)),
    position UInt64 CODEC(ZSTD(1)),
    batch UInt64 CODEC(Delta, ZSTD(1))
) ENGINE = MergeTree ORDER BY file TTL toDateTime(intDiv(batch, 1000000)) + INTERVAL 1 YEAR
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
