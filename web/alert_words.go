package web

import (
	"math"
	"slices"
	"strings"
	"time"

	"footfall/alert"
	"footfall/channel"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/trends"
	"footfall/store/catalog"
	"footfall/web/i18n"
)

// AlertWords puts alerts into words, for their page and their channels.
type AlertWords struct{ *Page }

// NewAlertWords is for use outside a request.
func NewAlertWords(locale *i18n.Locale, views Views) AlertWords {
	return AlertWords{&Page{Locale: locale, Site: &Site{views: views}}}
}

// AlertWords returns the words for alerts in the page's language.
func (p *Page) AlertWords() AlertWords { return AlertWords{p} }

var kindLabels = map[alert.Kind]string{
	alert.Below: "is below %s", alert.Above: "is above %s",
	alert.Fall:    "is %d%% or more below the usual for the weekday",
	alert.Rise:    "is %d%% or more above the usual for the weekday",
	alert.Unusual: "departs by %d%% or more from the usual for the weekday",
}

var liveLabels = map[string]string{
	"": "The whole project", "live: api": "HTTP API", "live: posthog": "PostHog SDKs",
	"live: segment": "Website script and Segment SDKs", "live: sensors": "Sensors SDKs",
	"live: mixpanel": "Mixpanel SDKs", "live: amplitude": "Amplitude SDKs",
}

// of returns the words for what a rule counts.
func (w AlertWords) of(rule alert.Rule) AlertWords {
	page := *w.Page
	page.Locale = w.Counting(rule.Unit)
	return AlertWords{&page}
}

// Source names a source. A path stays as it is.
func (w AlertWords) Source(source string) string {
	if label, known := liveLabels[source]; known {
		return w.T(label)
	}
	return source
}

// Rule says when a rule fires.
func (w AlertWords) Rule(rule alert.Rule) string {
	switch w = w.of(rule); {
	case rule.Kind == alert.Quiet:
		return w.T("%[1]s: no events for %[2]d h", w.Source(rule.Source), rule.Hours)
	case rule.Kind.Relative():
		return w.T(rule.Label) + " " + w.T(kindLabels[rule.Kind], rule.Percent)
	}
	return w.T(rule.Label) + " " + w.T(kindLabels[rule.Kind], w.figure(rule, &rule.Threshold))
}

func (w AlertWords) figure(rule alert.Rule, value *float64) string {
	if value == nil {
		return i18n.NoValue
	}
	return w.Format(rule.Type, *value)
}

// Message says what happened, for the history and the channels alike.
func (w AlertWords) Message(m *alert.Message, names catalog.EventNames, zone *time.Location) string {
	switch m.Event {
	case alert.Tested:
		if len(m.Deliveries) > 0 && m.Deliveries[0].Channel != channel.FirstID {
			return w.T("This is a test of the channel.")
		}
		return w.T("This is a test of the webhook.")
	case alert.Failed:
		return w.T("This alert cannot be checked: %s", w.T(m.Problem))
	case alert.Recovered:
		return w.T("%s: events are arriving again.", w.Source(m.Rule.Source))
	}
	rule, w := m.Rule, w.of(m.Rule)
	if narrowed := w.narrowing(rule, names); narrowed != "" {
		rule.Label = w.T("%[1]s (%[2]s)", w.T(rule.Label), narrowed)
	}
	return w.reading(rule, m.Reading, true, zone)
}

