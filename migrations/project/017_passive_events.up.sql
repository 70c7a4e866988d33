-- A passive event is no activity of its user. Those stored so far stay what they were.
-- The place is fixed, since a change of zone copies columns by position and properties add theirs at the end.
ALTER TABLE events ADD COLUMN IF NOT EXISTS passive Bool CODEC(ZSTD(1)) AFTER not_new;
ALTER TABLE held_events ADD COLUMN IF NOT EXISTS passive Bool CODEC(ZSTD(1)) AFTER not_new;
ALTER TABLE events_by_name ADD COLUMN IF NOT EXISTS passive Bool CODEC(ZSTD(1)) AFTER not_new;

ALTER TABLE activity_view MODIFY QUERY
SELECT day, hour, time, seq, user, not_new,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM events WHERE NOT shadowed AND NOT passive;

-- Has a row once any passive event has arrived. Until then no question reads the column.
CREATE TABLE IF NOT EXISTS passive_seen (seen Bool) ENGINE = MergeTree ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE OR REPLACE VIEW users AS
SELECT user, id AS user_id, first.time AS first_seen, first.day AS first_day, last_seen, last_day, events, active_days,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM (
    SELECT user, max(user_id) AS id, max(time) AS last_seen, max(day) AS last_day, count() AS events,
        uniqExact(day) AS active_days
    FROM events WHERE user != 0 AND NOT passive GROUP BY user
) AS totals
INNER JOIN (SELECT user, time, day,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM first_events FINAL) AS first USING (user)
