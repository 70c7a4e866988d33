-- A copy of the view user_properties. state identifies the rows of traits and owners that it was made from.
CREATE TABLE IF NOT EXISTS user_traits (
    name LowCardinality(String),
    user UInt64,
    value LowCardinality(String),
    state UInt64 CODEC(ZSTD(1))
) ENGINE = MergeTree ORDER BY (name, user) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
