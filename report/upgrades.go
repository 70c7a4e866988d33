package report

import "context"

func init() {
	Register(Report{
		Name: "upgrades", Title: "Upgrades", Group: Behaviour, Position: 70,
		Summary: "How many users moved from one version of the app to a higher one.",
		Params:  Shared(IntervalParam(Daily)),
		Run:     upgrades,
		People:  People{Counts: map[string]string{"users": "Users"}, Find: upgraders},
	})
	RegisterRows(RowSource{Name: "upgrades", Fields: EventFields, Run: upgradeRows})
}

var versionColumns = []Column{
	{Name: "from_version", Label: "From version", Type: Text, Key: true},
	{Name: "to_version", Label: "To version", Type: Text, Key: true},
}

func upgrades(ctx context.Context, q *Query) (*Table, error) {
	columns := q.Columns(append([]Column{{Name: "day", Label: "Day", Type: Date, Key: true}}, versionColumns...),
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Users with an event on a higher version than their previous one."})
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT $period AS period, previous, version $by, uniqExact(user) AS users FROM ($upgrades) GROUP BY period, previous, version $by`,
		Parts{"upgrades": upgradeEvents(q, "")}), q.SQL("period, users DESC, previous, version $by", nil))
}

func upgraders(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	q = c.within(q, "day")
	return c.usersOf(ctx, q, upgradeEvents(q, ""), c.is(q, "from_version", "previous")+" AND "+c.is(q, "to_version", "version"))
}

func upgradeRows(ctx context.Context, q *Query) (*Table, error) {
	columns, fields := withFields(append([]Column{timeColumn, userColumn}, versionColumns...),
		func(f Field) bool { return f.Name == "platform" || f.Name == "channel" || f.Name == "city" })
	return q.SelectPage(ctx, columns, q.SQL("SELECT time, user_id, previous, version $fields, seq FROM ($upgrades)",
		Parts{"fields": fields, "upgrades": upgradeEvents(q, ", user_id"+fields)}), "time, seq, user_id")
}

// upgradeEvents is SQL for the events that upgrade, with their previous version and more columns.
//
// Putting all events in order would be slow. user_hours has each user's versions by day, and a day
// whose only version is also that of the days around it can be left out without hiding a change.
// So can an event that repeats the version of the one before, which shows in the table's own order.
func upgradeEvents(q *Query, columns string) string {
	return q.SQL(`
		SELECT * FROM (
			SELECT *, lagInFrame(toString(version)) OVER (PARTITION BY user ORDER BY time, seq ROWS 1 PRECEDING) AS previous
			FROM (
				SELECT *, lagInFrame(run) OVER (ROWS 1 PRECEDING) AS run_before FROM (
					SELECT day, time, seq, user, version, bitXor(user, xxh3(version)) AS run, $range AND $filters AS counted $columns $by_values
					FROM events WHERE version != '' AND $user_day IN ($turning_days) ORDER BY day, user, time, seq
				)
			) WHERE run != run_before
		) WHERE counted AND previous != '' AND previous != version AND $higher > $lower`,
		Parts{"columns": columns, "user_day": userAnd("day"), "turning_days": turningDays(q), "higher": VersionSQL("version"), "lower": VersionSQL("previous")})
}

func turningDays(q *Query) string {
	return q.SQL(`
		SELECT bitXor(user, bitShiftRight(entry, 48))
		FROM (
			SELECT user, arraySort(groupUniqArray(bitShiftLeft(toUInt64(day), 48) + bitShiftRight(xxh3(version), 16))) AS entries,
				arrayMap(e -> bitShiftLeft(e, 16), entries) AS versions
			FROM ($versions) WHERE user != 0 AND version != '' GROUP BY user
			HAVING arrayMin(versions) != arrayMax(versions) AND max(day) >= $from
		)
		ARRAY JOIN arrayFilter((e, v, a, b, c, d) -> v != a OR v != b OR v != c OR v != d, entries, versions,
			arrayShiftLeft(versions, 1, versions[-1]), arrayShiftLeft(versions, 2, versions[-1]),
			arrayShiftRight(versions, 1, versions[1]), arrayShiftRight(versions, 2, versions[1])) AS entry`,
		Parts{"versions": q.With(func(ever *Query) { ever.From = 0 }).listedEvents("day, user, version", nil)})
}
