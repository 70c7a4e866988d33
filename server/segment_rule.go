package server

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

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
	rule := &segments.Rule{Any: form.Get("match") == "any", Unit: query.UnitNames{}.Of(form.Get("unit")).Field}
	for i, kind := range form["kind"] {
		field := func(name string) string { return formValue(form, name, i) }
		if slices.Contains([]string{"did", "not", "reaches", "below"}, kind) {
			action, err := readAction(kind, field)
			if err != nil {
				return nil, err
			}
			rule.Actions = append(rule.Actions, action)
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

// readAction reads a line about an event or a saved metric.
func readAction(kind string, field func(string) string) (action segments.Action, err error) {
	action.Not = kind == "not" || kind == "below"
	if action.Days, err = strconv.Atoi(cmp.Or(field("days"), "0")); err != nil {
		return action, errRuleForm
	}
	if kind == "did" || kind == "not" {
		action.Event = field("name")
		if action.Times, err = strconv.Atoi(field("times")); err != nil {
			return action, errRuleForm
		}
		return action, nil
	}
	action.Metric = field("name")
	action.AtLeast, err = strconv.ParseFloat(field("value"), 64)
	if action.Metric == "" || err != nil || !(math.Abs(action.AtLeast) < 1e18) {
		return action, Refuse(http.StatusBadRequest, "A condition on a saved metric needs a number, such as 100 or 2.5.")
	}
	return action, nil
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
