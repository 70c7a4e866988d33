package plan

import (
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/store/property/datatype"
)

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"}

// moments returns the first moment that an operand stands for, and the first after it. A date is a whole day.
func moments(operand string, zone *time.Location) (first, after time.Time, ok bool) {
	if day, err := time.Parse(time.DateOnly, operand); err == nil {
		return calendar.DayOf(day).Start(zone), (calendar.DayOf(day) + 1).Start(zone), true
	}
	for _, layout := range timeLayouts {
		if moment, err := time.ParseInLocation(layout, strings.Replace(operand, " ", "T", 1), zone); err == nil {
			return moment.In(zone), moment.In(zone).Add(time.Millisecond), true
		}
	}
	return first, after, false
}

// compareTime takes values and operands that name no zone to be on the project's clock.
func (p *Plan) compareTime(text string, relation query.Relation, operand string) string {
	first, after, ok := moments(operand, p.Project.Location)
	if !ok {
		return p.compareText(text, query.Comparison{Relation: relation, Operands: []string{operand}})
	}
	beforeFirst, beforeNext := datatype.IsBeforeSQL(text, first), datatype.IsBeforeSQL(text, after)
	return "(" + datatype.IsTimeSQL(text) + " AND " + map[query.Relation]string{
		query.Below: beforeFirst, query.AtLeast: "NOT " + beforeFirst,
		query.AtMost: beforeNext, query.Above: "NOT " + beforeNext,
		query.Equals: beforeNext + " AND NOT " + beforeFirst,
	}[relation] + ")"
}
