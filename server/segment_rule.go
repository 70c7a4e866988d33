package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report/people"
	"footfall/store/segments"
)

var errRuleForm = Refuse(http.StatusBadRequest, "Each condition needs whole numbers of times and days.")

// postedRule tries the rule out, since a faulty one would break every report that it filters.
func postedRule(c *Call) (*segments.Rule, error) {
	rule, err := readRule(c.Request.PostForm)
	if err == nil {
		_, err = people.CountSegment(c.Ctx(), c.Ask(nil), segments.Segment{Rule: rule})
	}
	return rule, err
}

// readRule reads the editor's lines, each of which sends every field.
func readRule(form url.Values) (*segments.Rule, error) {
	rule := &segments.Rule{Any: form.Get("match") == "any"}
	for i, kind := range form["kind"] {
		field := func(name string) string {
			if i >= len(form[name]) {
				return ""
			}
			return strings.TrimSpace(form[name][i])
		}
		if kind == "did" || kind == "not" {
			times, badTimes := strconv.Atoi(field("times"))
			days, badDays := strconv.Atoi(cmp.Or(field("days"), "0"))
			if badTimes != nil || badDays != nil {
				return nil, errRuleForm
			}
			rule.Actions = append(rule.Actions, segments.Action{
				Not: kind == "not", Event: field("name"), Times: times, Days: days,
			})
			continue
		}
		filter, err := writeFilter(field("name"), field("operator"), field("value"), field("upper"))
		if err != nil {
			return nil, err
		}
		if last := len(rule.Actions) - 1; kind == "where" && last >= 0 {
			rule.Actions[last].Filters = append(rule.Actions[last].Filters, filter)
		} else {
			rule.Traits = append(rule.Traits, filter)
		}
	}
	return rule, nil
}

// writeFilter takes a list of values as it was typed, with commas between.
func writeFilter(field, operatorName, value, upper string) (string, error) {
	operator, known := query.FindOperator(operatorName)
	switch {
	case !known:
		return field + ":" + operatorName + ":" + value, nil // trying the rule out names the operators
	case operator.Arity != query.NoValue && value == "", operator.Arity == query.TwoValues && upper == "":
		return "", Refuse(http.StatusBadRequest, "A condition still needs its value.")
	case operator.Arity == query.ManyValues:
		return operator.Write(field, query.SplitValues(value)...), nil
	}
	return operator.Write(field, value, upper), nil
}
