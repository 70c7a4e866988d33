package views

import (
	"cmp"
	"slices"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/web"
)

type retentionRow struct {
	Cohort   calendar.Day `column:"cohort"`
	Size     web.Datum    `column:"size"`
	Period   int64        `column:"period"`
	Retained web.Datum    `column:"retained"`
	Complete bool         `column:"complete"`
}

// curve is the retention of one cohort, or of several together.
type curve struct {
	name string
	size int64
	// first is the curve's first row in the table, and cells holds what it has for each period.
	first retentionRow
	cells []curveCell
}

type curveCell struct {
	retained, size int64
	running        bool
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
	byName := map[string]*curve{}
	for _, row := range web.RowsOf[retentionRow](table) {
		name, n := nameOf(row.Size.Row), int(row.Period)
		c := byName[name]
		if c == nil {
			c = &curve{name: name, first: row}
			byName[name], curves = c, append(curves, c)
		}
		if n == len(c.cells) {
			c.cells = append(c.cells, curveCell{})
		}
		if n == 0 {
			c.size += row.Size.Int()
		}
		if row.Complete {
			c.cells[n].retained += row.Retained.Int()
			c.cells[n].size += row.Size.Int()
		}
	}
	slices.SortStableFunc(curves, func(a, b *curve) int { return cmp.Compare(b.size, a.size) })
	return curves
}

// mergeCurves averages some averages, weighted by size.
func mergeCurves(curves []*curve) *curve {
	merged := &curve{}
	for _, c := range curves {
		for n, cell := range c.cells {
			sum := &plan.Grown(&merged.cells, n+1)[n]
			sum.retained, sum.size = sum.retained+cell.retained, sum.size+cell.size
		}
	}
	return merged
}

// overallCurve is nil for a table that is nil or empty.
func overallCurve(table *report.Table) *curve {
	if table == nil || len(table.Rows) == 0 {
		return nil
	}
	return averageCurves(table, func([]any) string { return "" })[0]
}

// cohortCurves gives each cohort of a table that has no breakdown.
func cohortCurves(r *web.Result) (curves []*curve) {
	table := r.Table
	for _, row := range web.RowsOf[retentionRow](table) {
		if row.Period == 0 {
			curves = append(curves, &curve{name: cohortName(r, row.Cohort), size: row.Size.Int(), first: row})
		}
		c := curves[len(curves)-1]
		c.cells = append(c.cells, curveCell{retained: row.Retained.Int(), size: c.size, running: !row.Complete})
	}
	return curves
}

// cohortName is brief, to leave the width to the periods.
func cohortName(r *web.Result, day calendar.Day) string {
	if meta := r.Table.Meta; meta.Interval != query.Daily {
		return r.Period(meta, day)
	}
	return r.T("%[1]s, %[2]s", r.Weekday(day), r.Tick(r.Table.Meta, day))
}
