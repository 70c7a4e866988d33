package people

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
)

// UnitColumn names the column with the ids in a list of units.
const UnitColumn = "unit"

// mostUsualColumns bounds the lookup columns that a list of units shows unasked.
const mostUsualColumns = 8

// unitColumns follow the id, as in Plan.DescribeUnits.
var unitColumns = []report.Column{
	{Name: "first_time", Label: "First seen", Type: report.Time},
	{Name: "last_day", Label: "Last seen", Type: report.Date},
	{Name: "active_days", Label: "Active days", Type: report.Integer, Help: "Days with an event, over all time."},
	{Name: "members", Label: "Members", Type: report.Integer, Help: "Everybody with one of its events, over all time."},
}

var errSessions = query.Problemf("sessions have no list of their own; see the rows report")

// chooseUnits keeps those of some units, or without a count of all, that pass the query's filters and search.
func chooseUnits(ctx context.Context, q *report.Query, counted []uint64) (chosen store.Members, err error) {
	if q.Plan.Unit == query.Sessions {
		return chosen, report.Blame(report.CountBy.Name, errSessions)
	}
	chosen = store.Members{Keys: counted, Unit: q.Plan.Unit.Name}
	if q.Given("of") && len(q.Filters(report.FilterBy.Name)) == 0 && !q.Given("q") {
		return chosen, nil
	}
	properties, err := q.Plan.UnitProperties(ctx)
	if err != nil {
		return chosen, err
	}
	isText := func(f query.Field) bool { return f.Type == query.Text }
	matching := q.Plan.Units(searchText(q), properties.Keep(isText))
	if !q.Given("of") {
		chosen.Keys, err = q.Plan.Keys(ctx, matching)
		return chosen, err
	}
	err = q.Plan.Scan(plan.WithChosen(ctx, counted),
		"SELECT groupArray(user) FROM ("+matching+") WHERE user IN chosen", &chosen.Keys)
	return chosen, err
}

func listUnits(ctx context.Context, q *report.Query, chosen store.Members) (*report.Table, error) {
	fields, err := unitFields(ctx, q)
	if err != nil {
		return nil, err
	}
	id := report.Column{Name: UnitColumn, Label: query.Capitalised(q.Unit().Singular), Type: report.Text, Key: true}
	columns := slices.Concat([]report.Column{id}, unitColumns)
	for i, field := range fields {
		column := report.SortedColumnOf(field, plan.Alias(i))
		column.Named = true
		columns = append(columns, column)
	}
	return q.SelectPage(plan.WithChosen(ctx, chosen.Keys), columns, q.Plan.DescribeUnits(fields, "user IN chosen"),
		"last_day DESC, active_days DESC, id")
}

// unitFields are those that the query asks for, or else the unit's lookup columns.
func unitFields(ctx context.Context, q *report.Query) (query.Fields, error) {
	if q.Given(columnsParam.Name) {
		return q.Fields(columnsParam.Name), checkColumns(q.Fields(columnsParam.Name))
	}
	fields, err := q.Plan.UnitProperties(ctx)
	return fields[:min(len(fields), mostUsualColumns)], err
}
