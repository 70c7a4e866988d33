package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// answer gives canonical rows. It waits until the timing is over, since making them keeps a processor busy.
type answer func() ([]string, error)

// readAnswer writes Footfall's rows in the shape of the rivals'.
func (q question) readAnswer(body []byte) (lines []string, err error) {
	var table struct{ Rows []map[string]any }
	if q.Report == picker {
		err = json.Unmarshal(body, &table.Rows)
	} else {
		err = json.Unmarshal(body, &table)
	}
	by := q.By.field
	for _, row := range table.Rows {
		add := func(columns ...string) { lines = append(lines, joinCells(row, columns)) }
		switch q.Report {
		case "active":
			add("period", by, "active_users")
		case "retention":
			add("cohort", by, "period", "retained")
		case "hourly":
			for hour := range 24 {
				row["hour"] = hour
				add("day", "version", by, "hour", fmt.Sprintf("hour%02d", hour))
			}
		case "visits":
			row["ms"] = math.Round(row["duration_seconds"].(float64) * 1000)
			add(by, "visitors", "bounces", "ms", "sessions")
		case "paths":
			add("step", "source", "target", "sessions")
		case "funnel":
			add(by, "step", "users")
		case "cube":
			add("os", "city", "channel", "version", "users")
		case "trends":
			add("period", by, "value")
		case picker:
			add("value", "count")
		}
	}
	return canonical(lines), err
}

func joinCells(row map[string]any, columns []string) string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		if number, ok := row[column].(float64); ok {
			cells[i] = strconv.FormatFloat(number, 'f', -1, 64)
		} else if row[column] != nil {
			cells[i] = fmt.Sprint(row[column])
		}
	}
	return strings.Join(cells, ",")
}

// canonical sorts rows, and drops those whose figure is zero or null: only Footfall lists empty periods.
func canonical(lines []string) []string {
	slices.Sort(lines)
	return slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasSuffix(line, ",0") || strings.HasSuffix(line, ",")
	})
}

// difference describes the first place where two answers differ, and is nil if they agree.
func difference(a, b []string) error {
	for i := range min(len(a), len(b)) {
		if !sameRow(a[i], b[i]) {
			return fmt.Errorf("%q where DuckDB has %q, in %d rows against %d", a[i], b[i], len(a), len(b))
		}
	}
	if len(a) != len(b) {
		return fmt.Errorf("%d rows where DuckDB has %d", len(a), len(b))
	}
	return nil
}

// sameRow allows for the rounding of floating-point sums in the last cell, which is far less than one in any count.
func sameRow(a, b string) bool {
	keyA, figureA := splitRow(a)
	keyB, figureB := splitRow(b)
	return a == b || keyA == keyB && math.Abs(figureA-figureB) <= 1e-9+1e-10*math.Abs(figureA)
}

func splitRow(line string) (key string, figure float64) {
	comma := strings.LastIndexByte(line, ',')
	figure, err := strconv.ParseFloat(line[comma+1:], 64)
	if err != nil {
		figure = math.NaN()
	}
	return line[:max(comma, 0)], figure
}
