package web

import (
	"cmp"
	"net/url"
	"strings"

	"footfall/query"
	"footfall/report/reports"
	"footfall/report/trends"
	"footfall/store/dictionary"
	"footfall/usage"
)

// Definitions describes the custom events, the saved metrics or the computed properties.
func (d Dictionary) Definitions(kind usage.Kind) (entries []Entry) {
	s := d.StateOf(reports.Find("trends"), nil, d.Defined.WithFormerNames(d.EventNames))
	s.Defined = d.Defined
	add := func(named dictionary.Named, words string) {
		entries = append(entries, Entry{
			Name: named.Name, Title: named.Name, Description: named.Description, Words: words,
			URL: d.ProjectURL(ThingPath(kind, named.Name)), Uses: d.UsesOf(kind, named.Name),
		})
	}
	switch names := s.Names(); kind {
	case usage.CustomEvent:
		for _, custom := range d.Defined.CustomEvents {
			add(custom.Named, names.customEvent(custom))
		}
	case usage.SavedMetric:
		for _, saved := range d.Defined.Metrics {
			add(saved.Named, names.savedMetric(saved))
		}
	default:
		for _, computed := range d.Defined.Computed {
			add(computed.Named, names.computedProperty(computed))
		}
	}
	return entries
}

func (n Names) selection(s dictionary.Selection) string {
	events := strings.Join(n.Events(s.Events), n.T(" or "))
	conditions := strings.Join(n.Conditions(Conditions{s.Filters, s.AnyOf}), n.T(" and "))
	if events == "" || conditions == "" {
		return events + conditions
	}
	return n.T("%[1]s where %[2]s", events, conditions)
}

func (n Names) customEvent(custom *dictionary.CustomEvent) string {
	var parts []string
	for _, part := range custom.Parts {
		parts = append(parts, n.selection(part))
	}
	return strings.Join(parts, n.T("; or "))
}

func (n Names) computedProperty(computed *dictionary.ComputedProperty) string {
	var parts []string
	for _, group := range computed.Groups {
		parts = append(parts, n.T("%s: %v", group.Name, n.selection(group.Selection)))
	}
	if computed.Fallback != "" {
		parts = append(parts, n.T("otherwise %s", n.Field(computed.Fallback)))
	}
	if computed.Otherwise != "" {
		parts = append(parts, n.T("otherwise %s", "“"+computed.Otherwise+"”"))
	}
	return strings.Join(parts, n.T("; "))
}

func (n Names) savedMetric(saved *dictionary.SavedMetric) string {
	if saved.Formula == "" && len(saved.Metrics) > 0 {
		return n.definedMetric(saved.Metrics[0])
	}
	parts := []string{saved.Formula}
	for i, metric := range saved.Metrics {
		parts = append(parts, query.Letter(i)+" = "+n.definedMetric(metric))
	}
	return strings.Join(parts, n.T("; "))
}

func (n Names) definedMetric(metric dictionary.Metric) string {
	if metric.Saved != "" {
		return n.SavedMetric(metric.Saved)
	}
	measure, _ := query.FindMeasure(cmp.Or(metric.Measure, query.Measures[0].Name))
	parts := []string{n.T(measure.Label)}
	if measure.NeedsField() {
		parts[0] = n.T("%[1]s (%[2]s)", parts[0], n.Field(cmp.Or(metric.Field, "value")))
	}
	parts = append(parts, cmp.Or(n.selection(metric.Selection), n.T("any event")))
	if metric.FirstTime {
		parts = append(parts, n.T("First time ever"))
	}
	return strings.Join(parts, " · ")
}

// SavedMetric gives the name that a saved metric has now.
func (n Names) SavedMetric(name string) string {
	if n.Defined != nil && n.Defined.Metrics.Find(name) != nil {
		return n.Defined.Metrics.Find(name).Name
	}
	return name
}

// DefinitionPage is the data of the page of one definition.
type DefinitionPage struct {
	Dictionary
	Section DictionarySection
	// Entry has no name while the definition is new.
	Entry Entry
	// TrendURL shows the definition in use, and EditURL opens a saved metric's builder.
	TrendURL, EditURL string
	// Builder is nil for a saved metric, and for those who cannot edit.
	Builder *Builder
}

// DefinitionPage describes the definition with a name, or a new one.
func (d Dictionary) DefinitionPage(kind usage.Kind, name string) DefinitionPage {
	page := DefinitionPage{Dictionary: d, Section: SectionOf(kind)}
	for _, entry := range d.Definitions(kind) {
		if entry.Name == name {
			page.Entry = entry
		}
	}
	page.TrendURL = WithQuery(d.ProjectURL("/trends"), map[usage.Kind]url.Values{
		usage.CustomEvent: {"event": {query.Escape(name)}}, usage.SavedMetric: {"saved": {name}},
		usage.ComputedProperty: {"by": {query.ComputedPrefix + name}},
	}[kind])
	if saved := d.Defined.Metrics.Find(name); kind == usage.SavedMetric && saved != nil {
		page.EditURL = WithQuery(d.ProjectURL("/trends"), Changed(trends.ValuesOf(saved), "editing", name))
	}
	return page
}
