package web

import (
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
)

// OperatorChoice is an entry of a menu of operators. The script keeps those that suit the field's type.
type OperatorChoice struct {
	Name, Label, TimeLabel string
	Arity                  query.Arity
	// Types has spaces between.
	Types  string
	Chosen bool
}

// timeLabels replace an operator's own label where it compares times.
var timeLabels = map[string]string{
	"gt": "is after", "gte": "is on or after", "lt": "is before", "lte": "is on or before",
}

// Operators lists what a filter can test, and marks one as chosen.
func (p *Page) Operators(chosen string) (choices []OperatorChoice) {
	for _, operator := range query.Operators {
		var types []string
		for _, kind := range operator.Types {
			types = append(types, string(kind))
		}
		choices = append(choices, OperatorChoice{
			Name: operator.Name, Label: p.T(operator.Label), TimeLabel: p.T(timeLabels[operator.Name]),
			Arity: operator.Arity, Types: strings.Join(types, " "), Chosen: operator.Name == chosen,
		})
	}
	return choices
}

// Conditions are the filters of one parameter, which must all hold, and the any-of group beside them.
type Conditions struct{ All, Any []string }

// Conditions reads a parameter of filters with its group.
func (s *State) Conditions(param string) Conditions {
	return Conditions{All: s.List(param), Any: s.List(report.AnyParam(param))}
}

// IsFiltered reports whether the bar has any filter.
func (s *State) IsFiltered() bool { return len(s.List("filter"))+len(s.List("any")) > 0 }

// Values writes the conditions as a parameter and its group. A group of one is a plain filter.
func (c Conditions) Values(param string) url.Values {
	if len(c.Any) == 1 {
		c = Conditions{All: append(slices.Clone(c.All), c.Any[0])}
	}
	return url.Values{param: c.All, report.AnyParam(param): c.Any}
}

// FilterControl is the data of the "control-filters" template.
type FilterControl struct {
	*State
	Param report.Param
	// Pills must all hold, and of those in Group one.
	Pills, Group []Option
	// AddAlternative is nil while there is no filter for which another could stand in.
	Add, AddAlternative *FilterTarget
}

// FilterTarget tells an editor where its filter goes.
type FilterTarget struct {
	// Param gets the filter, after the parameters in Lists have got those values.
	Param string
	Lists url.Values
	// Events are those whose properties are offered first. Fields and Values are the addresses of suggestions.
	Events         []string
	Fields, Values string
}

// Filters makes the control for a parameter of filters on some events, with the any-of group beside it.
func (c Controls) Filters(param report.Param, events []string) *Block {
	name, group, now := param.Name, report.AnyParam(param.Name), c.Conditions(param.Name)
	target := func(param string, lists url.Values) *FilterTarget {
		return &FilterTarget{param, lists, events, c.Export().URL("/fields"), c.Export().URL("/values")}
	}
	pill := func(filter string, rest Conditions) Option {
		pill := c.Names().Filter(filter)
		pill.URL = c.LinkLists(rest.Values(name))
		return pill
	}
	control := FilterControl{State: c.State, Param: param, Add: target(name, url.Values{name: now.All})}
	for i, filter := range now.All {
		control.Pills = append(control.Pills, pill(filter, Conditions{Without(now.All, i), now.Any}))
	}
	for i, filter := range now.Any {
		control.Group = append(control.Group, pill(filter, Conditions{now.All, Without(now.Any, i)}))
	}
	if last := len(now.All) - 1; len(now.Any) > 0 {
		control.AddAlternative = target(group, url.Values{group: now.Any})
	} else if last >= 0 { // the last filter moves into the new group
		control.AddAlternative = target(group, url.Values{name: now.All[:last], group: now.All[last:]})
	}
	return NewBlock("control-filters", control)
}
