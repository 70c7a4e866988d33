-- The zone in which times without one were read. It is empty for what was loaded before this migration.
ALTER TABLE spans ADD COLUMN IF NOT EXISTS zone LowCardinality(String);

-- The file's column named id only numbers its rows.
ALTER TABLE spans ADD COLUMN IF NOT EXISTS numbered Bool DEFAULT true;

-- A new file went on after this span. While that is its last span, it has not been compared whole.
ALTER TABLE spans ADD COLUMN IF NOT EXISTS unfinished Bool
