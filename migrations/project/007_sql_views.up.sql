-- What footfall sql offers besides events and sessions. Their columns are a promise: see docs/sql.md.

CREATE VIEW IF NOT EXISTS users AS
SELECT user, id AS user_id, first.time AS first_seen, first.day AS first_day, last_seen, last_day, events, active_days,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM (
    SELECT user, max(user_id) AS id, max(time) AS last_seen, max(day) AS last_day, count() AS events, uniqExact(day) AS active_days
    FROM events WHERE user != 0 GROUP BY user
) AS totals
INNER JOIN (SELECT user, time, day,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM first_events FINAL) AS first USING (user);

CREATE VIEW IF NOT EXISTS user_properties AS
SELECT holder AS user, name, latest AS value FROM (
    SELECT if(owner = 0, sent.user, owner) AS holder, name, argMax(sent.value, (sent.rank, sent.seq, sent.value)) AS latest
    FROM traits AS sent
    LEFT JOIN (SELECT visitor, argMax(user, batch) AS owner FROM owners GROUP BY visitor) AS linked ON linked.visitor = sent.user
    GROUP BY holder, name
) WHERE latest != '';

CREATE VIEW IF NOT EXISTS orders AS
SELECT day, time, order_id, buyer_id, user, status, province, payment_way, currency, amount, original_amount, discount,
    paid_at, cancelled_at, finished_at, refunded_at,
    platform, os, os_version, version, channel, country, region, city, device_brand, device_model, browser
FROM order_facts;

CREATE VIEW IF NOT EXISTS order_lines AS
SELECT day, time, order_id, buyer_id, user, status, currency, sku_id, sku, spu, brand, category1, category2, category3,
    activity, coupon, units, amount, original_amount
FROM line_facts;

CREATE VIEW IF NOT EXISTS payments AS
SELECT day, time, order_id, buyer_id, user, kind, closed AS confirmed, payment_type, currency, amount
FROM payment_facts
