package web

import (
	"cmp"
	"slices"

	"footfall/report"
)

// mostSegments is how many choices stand side by side before they move into a menu.
const mostSegments = 4

// Control is the data of a parameter's template.
type Control struct {
	*State
	Param report.Param
	// Options are the choices of a choice, or the chosen values of a list, each linking to its removal.
	Options []Option
	// Source is where suggestions come from. Mode says how a pick joins the value: set, add or join.
	Source, Mode string
}

// Option is one link of a control.
type Option struct {
	Label, URL string
	Current    bool
	// Field and Operator come before the Label of a filter.
	Field, Operator string
}

// inBar are the parameters that the shared bar or the table controls.
var inBar = []string{
	"from", "to", "days", "range", "compare", "against", "filter", "by", "interval", "sort", "limit", "offset",
	"everyone", "segment", "unit",
}

// Controls makes the controls of a page's parameters.
type Controls struct{ *State }

// Controls returns the maker of this page's controls.
func (s *State) Controls() Controls { return Controls{s} }

// Own makes a control for each of the report's own parameters.
func (c Controls) Own() (controls []*Block) {
	for _, param := range c.Report.Params {
		if !slices.Contains(inBar, param.Name) && !param.AnyOf && c.Shows(param.Name) {
			controls = append(controls, c.For(param.Name))
		}
	}
	return controls
}

// For makes the control for one parameter, by its kind.
func (c Controls) For(name string) *Block {
	param, _ := c.Report.Param(name)
	return c.ForParam(param)
}

// ForParam also serves a view's PageParams, which the report does not declare.
func (c Controls) ForParam(param report.Param) *Block {
	param.Help = c.T(param.Help) // a template's t knows no unit
	control := &Control{State: c.State, Param: param}
	switch param.Kind {
	case report.ChoiceParam:
		if !param.Repeated {
			return control.choice()
		}
		return control.choices()
	case report.BooleanParam:
		return &Block{"control-switch", control}
	case report.FilterParam:
		return c.Filters(param, control.ChosenEvents())
	case report.DurationParam:
		return control.duration()
	case report.EventParam, report.PageParam, report.FieldParam, report.FieldsParam:
		return control.picker()
	}
	return &Block{"control-input", control}
}

// Exclusive is the control of a choice whose change makes other parameters meaningless.
func (c Controls) Exclusive(name string, dropped ...string) *Block {
	block := c.For(name)
	control := block.Data.(*Control)
	for i, choice := range control.Param.Choices {
		changes := []string{name, choice}
		for _, other := range dropped {
			changes = append(changes, other, "")
		}
		if !control.Options[i].Current {
			control.Options[i].URL = c.Link(changes...)
		}
	}
	return block
}

// Value is the parameter's value, or its default.
func (c *Control) Value() string { return cmp.Or(c.Get(c.Param.Name), c.Param.Default) }

func (c *Control) choice() *Block {
	if c.Param.Default == "" {
		c.Options = []Option{{Label: c.T("None"), URL: c.Link(c.Param.Name, ""), Current: c.Value() == ""}}
	}
	for _, choice := range c.Param.Choices {
		c.Options = append(c.Options, Option{
			Label: c.T(c.View.ChoiceLabel(c.Param.Name, choice)), URL: c.Link(c.Param.Name, choice),
			Current: choice == c.Value(),
		})
	}
	if len(c.Options) > mostSegments {
		return &Block{"control-menu", c}
	}
	return &Block{"control-segments", c}
}

func (c *Control) choices() *Block {
	chosen := c.List(c.Param.Name)
	for _, choice := range c.Param.Choices {
		i := slices.Index(chosen, choice)
		toggled := append(slices.Clone(chosen), choice)
		if i >= 0 {
			toggled = Without(chosen, i)
		}
		c.Options = append(c.Options, Option{
			Label: c.T(c.View.ChoiceLabel(c.Param.Name, choice)), URL: c.LinkList(c.Param.Name, toggled),
			Current: i >= 0,
		})
	}
	return &Block{"control-menu", c}
}

func (c *Control) duration() *Block {
	for _, length := range []string{"5m", "30m", "1h", "1d", "7d", "14d", "30d"} {
		c.Options = append(c.Options, Option{
			Label: c.Length(length), URL: c.Link(c.Param.Name, length), Current: length == c.Value(),
		})
	}
	return NewBlock("control-duration", c)
}
