-- Every value given to a cell of a lookup table. The highest rank counts, and an empty value clears the cell.
CREATE TABLE IF NOT EXISTS lookup_values (
    lookup LowCardinality(String),
    key String CODEC(ZSTD(1)),
    name LowCardinality(String),
    value String CODEC(ZSTD(1)),
    rank Int64 CODEC(Delta, ZSTD(1)),
    seq UInt64 CODEC(Delta, ZSTD(1)),
    batch UInt64 CODEC(Delta, ZSTD(1))
) ENGINE = MergeTree ORDER BY (lookup, name, key, rank)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The values of replaced lines.
CREATE TABLE IF NOT EXISTS held_lookup_values AS lookup_values;

CREATE VIEW IF NOT EXISTS lookups AS
SELECT lookup, key, name, latest AS value FROM (
    SELECT lookup, key, name, argMax(value, (rank, seq, value)) AS latest FROM lookup_values GROUP BY lookup, name, key
) WHERE latest != ''
