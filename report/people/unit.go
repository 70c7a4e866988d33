package people

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// UnitTimeline lists what the people of one unit did.
var UnitTimeline = report.Report{
	Name: "unit", Title: "Unit",
	Summary: "Its properties, its members and their events, latest first.",
	Params: []report.Param{
		{Name: "field", Label: "Field", Kind: report.UnitParam, Help: "The field that holds the ids, as in unit."},
		{Name: "id", Label: "Id", Kind: report.TextParam, Help: "The value of that field."},
		{Name: "to", Label: "Up to", Kind: report.DateParam, Help: "Leave out what came after this day."},
	},
	Run: unitTimeline,
}

// Unit is what the unit report's Meta.Extra holds under "unit".
type Unit struct {
	query.UnitName
	ID string `json:"id"`
	// Properties has the values of its lookup columns, by their fields' names.
	Properties map[string]string `json:"properties"`
	FirstTime  time.Time         `json:"first_time"`
	LastDay    calendar.Day      `json:"last_day"`
	ActiveDays int64             `json:"active_days"`
	Members    int64             `json:"members"`
}

var unitEventColumns = []report.Column{
	report.TimeColumn, report.UserColumn,
	{Name: "event", Label: "Event", Type: report.Text},
	{Name: "page", Label: "Page", Type: report.Text},
	{Name: "item", Label: "Item", Type: report.Text},
	{Name: "value", Label: "Value", Type: report.Number},
	report.PropertiesColumn,
}

func unitTimeline(ctx context.Context, q *report.Query) (*report.Table, error) {
	p, key, err := findUnit(ctx, q)
	if err != nil {
		return nil, err
	}
	unit, err := readUnit(ctx, q.Using(p), key)
	if err != nil {
		return nil, err
	}
	if p = p.AllTime(); q.Given("to") {
		p.To = q.Plan.To
	} else {
		q.Plan.To = max(q.Plan.To, unit.LastDay)
	}
	q.Plan.From = min(calendar.DayOf(unit.FirstTime), q.Plan.To)
	latest := q.PageEnd()
	if q.Given("sort") {
		latest = 1 << 62
	}
	events := p.EventsOfUnit("time, user_id, toString(event), toString(page), item, value, "+plan.PropertiesSQL+", seq",
		key, latest)
	table, err := q.SelectPage(ctx, unitEventColumns, events, "time DESC, seq DESC")
	if err == nil {
		table.Meta.Extra = map[string]any{"unit": unit}
	}
	return table, err
}

// findUnit returns a plan that counts by the query's field, and the key of its id.
func findUnit(ctx context.Context, q *report.Query) (p *plan.Plan, key uint64, err error) {
	for _, name := range []string{"field", "id"} {
		if !q.Given(name) {
			return nil, 0, query.Invalid(name, "is needed")
		}
	}
	switch p, err = q.Plan.CountedBy(ctx, q.Text("field")); {
	case err != nil:
		return nil, 0, report.Blame("field", err)
	case p.CountsUsers():
		return nil, 0, query.Invalid("field", "a user's page is the timeline report")
	case p.Unit == query.Sessions:
		return nil, 0, report.Blame("field", errSessions)
	}
	key, err = p.UnitKey(ctx, q.Text("id"))
	return p, key, err
}

func readUnit(ctx context.Context, q *report.Query, key uint64) (*Unit, error) {
	fields, err := q.Plan.UnitProperties(ctx)
	if err != nil {
		return nil, err
	}
	columns := slices.Concat([]report.Column{{Type: report.Text}}, unitColumns)
	first := len(columns)
	for _, field := range fields {
		columns = append(columns, report.ColumnOf(field))
	}
	table, err := q.Select(ctx, columns, q.Plan.DescribeUnits(fields, fmt.Sprint("user = ", key)))
	if err != nil {
		return nil, err
	}
	if len(table.Rows) == 0 {
		return nil, query.Invalid("id", "no event has the value %q in %s", q.Text("id"), q.Text("field"))
	}
	row := table.Rows[0]
	unit := &Unit{
		UnitName: q.Unit(), ID: row[0].(string), FirstTime: row[1].(time.Time), LastDay: row[2].(calendar.Day),
		ActiveDays: row[3].(int64), Members: row[4].(int64), Properties: map[string]string{},
	}
	for i, field := range fields {
		if value, _ := row[first+i].(string); value != "" {
			unit.Properties[field.Name] = value
		}
	}
	return unit, nil
}
