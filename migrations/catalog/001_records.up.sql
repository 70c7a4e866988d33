-- Projects, accounts and saved things: small JSON documents of which the newest version counts.
CREATE TABLE IF NOT EXISTS records (
    kind LowCardinality(String),
    key String,
    version UInt64,
    deleted Bool,
    body String
) ENGINE = ReplacingMergeTree(version) ORDER BY (kind, key)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
