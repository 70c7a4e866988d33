-- Hashes of what has been erased, by which it is refused when it comes again. A person is an id in any
-- role, a device only ever a user, and an order one of the business tables.
CREATE TABLE IF NOT EXISTS erased (
    kind Enum8('person' = 1, 'device' = 2, 'order' = 3),
    key UInt64
) ENGINE = ReplacingMergeTree ORDER BY (kind, key)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
