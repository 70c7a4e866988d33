-- Every number that a load was ever given, so that none comes twice.
CREATE TABLE IF NOT EXISTS loads (
    number UInt64,
    started DateTime('UTC') DEFAULT now()
) ENGINE = MergeTree ORDER BY number
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The stretches of text that have been read. A source is a file in all its copies and lengths, and
-- head is the hash of its first record. A row without length lists rejected lines that were loaded later.
CREATE TABLE IF NOT EXISTS spans (
    head UInt64,
    source UInt64,
    start Int64 CODEC(Delta, ZSTD(1)),
    end Int64 CODEC(Delta, ZSTD(1)),
    next_line Int64 CODEC(Delta, ZSTD(1)),
    hash UInt64,
    line_hashes String,
    open Bool,
    mended Array(Int64),
    lines Int64,
    events Int64,
    rejected Int64,
    first_time Int64,
    last_time Int64,
    name String CODEC(ZSTD(1)),
    format LowCardinality(String),
    columns UInt64,
    options String CODEC(ZSTD(1)),
    load UInt64,
    batch UInt64,
    stored DateTime('UTC') DEFAULT now()
) ENGINE = MergeTree ORDER BY (head, source, start)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 256;

CREATE TABLE IF NOT EXISTS rejects (
    source UInt64,
    offset Int64 CODEC(Delta, ZSTD(1)),
    name String CODEC(ZSTD(1)),
    line Int64 CODEC(Delta, ZSTD(1)),
    reason String CODEC(ZSTD(1)),
    detail String CODEC(ZSTD(1)),
    text String CODEC(ZSTD(1)),
    load UInt64,
    batch UInt64,
    stored DateTime('UTC') DEFAULT now()
) ENGINE = MergeTree ORDER BY (source, offset)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE VIEW IF NOT EXISTS open_rejects AS
SELECT * FROM rejects WHERE (source, offset) NOT IN (SELECT source, arrayJoin(mended) FROM spans)
