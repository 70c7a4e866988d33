package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

func init() {
	Register(Report{
		Name: "cube", Title: "Dimension cube", Group: Users, Position: 30,
		Summary: "Users for every combination of the chosen dimensions, each user counted under their earliest event.",
		Params: Shared(IntervalParam(Daily),
			Param{
				Name: "metric", Label: "Count", Kind: ChoiceParam, Default: "active", Choices: []string{"active", "new", "retained"},
				Help: "Retained users were new in the period before and are active in this one.",
			},
			Param{Name: "dims", Label: "Dimensions", Kind: FieldsParam, Default: "os,city,channel,version", Max: 6, Help: "Up to six fields to combine."},
			Param{Name: "mask", Label: "Combination", Kind: TextParam, Help: "Keep one combination: a digit for each dimension, 1 where it is split."}),
		Run:    cube,
		People: People{Counts: map[string]string{"users": "Users"}, Find: cubePeople},
	})
}

func cube(ctx context.Context, q *Query) (*Table, error) {
	dims, err := q.FieldsOf("dims")
	if err != nil {
		return nil, err
	}
	mask := q.Text("mask")
	if len(dims) == 0 {
		return nil, Invalid("dims", "needs at least one field")
	}
	if mask != "" && (len(mask) != len(dims) || strings.Trim(mask, "01") != "") {
		return nil, Invalid("mask", "%q is not %d digits, each 0 or 1", mask, len(dims))
	}
	for _, dim := range dims {
		if slices.ContainsFunc(q.By, func(by Field) bool { return by.Name == dim.Name }) {
			return nil, Invalid("by", "%s is in dims already", dim.Name)
		}
	}
	// Rows come in the order of their periods, and a few periods often fill a page.
	periods := q.Periods()
	count := 1
	if q.Given("sort") || mask != "" || q.Int("offset") > 0 {
		count = len(periods)
	}
	for {
		first := q.With(func(first *Query) { first.To = q.Shift(periods[count-1], 1) - 1 })
		table, err := cubePage(ctx, first, dims, mask)
		if err != nil || count == len(periods) || len(table.Rows) > q.Int("limit") {
			return table, err
		}
		count = min(len(periods), 2*count*q.Int("limit")/max(len(table.Rows), 1))
	}
}

func cubePage(ctx context.Context, q *Query, dims []Field, mask string) (*Table, error) {
	all := q.With(func(all *Query) { all.By = slices.Concat(q.By, dims) })

	// A dimension that is not split is null, which no value can be confused with.
	var split, digits, cells, kept, order string
	for i := range dims {
		alias := fmt.Sprintf("by%d", len(q.By)+i)
		isSplit := "NOT grouping(" + alias + ")"
		if mask != "" {
			isSplit = mask[i : i+1]
		}
		digits += ", if(" + isSplit + ", '1', '0')"
		order += fmt.Sprintf(", dim%d", i)
		if isSplit == "0" {
			cells += fmt.Sprintf(", CAST(NULL, 'Nullable(String)') AS dim%d", i)
			continue
		}
		split += ", " + alias
		cells += fmt.Sprintf(", if(%s, %s, NULL) AS dim%d", isSplit, alias, i)
	}
	if mask == "" {
		kept = "WITH CUBE HAVING NOT grouping(slice)"
	}
	var slice string
	for i := range q.By {
		slice += fmt.Sprintf(", slice.%d AS key%d", i+2, i)
		order += fmt.Sprintf(", key%d", i)
	}

	columns := all.Columns(
		[]Column{{Name: "day", Label: "Day", Type: Date, Key: true}, {Name: "mask", Label: "Combination", Type: Text, Key: true}},
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Each user counts once in a combination, under their earliest event of the period."},
		CompleteColumn)
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT slice.1 AS period, concat('' $digits) AS mask $slice $cells, sum(cell_users) AS users, $complete
		FROM (SELECT tuple(period $by) AS slice, * FROM (
			SELECT period $by $split, count() AS cell_users FROM ($users) GROUP BY period $by $split
		) SETTINGS enable_named_columns_in_function_tuple = 0) AS cells
		GROUP BY slice $split $kept`,
		Parts{"users": cubeUsers(all), "digits": digits, "slice": slice, "cells": cells, "split": split, "kept": kept}),
		"period, mask, users DESC"+order)
}

func cubeUsers(q *Query) string {
	switch q.Text("metric") {
	case "new":
		return q.Newcomers("")
	case "retained":
		before := q.With(func(before *Query) { before.Span = q.Shifted(-1) })
		return q.SQL("SELECT * FROM ($active) WHERE ($number, user) IN (SELECT $first_number + 1, user FROM ($first_days))", Parts{
			"active": q.Earliest(""), "number": q.NumberSQL("period"), "first_number": q.NumberSQL("day"), "first_days": before.FirstDays(),
		})
	default:
		return q.Earliest("")
	}
}

func cubePeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	dims, err := q.FieldsOf("dims")
	if err != nil {
		return nil, err
	}
	c.key("mask") // the nulls say the same
	dims = slices.DeleteFunc(dims, func(dim Field) bool {
		value, _ := c.key(c.byKey(dim))
		return value == nil
	})
	q = c.within(q, "day").With(func(all *Query) { all.By = slices.Concat(q.By, dims) })
	return c.usersOf(ctx, q, cubeUsers(q), "1")
}
