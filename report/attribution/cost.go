package attribution

import (
	"context"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/lookup"
)

// costColumns are the names that make a lookup column the cost without being chosen.
var costColumns = []string{"cost", "spend"}

// usualCost names the lookup column with the costs of a field's values, if there is one.
func usualCost(ctx context.Context, p *plan.Plan, by string) (string, error) {
	tables, err := lookup.All(ctx, p.Project)
	for _, table := range tables {
		describes := table.On == by || slices.ContainsFunc(table.Columns, func(c lookup.Column) bool {
			return table.FieldName(c) == by
		})
		for _, column := range table.Columns {
			if describes && slices.Contains(costColumns, strings.ToLower(column.Name)) {
				if name := table.FieldName(column); suits(ctx, p, name, by) {
					return name, err
				}
			}
		}
	}
	return "", err
}

// suits leaves it to the query to say what is wrong with a field.
func suits(ctx context.Context, p *plan.Plan, cost, by string) bool {
	column, unknown := p.OptionalField(ctx, cost)
	field, err := p.OptionalField(ctx, by)
	return unknown == nil && err == nil && plan.CanSumBy(column, field)
}

// readCosts gives the cost of each value that has one. It is nil without a column of costs.
func readCosts(ctx context.Context, q *report.Query) (map[string]decimal.Decimal, error) {
	if len(q.Fields("cost")) == 0 {
		return nil, nil
	}
	column, by := q.Fields("cost")[0], q.Plan.By[0]
	if !plan.CanSumBy(column, by) {
		return nil, query.Invalid("cost", "%s is no column of numbers in a lookup table on %s", column.Name, by.Name)
	}
	return q.Plan.SumsBy(ctx, column, by)
}