// narrowing says what sets a rule's figure apart from its report's plain one: steps, events, filters and options.
func (w AlertWords) narrowing(rule alert.Rule, names catalog.EventNames) string {
	watched := reports.Find(rule.Report)
	if watched == nil {
		return ""
	}
	s := w.StateOf(watched, rule.Values(), names)
	if words, isOneOfSeveral := trendFigureWords(s, rule.Column); isOneOfSeveral {
		return strings.Join(append(words, s.Names().Conditions(s.Conditions("filter"))...), " · ")
	}
	var words []string
	for _, param := range watched.Params {
		values := slices.DeleteFunc(slices.Clone(s.Params[param.Name]), func(value string) bool {
			return value == "" || value == param.Default
		})
		if param.Kind == report.EventParam {
			values = s.Names().Selected(values)
		}
		switch {
		case strings.HasSuffix(param.Name, "_filter"):
			for _, phrase := range s.Names().Conditions(s.Conditions(param.Name)) {
				words = append(words, w.T("%s: %v", w.T(param.Label), phrase))
			}
		case len(values) == 0 || param.Kind == report.FilterParam: // the names of steps, or the last words, have them
		case param.Kind == report.UnitParam:
			if unit := w.UnitLabel(rule.Unit); !strings.Contains(strings.ToLower(w.T(rule.Label)), strings.ToLower(unit)) {
				words = append(words, w.T("%s: %v", w.T(param.Label), unit))
			}
		case param.Kind == report.DurationParam:
			words = append(words, w.T("%s: %v", w.T(param.Label), w.Length(values[0])))
		case param.Name == "step" && s.View.StepNames != nil:
			words = append(words, strings.Join(s.View.StepNames(s), " → "))
		case param.Name == "event":
			words = append(words, strings.Join(values, ", "))
		case param.Kind == report.ChoiceParam:
			words = append(words, w.T("%s: %v", w.T(param.Label), w.T(s.View.ChoiceLabel(param.Name, values[0]))))
		default:
			words = append(words, w.T("%s: %v", w.T(param.Label), strings.Join(values, ", ")))
		}
	}
	return strings.Join(append(words, s.Names().Conditions(s.Conditions("filter"))...), " · ")
}

// trendFigureWords says what one figure of a trend is made of, leaving out the trend's other metrics. It declines a
// plain trend. A saved metric needs no words, since the rule's label has its name.
func trendFigureWords(s *State, column string) (words []string, ok bool) {
	isPlain := trends.CountMetrics(s.Values) == 1 &&
		!slices.ContainsFunc([]string{"formula", "saved", "filter1", "any1", "name"}, s.Values.Has)
	figure, err := trends.Definition(s.Values, column)
	if s.Report.Name != trends.Report.Name || isPlain || s.Get("per") != "none" || err != nil || figure.Metrics == nil {
		return nil, false
	}
	if first := figure.Metrics[0]; figure.Formula == "" && first.Saved != "" {
		return s.Names().Conditions(Conditions{first.Filters, first.AnyOf}), true
	}
	return []string{s.Names().savedMetric(&figure)}, true
}

func (w AlertWords) reading(rule alert.Rule, reading alert.Reading, firing bool, zone *time.Location) string {
	switch source := w.Source(rule.Source); {
	case rule.Kind != alert.Quiet:
		return w.figureReading(rule, reading, firing)
	case !firing:
		return w.T("Events are arriving.")
	case reading.LastHeard.IsZero():
		return w.T("%s: no events yet.", source)
	default:
		return w.T("%[1]s: no events since %[2]s.", source, w.Moment(reading.LastHeard.In(zone)))
	}
}

func (w AlertWords) figureReading(rule alert.Rule, reading alert.Reading, firing bool) string {
	w = w.of(rule)
	fact := w.T("%[1]s on %[2]s: %[3]s", w.T(rule.Label), w.Period(report.Meta{Interval: query.Daily}, reading.Day),
		w.figure(rule, reading.Value))
	limit, usual := w.figure(rule, &rule.Threshold), w.figure(rule, reading.Usual)
	switch {
	case firing && rule.Kind == alert.Below:
		return w.T("%[1]s, below %[2]s.", fact, limit)
	case firing && rule.Kind == alert.Above:
		return w.T("%[1]s, above %[2]s.", fact, limit)
	case !rule.Kind.Relative():
		return w.T("%s.", fact)
	case reading.Usual == nil:
		return w.T("%s. The usual needs three earlier weeks.", fact)
	case !firing || *reading.Usual == 0:
		return w.T("%[1]s, against the usual %[2]s.", fact, usual)
	}
	change := 100 * (*reading.Value - *reading.Usual) / math.Abs(*reading.Usual)
	if change < 0 {
		return w.T("%[1]s, %.0[2]f%% below the usual %[3]s.", fact, -change, usual)
	}
	return w.T("%[1]s, %.0[2]f%% above the usual %[3]s.", fact, change, usual)
}
