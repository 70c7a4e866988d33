-- 0 is a sign-in, 1 an alias of which either end may be the anonymous one, and 2 a merge of known users.
ALTER TABLE links ADD COLUMN IF NOT EXISTS kind UInt8 CODEC(ZSTD(1));

ALTER TABLE held_links ADD COLUMN IF NOT EXISTS kind UInt8 CODEC(ZSTD(1))
