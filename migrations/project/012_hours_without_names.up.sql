-- Questions about some names of events read events_by_name instead.
ALTER TABLE user_hours DROP COLUMN IF EXISTS event_bits, DROP COLUMN IF EXISTS other_events;

ALTER TABLE session_manifests DROP COLUMN IF EXISTS names
