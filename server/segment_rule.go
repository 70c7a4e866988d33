package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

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
		if field("value") == "" && field("operator") != "set" && field("operator") != "unset" {
			return nil, Refuse(http.StatusBadRequest, "A condition still needs its value.")
		}
		filter := field("name") + ":" + field("operator") + ":" + field("value")
		if last := len(rule.Actions) - 1; kind == "where" && last >= 0 {
			rule.Actions[last].Filters = append(rule.Actions[last].Filters, filter)
		} else {
			rule.Traits = append(rule.Traits, filter)
		}
	}
	return rule, nil
}
