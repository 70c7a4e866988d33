package property

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/property/layout"
	"footfall/store/schema"
)

// Most properties that an SDK sends, such as the screen's width or the campaign, are steady: they seldom change
// within a session. An event that changes one counts as an opening event, so those few rows show every value that a
// user had on a day or in a session. Judging a property wrongly costs time, and never changes a number.
const (
	steadySample = 20_000
	// fewestRepeats is how many events must follow another of their session for a sample to tell anything.
	fewestRepeats = 100
	// A property becomes steady at one change in so many values, and stays so down to the second figure.
	becomesSteady, staysSteady = 100, 20
)

// IsSteady reports whether the opening events of a range's builds show every value of a property.
func (m Manifest) IsSteady(c layout.Column, from, to calendar.Day) bool {
	since, steady := m.steadySince[c.Text]
	for day, build := range m.Builds {
		steady = steady && (day < from || to < day || build >= derive.RunNumber(since).Build(0))
	}
	return steady && !c.Moving
}

// judgeSteadiness looks at some events of the days that are about to be built.
func (r *run) judgeSteadiness(ctx context.Context, days []calendar.Day) error {
	r.steadySince = map[string]uint64{}
	maps.Copy(r.steadySince, r.manifest.steadySince)
	if len(r.columns) == 0 {
		return nil
	}
	var changes, filled []string
	for _, c := range r.columns {
		changes = append(changes, "uniqExact(visit + "+c.HashSQL()+") - visits")
		filled = append(filled, "countIf("+c.FilledSQL()+")")
	}
	var repeats int64
	var changed, values []int64
	err := r.project.DB.Scan(ctx, fmt.Sprintf(`
		WITH cityHash64(day, user, session) AS visit, uniqExact(visit) AS visits
		SELECT count() - visits, [%s], CAST([%s] AS Array(Int64)) FROM (SELECT * FROM events WHERE day IN %s LIMIT %d)`,
		strings.Join(changes, ", "), strings.Join(filled, ", "), clickhouse.NumberList(days), steadySample),
		nil, &repeats, &changed, &values)
	if err != nil || repeats < fewestRepeats {
		return err
	}
	for i, c := range r.columns {
		switch _, steady := r.steadySince[c.Text]; {
		case changed[i]*staysSteady > values[i]:
			delete(r.steadySince, c.Text)
		case !steady && changed[i]*becomesSteady < values[i]:
			r.steadySince[c.Text] = uint64(r.number)
		}
	}
	return nil
}

// isOpeningSQL is false only where the row before proves that an event begins neither its user's day nor a session,
// and changes no dimension and no steady property. So it is right in any order of rows, and in their stored order it
// is seldom true without need.
func (r *run) isOpeningSQL() string {
	alike := "day, user, session, passive" // a passive event proves nothing about the activity after it
	for _, dimension := range schema.Dimensions {
		alike += ", cityHash64(" + dimension + ")" // alone, it is worked out for the distinct values only
	}
	for _, c := range r.columns {
		if _, steady := r.steadySince[c.Text]; steady {
			alike += ", " + c.HashSQL()
		}
	}
	return fmt.Sprintf(`NOT (
		lagInFrame(cityHash64(%s) AS alike) OVER previous = alike
		AND (lagInFrame(precedence) OVER previous AS earlier) > precedence
		AND (session != 0 OR NOT entry AND bitShiftRight(earlier - precedence, 64) < %d))`,
		alike, derive.SessionGap.Milliseconds())
}
