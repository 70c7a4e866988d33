package web

import (
	"math"
	"slices"
	"strings"
	"time"

	"footfall/alert"
	"footfall/report"
	"footfall/store/catalog"
)

var kindLabels = map[alert.Kind]string{
	alert.Below: "is below %s", alert.Above: "is above %s",
	alert.Fall: "is %d%% or more below the usual for the weekday", alert.Rise: "is %d%% or more above the usual for the weekday",
	alert.Unusual: "departs by %d%% or more from the usual for the weekday",
}

var liveLabels = map[string]string{
	"": "The whole project", "live: api": "HTTP API", "live: posthog": "PostHog SDKs", "live: segment": "Website script and Segment SDKs", "live: sensors": "Sensors SDKs",
}

// SourceLabel names a source. A path stays as it is.
func (l *Locale) SourceLabel(source string) string {
	if label, known := liveLabels[source]; known {
		return l.T(label)
	}
	return source
}

// AlertRule says when a rule fires.
func (l *Locale) AlertRule(rule alert.Rule) string {
	switch {
	case rule.Kind == alert.Quiet:
		return l.T("%[1]s: no events for %[2]d h", l.SourceLabel(rule.Source), rule.Hours)
	case rule.Kind.Relative():
		return l.T(rule.Label) + " " + l.T(kindLabels[rule.Kind], rule.Percent)
	}
	return l.T(rule.Label) + " " + l.T(kindLabels[rule.Kind], l.alertFigure(rule, &rule.Threshold))
}

func (l *Locale) alertFigure(rule alert.Rule, value *float64) string {
	if value == nil {
		return noValue
	}
	return l.Format(rule.Type, *value)
}

// AlertMessage says what happened, for the history and the webhook alike.
func (l *Locale) AlertMessage(m *alert.Message, names catalog.EventNames, zone *time.Location) string {
	switch m.Event {
	case alert.Tested:
		return l.T("This is a test of the webhook.")
	case alert.Recovered:
		return l.T("%s: events are arriving again.", l.SourceLabel(m.Rule.Source))
	}
	rule := m.Rule
	if narrowed := l.narrowing(rule, names); narrowed != "" {
		rule.Label = l.T("%[1]s (%[2]s)", l.T(rule.Label), narrowed)
	}
	return l.alertReading(rule, m.Reading, true, zone)
}

// narrowing says what sets a rule's figure apart from its report's plain one: steps, events, filters and options.
func (l *Locale) narrowing(rule alert.Rule, names catalog.EventNames) string {
	r := &Result{Page: &Page{Locale: l}, Report: report.Find(rule.Report), State: rule.Values(), EventNames: names}
	if r.Report == nil {
		return ""
	}
	var words []string
	for _, param := range r.Report.Params {
		values := slices.DeleteFunc(slices.Clone(r.State[param.Name]), func(value string) bool { return value == "" || value == param.Default })
		if param.Kind == report.EventParam {
			values = r.namesOf(values)
		}
		switch {
		case len(values) == 0 || param.Kind == report.FilterParam && (param.Name == "filter" || r.State.Has("step")):
		case param.Name == "step":
			var steps []string
			for _, step := range r.funnelSteps() {
				steps = append(steps, r.stepName(step))
			}
			words = append(words, strings.Join(steps, " → "))
		case param.Name == "event":
			words = append(words, strings.Join(values, ", "))
		case param.Kind == report.ChoiceParam:
			words = append(words, l.T("%s: %v", l.T(param.Label), l.T(views[rule.Report].ChoiceLabel(param.Name, values[0]))))
		default:
			words = append(words, l.T("%s: %v", l.T(param.Label), strings.Join(values, ", ")))
		}
	}
	return strings.Join(append(words, r.filterWords(r.State["filter"])...), " · ")
}

func (l *Locale) alertReading(rule alert.Rule, reading alert.Reading, firing bool, zone *time.Location) string {
	switch source := l.SourceLabel(rule.Source); {
	case rule.Kind != alert.Quiet:
		return l.figureReading(rule, reading, firing)
	case !firing:
		return l.T("Events are arriving.")
	case reading.LastHeard.IsZero():
		return l.T("%s: no events yet.", source)
	default:
		return l.T("%[1]s: no events since %[2]s.", source, l.Moment(reading.LastHeard.In(zone)))
	}
}

func (l *Locale) figureReading(rule alert.Rule, reading alert.Reading, firing bool) string {
	fact := l.T("%[1]s on %[2]s: %[3]s", l.T(rule.Label), l.Period(report.Meta{Interval: report.Daily}, reading.Day), l.alertFigure(rule, reading.Value))
	limit, usual := l.alertFigure(rule, &rule.Threshold), l.alertFigure(rule, reading.Usual)
	switch {
	case firing && rule.Kind == alert.Below:
		return l.T("%[1]s, below %[2]s.", fact, limit)
	case firing && rule.Kind == alert.Above:
		return l.T("%[1]s, above %[2]s.", fact, limit)
	case !rule.Kind.Relative():
		return l.T("%s.", fact)
	case reading.Usual == nil:
		return l.T("%s. The usual needs three earlier weeks.", fact)
	case !firing || *reading.Usual == 0:
		return l.T("%[1]s, against the usual %[2]s.", fact, usual)
	}
	change := 100 * (*reading.Value - *reading.Usual) / math.Abs(*reading.Usual)
	if change < 0 {
		return l.T("%[1]s, %.0[2]f%% below the usual %[3]s.", fact, -change, usual)
	}
	return l.T("%[1]s, %.0[2]f%% above the usual %[3]s.", fact, change, usual)
}

var resultLabels = map[alert.Result]string{
	"": "Waiting", alert.Delivered: "Delivered", alert.NoWebhook: "Not sent: no webhook", alert.TimedOut: "The receiver took too long",
	alert.Unreachable: "The receiver could not be reached", alert.Forbidden: "Not sent: forbidden address",
}

// Delivery says how an attempt to call the webhook ended.
func (l *Locale) Delivery(outcome alert.Outcome) string {
	if outcome.Result == alert.Rejected {
		return l.T("The receiver answered %d", outcome.Status)
	}
	return l.T(resultLabels[outcome.Result])
}
