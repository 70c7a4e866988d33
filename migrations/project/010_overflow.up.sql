-- The map keeps only the properties that have no columns of their own. The alias that takes over its name
-- comes in the next migration, so that this one cannot rename it when it runs again.
ALTER TABLE events RENAME COLUMN IF EXISTS props TO other_props
