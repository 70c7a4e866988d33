package report

import (
	"slices"

	"footfall/query"
)

// CountBy is the parameter of the reports that can count something else than users.
var CountBy = Param{
	Name: "unit", Label: "Count by", Kind: UnitParam,
	Help: "A field whose values are counted instead, such as prop.workspace, or visit for sessions. " +
		"Events without a value are left out.",
}

// CountingUnits returns the report with the parameter unit. Its plan does the rest.
func (r Report) CountingUnits() Report {
	r.Params = append(slices.Clip(r.Params), CountBy)
	return r
}

// Unit names what the query counts. Its Reword makes "Active workspaces" of "Active users".
func (q *Query) Unit() query.UnitName { return q.Plan.Project.Units.Of(q.Plan.Unit.Name) }

// LabelledColumns are the columns in the words of the table's unit. Pages do that themselves, after translating.
func (t *Table) LabelledColumns() []Column {
	columns := slices.Clone(t.Columns)
	for i, column := range columns {
		if !column.Key && !column.Named {
			columns[i].Label = t.Meta.Unit.Reword(column.Label)
		}
		columns[i].Help = t.Meta.Unit.Reword(column.Help)
	}
	return columns
}
