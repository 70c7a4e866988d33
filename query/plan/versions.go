package plan

// EventPlace orders a user's events by day and within it, as hourPlace does their rows of user_hours.
// No day comes from both tables.
const (
	EventPlace = "bitShiftLeft(toInt64(day), 48) + toUnixTimestamp64Milli(time)"
	hourPlace  = "bitShiftLeft(toInt64(day), 48) + place"
)

// Versions is SQL for the versions that users had in the range: user, at, seq, version, whether the filters
// count the row, and the breakdown. Rows are ordered by at, whose bits from 48 on are the day, and then by seq.
// A change of version begins a new row of user_hours, so unless eachEvent is set those may stand in for events.
func (p *Plan) Versions(eachEvent bool) string {
	const hasVersion = "version != '' AND user != 0"
	const selection = "SELECT user, $at AS at, $seq AS seq, version, toUInt8($filters != 0) AS counted $by_values " +
		"FROM $table WHERE " + hasVersion
	fromEvents := p.SQL(selection, Parts{"at": EventPlace, "seq": "seq", "table": "events"}) + p.andActive()
	if eachEvent || !p.Until.IsZero() || !p.Fields().AllDimensions() {
		return fromEvents + " AND " + p.rangeSQL()
	}
	fromHours := p.SQL(selection, Parts{"at": hourPlace, "seq": "toUInt64(0)", "table": "user_hours"})
	return p.builtOrChanged(p.sessions.DivideDays, fromHours, fromEvents)
}
