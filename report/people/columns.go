package people

import (
	"fmt"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

var columnsParam = report.Param{
	Name: "columns", Label: "Columns", Kind: report.FieldsParam, Max: 20,
	Help: "Fields to show for each user in place of the usual ones, with commas between. A user property and the " +
		"account have their latest value, and any other field that of the user's first event.",
}

// fieldColumns are the columns of a list of users that show fields.
type fieldColumns struct {
	columns []report.Column
	// parts has their aliases, their values in the first event, and the join for the latest account.
	parts plan.Parts
}

func readColumns(q *report.Query) (fieldColumns, error) {
	fields := query.EventFields.Dimensions()
	if q.Given(columnsParam.Name) {
		fields = q.Fields(columnsParam.Name)
	}
	shown := fieldColumns{parts: plan.Parts{"aliases": "", "of_first": "", "accounts": ""}}
	for i, field := range fields {
		alias := fmt.Sprint("field", i)
		shown.columns = append(shown.columns, report.SortedColumnOf(field, alias))
		shown.parts["aliases"] += ", " + alias
		if field.Name == "account" { // a first event is mostly anonymous
			shown.parts["accounts"] = "LEFT JOIN (SELECT user, argMax(account, (time, seq)) AS " + alias +
				" FROM events WHERE user IN chosen AND account != '' GROUP BY user) AS accounts USING user"
		} else {
			shown.parts["of_first"] += ", " + q.Plan.Value(field) + " AS " + alias
		}
	}
	return shown, checkColumns(fields)
}

func checkColumns(fields query.Fields) error {
	for _, field := range fields {
		if field.Name == report.UserColumn.Name || field.Type == query.Segment {
			return query.Invalid(columnsParam.Name, "%s cannot be added as a column", field.Name)
		}
	}
	return nil
}
