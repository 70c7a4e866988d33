package trends

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/store/dictionary"
)

var letter = regexp.MustCompile(`[A-Z]+`)

// Definition makes a saved metric, as yet without a name, of one of a trend's columns. It keeps only the metrics that
// the column needs. The report's own filters stay behind, since they belong to the question.
func Definition(values url.Values, column string) (saved dictionary.SavedMetric, err error) {
	count := CountMetrics(values)
	for place := range MaxMetrics {
		switch {
		case column == Numbered("value", place) && place < count:
			saved.Formula, saved.Format = query.Letter(place), values.Get(Numbered("format", place))
		case column == Numbered("formula", place) && place < len(values["formula"]):
			saved.Formula = strings.ToUpper(values["formula"][place])
			saved.Format = values.Get(Numbered("formula_format", place))
		}
	}
	if saved.Formula == "" {
		return saved, query.Invalid("column", "the trend has no metric or formula %q", column)
	}
	var places []int
	saved.Formula = letter.ReplaceAllStringFunc(saved.Formula, func(name string) string {
		place := int(name[0] - 'A')
		if len(name) > 1 || place >= count {
			err = query.Invalid("formula", "there is no metric %s", name)
		} else if !slices.Contains(places, place) {
			places, saved.Metrics = append(places, place), append(saved.Metrics, definedMetric(values, place))
		}
		return query.Letter(slices.Index(places, place))
	})
	if saved.Formula == query.Letter(0) {
		saved.Formula = ""
	}
	return saved, err
}

func definedMetric(values url.Values, place int) dictionary.Metric {
	list := func(name string) []string {
		return slices.DeleteFunc(slices.Clone(values[Numbered(name, place)]), func(value string) bool { return value == "" })
	}
	get := func(name string) string { return values.Get(Numbered(name, place)) }
	metric := dictionary.Metric{Measure: get("measure"), Field: get("field"), Saved: get("saved")}
	metric.FirstTime, _ = strconv.ParseBool(get("first"))
	metric.Filters, metric.AnyOf = list("filter"), list("any")
	for _, event := range list("event") {
		metric.Events = append(metric.Events, query.Unescape(event))
	}
	return metric
}

// ValuesOf gives the parameters of a trend that shows a saved metric's definition, for editing.
func ValuesOf(saved *dictionary.SavedMetric) url.Values {
	values := url.Values{}
	add := func(name string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				values.Add(name, text)
			}
		}
	}
	for place, metric := range saved.Metrics {
		for _, event := range metric.Events {
			add(Numbered("event", place), query.Escape(event))
		}
		if metric.Saved == "" {
			add(Numbered("measure", place), cmp.Or(metric.Measure, query.Measures[0].Name))
		}
		if metric.FirstTime {
			add(Numbered("first", place), "true")
		}
		add(Numbered("field", place), metric.Field)
		add(Numbered("saved", place), metric.Saved)
		add(Numbered("filter", place), metric.Filters...)
		add(Numbered("any", place), metric.AnyOf...)
	}
	if saved.Formula == "" {
		add("name", saved.Name)
		add("format", saved.Format)
	} else {
		add("formula", saved.Formula)
		add("formula_name", saved.Name)
		add("formula_format", saved.Format)
	}
	return values
}
