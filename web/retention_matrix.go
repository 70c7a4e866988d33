package web

import (
	"cmp"
	"slices"

	"footfall/calendar"
	"footfall/report"
)

// curve is the retention of one cohort, or of several together.
type curve struct {
	name string
	size int64
	// first is the curve's first row in the table, and cells holds what it has for each period.
	first []any
	cells []curveCell
}

type curveCell struct {
	retained, size int64
	running        bool
	// row is set where the cell stands for a single row.
	row []any
}

func (c curveCell) rate() any { return report.Ratio(c.retained, c.size) }

// rate is nil for a period that has not ended.
func (c *curve) rate(period int) any {
	if c == nil || period >= len(c.cells) || c.cells[period].running {
		return nil
	}
	return c.cells[period].rate()
}

// averageCurves weights cohorts by size and leaves out periods that are still running. Largest first.
func averageCurves(table *report.Table, nameOf func(row []any) string) (curves []*curve) {
	size, period, retained, complete := table.Index("size"), table.Index("period"), table.Index("retained"), table.Index("complete")
	byName := map[string]*curve{}
	for _, row := range table.Rows {
		name, n := nameOf(row), int(row[period].(int64))
		c := byName[name]
		if c == nil {
			c = &curve{name: name, first: row}
			byName[name], curves = c, append(curves, c)
		}
		if n == len(c.cells) {
			c.cells = append(c.cells, curveCell{})
		}
		if n == 0 {
			c.size += row[size].(int64)
		}
		if row[complete] == true {
			c.cells[n].retained += row[retained].(int64)
			c.cells[n].size += row[size].(int64)
		}
	}
	slices.SortStableFunc(curves, func(a, b *curve) int { return cmp.Compare(b.size, a.size) })
	return curves
}

// overallCurve is nil for a table that is nil or empty.
func overallCurve(table *report.Table) *curve {
	if table == nil || len(table.Rows) == 0 {
		return nil
	}
	return averageCurves(table, func([]any) string { return "" })[0]
}

// cohortCurves gives each cohort of a table that has no breakdown.
func (r *Result) cohortCurves() (curves []*curve) {
	table := r.Table
	size, period, retained, complete := table.Index("size"), table.Index("period"), table.Index("retained"), table.Index("complete")
	for _, row := range table.Rows {
		if row[period] == int64(0) {
			curves = append(curves, &curve{name: r.cohortName(row[0].(calendar.Day)), size: row[size].(int64), first: row})
		}
		c := curves[len(curves)-1]
		c.cells = append(c.cells, curveCell{retained: row[retained].(int64), size: c.size, running: row[complete] == false, row: row})
	}
	return curves
}

// cohortName is brief, to leave the width to the periods.
func (r *Result) cohortName(day calendar.Day) string {
	if meta := r.Table.Meta; meta.Interval != report.Daily {
		return r.Period(meta, day)
	}
	return r.T("%[1]s, %[2]s", r.T(day.Time().Format("Mon")), r.Tick(r.Table.Meta, day))
}
