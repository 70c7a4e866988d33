-- The lookup tables that were loaded from files. The highest load of a name counts, so one insert replaces a table.
CREATE TABLE IF NOT EXISTS lookup_tables (
    name String,
    load UInt64,
    description String
) ENGINE = MergeTree ORDER BY (name, load)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Their cells that are not empty. Position 0 holds the keys as they were written, and key is the hash of that text.
-- number_key is the hash of a number's usual spelling, and 0 where the key is spelled that way.
CREATE TABLE IF NOT EXISTS lookup_cells (
    load UInt64,
    joined_on LowCardinality(String),
    position UInt16,
    value String CODEC(ZSTD(1)),
    key UInt64 CODEC(NONE),
    number_key UInt64,
    line UInt32 CODEC(Delta, ZSTD(1))
) ENGINE = MergeTree PARTITION BY load ORDER BY (position, value)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- A value is a field's value that only an erased person had, such as their e-mail address, and that keys a lookup row.
ALTER TABLE erased MODIFY COLUMN kind
    Enum8('person' = 1, 'device' = 2, 'order' = 3, 'account' = 4, 'buyer' = 5, 'value' = 6)
