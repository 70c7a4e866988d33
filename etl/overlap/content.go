package overlap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// actionSQL is the same for rows that say that one user did one thing at one moment.
const actionSQL = "cityHash64(" + store.SenderSQL + ", toUnixTimestamp64Milli(time), event)"

// numberSQL stands for a column named id, and is 0 without one.
const numberSQL = `arraySum(arrayMap(
	(name, text) -> if(lower(name) = 'id' AND text != '', cityHash64(text), toUInt64(0)),
	CAST(mapKeys(props) AS Array(String)), mapValues(props)))`

// contentSQL tells apart the rows of one action. It leaves out what says nothing of the event itself: the order
// and numbers of rows and columns, the address, which may have been truncated since, the page's parameters, and for
// logs the channel and the place, which depend on the rest of the file and on the GeoIP database. An event id is the
// same as a field and as a property.
func (sc scope) contentSQL(withIDs bool) string {
	derived := []string{"channel", "country", "region", "city"}
	leftOut := []string{"event", "event_id", "user_id", "ip", "page"}
	leftOutProps, id := `(?i:^(id|column.{0,1}1|#|no|row|index|unnamed: 0)$)`, "if(event_id = '', 0, cityHash64(event_id))"
	if !withIDs {
		leftOut, id = append(leftOut, "account", "session_id"), "0"
		leftOutProps += `|(?i:(^event|[ _.-])id$)|[a-z]I[dD]$`
	}
	fields := []string{"ifNull(toString(value), '')", "ifNull(toString(duration_ms), '')", sc.pathSQL()}
	for _, field := range schema.Fields {
		switch column := field.Column; {
		case slices.Contains(derived, column):
			fields = append(fields, fmt.Sprintf("if(source IN %s, '', %s)", clickhouse.NumberList(sc.logs), column))
		case !slices.Contains(leftOut, column):
			fields = append(fields, column)
		}
	}
	return fmt.Sprintf(`cityHash64(%s, %s + arraySum(arrayMap(
		(name, text) -> multiIf(text = '' OR match(name, '%s'), toUInt64(0),
			match(name, '(?i)^event[ _-]{0,1}id$'), cityHash64(text), cityHash64(name, text)),
		CAST(mapKeys(props) AS Array(String)), mapValues(props))))`, strings.Join(fields, ", "), id, leftOutProps)
}

// pathSQL is the page without the parameters that a setting has added to it.
func (sc scope) pathSQL() string {
	return fmt.Sprintf("CAST(if(source IN %s, substringIndex(page, '?', 1), page) AS String)",
		clickhouse.NumberList(sc.addressed))
}

// parametersSQL selects what stands for those parameters, and for their names alone.
func (sc scope) parametersSQL() string {
	return fmt.Sprintf(`cityHash64(%s) AS parameters, cityHash64(replaceRegexpAll(%[1]s, '=[^&]*', '')) AS names`,
		"substring(CAST(page AS String), length("+sc.pathSQL()+") + 1)")
}

// partByIDs visits the rows of each event id as an action of their own. A column named id is a detail like any other,
// unless it only numbers the rows of every file, or one of them lacks it. So are a page's parameters, unless the rows
// have different ones, as they do after a change of the setting.
func (sc scope) partByIDs(rows []row, visit func([]row)) {
	numbered := !slices.ContainsFunc(rows, func(r row) bool { return r.number == 0 }) &&
		slices.ContainsFunc(rows, func(r row) bool { return !sc.known[r.Source].Numbered })
	for _, same := range runs(rows, byContent) {
		oneSetting := !slices.ContainsFunc(same, func(r row) bool { return r.names != same[0].names })
		for i := range same {
			if numbered {
				same[i].content ^= same[i].number
			}
			if oneSetting {
				same[i].content ^= same[i].parameters
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.content, b.content) })
	if slices.ContainsFunc(rows, lacksID) {
		visit(rows)
		return
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.id, b.id) })
	for _, own := range runs(rows, func(r row) uint64 { return r.id }) {
		visit(own)
	}
}
