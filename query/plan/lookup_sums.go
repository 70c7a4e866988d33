package plan

import (
	"context"

	"github.com/shopspring/decimal"

	"footfall/query"
	"footfall/store/clickhouse"
)

// CanSumBy reports whether a lookup column's numbers fall under the values of a field: the one that its table joins
// on, or a lookup column that joins on the same.
func CanSumBy(column, by query.Field) bool {
	return joinsOneRow(column) && column.Type == query.Number && by.Type != query.List &&
		(column.On.Name == by.Name || joinsOneRow(by) && by.On.Name == column.On.Name)
}

// SumsBy adds up a lookup column over all of its table's rows, by a field that passes CanSumBy.
func (p *Plan) SumsBy(ctx context.Context, column, by query.Field) (map[string]decimal.Decimal, error) {
	names := "(" + p.lookups[column.Name].table.CellsSQL(0, column.On.Type.Numeric(), p.Bind) + ")"
	if column.On.Name != by.Name {
		names = p.cells(by)
	}
	reader, name := p.asValue(query.Field{Type: by.Type})
	_, number := p.asValue(query.Field{Type: query.Number})
	sums := map[string]decimal.Decimal{}
	return sums, p.Each(ctx, p.SQL(`
		SELECT name, assumeNotNull(sum(amount)) FROM (SELECT hash, $amount AS amount FROM $cells) AS amounts
		LEFT JOIN (SELECT hash, CAST($name AS String) AS name FROM $names) AS names USING hash
		WHERE amount IS NOT NULL GROUP BY name`,
		Parts{"amount": reader.exactNumber(number), "cells": p.cells(column), "name": reader.key(name), "names": names},
	), func(row clickhouse.Row) error {
		var name string
		var sum decimal.Decimal
		err := row.Scan(&name, &sum)
		sums[name] = sum
		return err
	})
}
