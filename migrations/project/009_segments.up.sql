-- The members of static segments, under the keys that they had when the segment was saved.
CREATE TABLE IF NOT EXISTS segment_members (
    segment UInt64 CODEC(ZSTD(1)),
    user UInt64
) ENGINE = MergeTree ORDER BY (segment, user)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
