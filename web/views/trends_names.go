package views

import (
	"cmp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/trends"
	"footfall/store/schema"
	"footfall/web"
)

// describeTrend names each figure in the reader's words, and gives it the type that it is shown as.
func describeTrend(s *web.State, table *report.Table) {
	rows := rowsOf(s)
	var labels []string
	for place, name := range append(rows.metricColumns(), rows.formulaColumns()...) {
		column, row := &table.Columns[table.Index(name)], rows.rowOf(name)
		switch column.Type = column.ShownType(); {
		case place >= len(rows.metrics):
			column.Help, column.Label = spelledOut(row.get("formula"), labels), formulaName(row, labels)
		case row.get("name") == "":
			column.Label = metricName(s, row)
		}
		if slices.Contains(labels, column.Label) { // charts tell series apart by name
			column.Label += " (" + s.Count(place+1) + ")"
		}
		labels = append(labels, column.Label)
	}
}

var operatorSpacing = strings.NewReplacer("+", " + ", "-", " − ", "*", " × ", "/", " ÷ ")

// spelledOut puts the metrics' names in place of a formula's letters.
func spelledOut(formula string, names []string) string {
	return metricLetter.ReplaceAllStringFunc(operatorSpacing.Replace(trends.FormulaLabel(formula)),
		func(letter string) string { return names[placeOf(letter)] })
}

// formulaName spells a formula out while that stays short.
func formulaName(row trendRow, metrics []string) string {
	if len(metricLetter.FindAllString(row.get("formula"), -1)) > 2 {
		return cmp.Or(row.get("name"), trends.FormulaLabel(row.get("formula")))
	}
	return cmp.Or(row.get("name"), spelledOut(row.get("formula"), metrics))
}

// leadingName names the first formula, or else the first metric.
func leadingName(s *web.State) string {
	rows := rowsOf(s)
	var names []string
	for _, row := range rows.metrics {
		names = append(names, cmp.Or(row.get("name"), metricName(s, row)))
	}
	if len(rows.formulas) > 0 {
		return formulaName(rows.formulas[0], names)
	}
	return names[0]
}

// metricName is a metric's events with its measure and filters. A count of named events needs no measure.
func metricName(s *web.State, row trendRow) string {
	events, where := eventsOfMetric(s, row)
	name, details := strings.Join(events, " "+s.T("or")+" "), s.Names().Conditions(where)
	measure := s.T(row.measure().Label)
	if row.measure().NeedsField() {
		measure = s.T("%[1]s of %[2]v", measure, s.Names().Field(cmp.Or(row.get("field"), "value")))
	}
	switch {
	case row.get("saved") != "":
		name = row.get("saved")
	case name == "":
		name = measure
	case row.measure().Aggregate != query.Count:
		details = slices.Insert(details, 0, measure)
	}
	if row.get("first") == "true" {
		details = append(details, s.T("First time ever"))
	}
	if len(details) == 0 {
		return name
	}
	return s.T("%[1]s (%[2]s)", name, strings.Join(details, s.T(", ")))
}

// eventsOfMetric names a metric's events, or the one page that it views, and returns its other filters.
func eventsOfMetric(s *web.State, row trendRow) (events []string, where web.Conditions) {
	events, where = s.Names().Selected(row["event"]), web.Conditions{All: row["filter"], Any: row["any"]}
	if slices.Equal(row["event"], []string{schema.PageView}) && len(where.All) > 0 {
		if page, isPage := strings.CutPrefix(where.All[0], "page:eq:"); isPage {
			events, where.All = []string{query.Unescape(page)}, where.All[1:]
		}
	}
	return events, where
}
