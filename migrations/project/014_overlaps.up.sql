-- The events that files hold but that do not count, because another file holds them too or has replaced them.
-- They are kept as they were sent, under the visitor and not the owner, and with all properties in the map.
CREATE TABLE IF NOT EXISTS held_events (
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
    seq UInt64 CODEC(T64, LZ4),
    user UInt64 CODEC(ZSTD(1)),
    session UInt64 CODEC(ZSTD(1)),
    event LowCardinality(String),
    user_id String CODEC(ZSTD(1)),
    anonymous_id String CODEC(ZSTD(1)),
    session_id String CODEC(ZSTD(1)),
    account String CODEC(ZSTD(1)),
    page String CODEC(ZSTD(1)),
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
    other_props Map(String, String) CODEC(ZSTD(1)),
    source UInt64 CODEC(ZSTD(1)),
    batch UInt64 CODEC(ZSTD(1)),
    -- The number of the change that took the event out of events.
    moved UInt64 CODEC(ZSTD(1)),
    props Map(String, String) ALIAS other_props
) ENGINE = MergeTree PARTITION BY toYYYYMM(time) ORDER BY (time, source, seq)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The links and user properties of replaced lines.
CREATE TABLE IF NOT EXISTS held_links AS links;

CREATE TABLE IF NOT EXISTS held_traits AS traits;

-- Selects the rows of held_events that an entry deletes.
ALTER TABLE journal ADD COLUMN IF NOT EXISTS held String CODEC(ZSTD(1));

-- An appended source repeats no earlier one. Those from before this migration keep counting as they did.
ALTER TABLE spans ADD COLUMN IF NOT EXISTS appended Bool DEFAULT true;

-- The times, in Unix milliseconds, in which a source has changed and is still to be compared with the others.
CREATE TABLE IF NOT EXISTS overlaps_due (
    source UInt64,
    change Enum8('grown' = 1, 'new' = 2, 'reduced' = 3),
    first_time Int64,
    last_time Int64,
    batch UInt64,
    stored DateTime('UTC') DEFAULT now()
) ENGINE = MergeTree ORDER BY source
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The pairs of sources whose equal rows are the same events. The later one holds every event that the earlier
-- one has before the offset in covered.
CREATE TABLE IF NOT EXISTS overlaps (
    earlier UInt64,
    later UInt64,
    covered Int64
) ENGINE = MergeTree ORDER BY (earlier, later)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The times in which a source has given way to a later version of its file.
CREATE TABLE IF NOT EXISTS replacements (
    source UInt64,
    successor UInt64,
    first_time Int64,
    last_time Int64,
    batch UInt64
) ENGINE = MergeTree ORDER BY source
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A line is no longer rejected once it is loaded, or its file has a successor. One that overlapping files
-- share is listed under the earliest.
CREATE OR REPLACE VIEW open_rejects AS
WITH unmended AS (
    SELECT * FROM rejects
    WHERE (source, offset) NOT IN (SELECT source, arrayJoin(mended) FROM spans)
        AND source NOT IN (SELECT source FROM replacements)
        AND (source, offset) NOT IN (
            SELECT source, offset FROM rejects JOIN overlaps ON earlier = source WHERE offset < covered)
)
SELECT * FROM unmended
WHERE (source, cityHash64(text)) NOT IN (SELECT later, cityHash64(text) FROM unmended JOIN overlaps ON earlier = source)
