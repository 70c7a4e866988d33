package views

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report/trends"
	"footfall/web"
)

// trendRow holds the parameters of a metric or a formula, under their names without a number.
type trendRow url.Values

func (row trendRow) get(name string) string { return url.Values(row).Get(name) }

func (row trendRow) measure() query.Measure {
	if measure, known := query.FindMeasure(row.get("measure")); known {
		return measure
	}
	return query.Measures[0]
}

// The parameters of a metric and of a formula, of which the last two are the page's own.
var (
	metricNames = []string{
		"event", "measure", "field", "filter", "any", "first", "saved", "name", "format", "axis", "hidden",
	}
	formulaNames = []string{"name", "format", "axis", "hidden"}
)

const formulaPrefix = "formula_"

func rowPageParams() (names []string) {
	for place := range trends.MaxMetrics {
		for _, name := range []string{"axis", "hidden", formulaPrefix + "axis", formulaPrefix + "hidden"} {
			names = append(names, trends.Numbered(name, place))
		}
	}
	return names
}

// trendRows are a trend's metrics and formulas as the address holds them.
type trendRows struct{ metrics, formulas []trendRow }

func rowsOf(s *web.State) (rows trendRows) {
	read := func(prefix string, names []string, place int) trendRow {
		row := trendRow{}
		for _, name := range names {
			row[name] = s.List(trends.Numbered(prefix+name, place))
		}
		return row
	}
	for place := range trends.CountMetrics(s.Params) {
		rows.metrics = append(rows.metrics, read("", metricNames, place))
	}
	texts := s.List("formula")
	for place, text := range texts[:min(len(texts), trends.MaxMetrics)] {
		rows.formulas = append(rows.formulas, read(formulaPrefix, formulaNames, place))
		rows.formulas[place]["formula"] = []string{text}
	}
	return rows
}

// into replaces the metrics and formulas among some parameters.
func (rows trendRows) into(params url.Values) url.Values {
	params = web.Changed(params, "formula", "", "offset", "")
	write := func(prefix string, names []string, all []trendRow) {
		for place := range trends.MaxMetrics {
			for _, name := range names {
				numbered := trends.Numbered(prefix+name, place)
				if params.Del(numbered); place < len(all) && len(all[place][name]) > 0 {
					params[numbered] = all[place][name]
				}
			}
		}
	}
	write("", metricNames, rows.metrics)
	write(formulaPrefix, formulaNames, rows.formulas)
	for place, row := range rows.metrics {
		if place > 0 && row.get("saved") == "" { // or a row of defaults would not be there
			params.Set(trends.Numbered("measure", place), row.measure().Name)
		}
	}
	for _, row := range rows.formulas {
		params.Add("formula", row.get("formula"))
	}
	return params
}

var metricLetter = regexp.MustCompile(`\b[A-Za-z]\b`)

func placeOf(letter string) int { return int(strings.ToUpper(letter)[0] - 'A') }

func (row trendRow) uses(place int) bool {
	return slices.ContainsFunc(metricLetter.FindAllString(row.get("formula"), -1),
		func(letter string) bool { return placeOf(letter) == place })
}

// withoutMetric also drops the formulas that use it, and moves the later letters up in the others.
func (rows trendRows) withoutMetric(place int) trendRows {
	rest := trendRows{metrics: slices.Delete(slices.Clone(rows.metrics), place, place+1)}
	for _, formula := range rows.formulas {
		if formula.uses(place) {
			continue
		}
		formula = maps.Clone(formula)
		formula["formula"] = []string{metricLetter.ReplaceAllStringFunc(formula.get("formula"), func(letter string) string {
			if placeOf(letter) > place {
				return query.Letter(placeOf(letter) - 1)
			}
			return letter
		})}
		rest.formulas = append(rest.formulas, formula)
	}
	return rest
}

// isDrawn leaves out, unless it is asked for, a metric that serves a formula.
func (rows trendRows) isDrawn(place int) bool {
	serves := slices.ContainsFunc(rows.formulas, func(formula trendRow) bool { return formula.uses(place) })
	return cmp.Or(rows.metrics[place].get("hidden"), map[bool]string{true: "true"}[serves]) != "true"
}

func numberedColumns(name string, count int) (columns []string) {
	for place := range count {
		columns = append(columns, trends.Numbered(name, place))
	}
	return columns
}

func (rows trendRows) metricColumns() []string { return numberedColumns("value", len(rows.metrics)) }

func (rows trendRows) formulaColumns() []string {
	return numberedColumns("formula", len(rows.formulas))
}

// drawn lists the columns that a chart shows, of which there is always one.
func (rows trendRows) drawn() (columns []string) {
	for place, column := range rows.formulaColumns() {
		if rows.formulas[place].get("hidden") != "true" {
			columns = append(columns, column)
		}
	}
	for place, column := range rows.metricColumns() {
		if rows.isDrawn(place) {
			columns = append(columns, column)
		}
	}
	if columns == nil {
		return rows.metricColumns()[:1]
	}
	return columns
}

// rowOf returns the metric or formula of a column.
func (rows trendRows) rowOf(column string) trendRow {
	return slices.Concat(rows.metrics, rows.formulas)[slices.Index(append(rows.metricColumns(), rows.formulaColumns()...), column)]
}
