package web

import (
	"cmp"
	"slices"
	"strings"

	"footfall/report"
)

// mostSegments is how many choices stand side by side before they move into a menu.
const mostSegments = 4

// Control is the data of a parameter's template.
type Control struct {
	*Result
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
var inBar = []string{"from", "to", "days", "compare", "filter", "by", "interval", "sort", "limit", "offset", "everyone"}

// Controls makes a control for each of the report's own parameters.
func (r *Result) Controls() (controls []*Block) {
	for _, param := range r.Report.Params {
		if !slices.Contains(inBar, param.Name) && r.Shows(param.Name) {
			controls = append(controls, r.Control(param.Name))
		}
	}
	return controls
}

// Shows reports whether the report has a parameter that its view does not hide.
func (r *Result) Shows(name string) bool {
	_, takes := r.Report.Param(name)
	return takes && !slices.ContainsFunc(r.View.Hidden, func(hidden string) bool {
		prefix, open := strings.CutSuffix(hidden, "*")
		return hidden == name || open && strings.HasPrefix(name, prefix)
	})
}

// Control makes the control for one parameter, by its kind.
func (r *Result) Control(name string) *Block {
	param, _ := r.Report.Param(name)
	return r.ControlFor(param)
}

// ControlFor also serves a view's PageParams, which the report does not declare.
func (r *Result) ControlFor(param report.Param) *Block {
	c := &Control{Result: r, Param: param}
	switch param.Kind {
	case report.ChoiceParam:
		if !param.Repeated {
			return c.choice()
		}
		return c.choices()
	case report.BooleanParam:
		return &Block{"control-switch", c}
	case report.FilterParam:
		return c.filters()
	case report.EventParam, report.PageParam, report.FieldParam, report.FieldsParam:
		return c.picker()
	}
	return &Block{"control-input", c}
}

// Value is the parameter's value, or its default.
func (c *Control) Value() string { return cmp.Or(c.Get(c.Param.Name), c.Param.Default) }

// ChoiceLabel is the English name of one choice of a parameter.
func (v View) ChoiceLabel(param, choice string) string {
	if label := cmp.Or(v.Labels[param+"="+choice], usualLabels[param+"="+choice]); label != "" || choice == "" {
		return label
	}
	return strings.ToUpper(choice[:1]) + strings.ReplaceAll(choice[1:], "_", " ")
}

var usualLabels = map[string]string{"interval=none": "Total"}

func (c *Control) choice() *Block {
	if c.Param.Default == "" {
		c.Options = []Option{{Label: c.T("None"), URL: c.Link(c.Param.Name, ""), Current: c.Value() == ""}}
	}
	for _, choice := range c.Param.Choices {
		c.Options = append(c.Options, Option{
			Label: c.T(c.View.ChoiceLabel(c.Param.Name, choice)), URL: c.Link(c.Param.Name, choice), Current: choice == c.Value(),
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
			toggled = without(chosen, i)
		}
		c.Options = append(c.Options, Option{Label: c.T(c.View.ChoiceLabel(c.Param.Name, choice)), URL: c.LinkList(c.Param.Name, toggled), Current: i >= 0})
	}
	return &Block{"control-menu", c}
}

// Chosen lists the values of a picker.
func (c *Control) Chosen() []string {
	values := c.List(c.Param.Name)
	if len(values) == 0 && c.Param.Default != "" {
		values = []string{c.Param.Default}
	}
	if c.Param.Kind == report.FieldsParam {
		values = strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' })
		values = slices.DeleteFunc(values, func(name string) bool { return name == "none" })
	}
	return append([]string{}, values...)
}

func (c *Control) picker() *Block {
	name, isField := c.Param.Name, c.Param.Kind == report.FieldParam || c.Param.Kind == report.FieldsParam
	c.Mode, c.Source = "set", c.APIURL("/fields")
	if !isField {
		c.Source = withQuery(c.Site.URL(c.apiPath("/values")), changed(c.asked(), []string{"for", string(c.Param.Kind)}))
	}
	if c.Param.Repeated {
		c.Mode = "add"
	} else if c.Param.Kind == report.FieldsParam && c.Param.Max > 1 {
		c.Mode = "join"
	}
	chosen := c.Chosen()
	for i, value := range chosen {
		option := Option{Label: value, URL: c.LinkList(name, without(chosen, i))}
		if isField {
			option.Label = c.LabelOf(value)
		} else if c.Param.Kind == report.EventParam {
			option.Label = c.EventNames.Of(value)
		}
		if c.Param.Kind == report.FieldsParam {
			rest := strings.Join(without(chosen, i), ",")
			if rest == "" && c.Param.Default != "" {
				rest = "none"
			}
			option.URL = c.Link(name, rest, "sort", "")
		} else if value == c.Param.Default {
			option.URL = ""
		}
		c.Options = append(c.Options, option)
	}
	return &Block{"control-picker", c}
}

// LabelOf names one of the report's fields.
func (r *Result) LabelOf(name string) string {
	if field, listed := findField(r.Report.FieldsFor(r.Values), name); listed {
		return r.T(field.Label)
	}
	if name == report.SegmentField.Name {
		return r.T(report.SegmentField.Label)
	}
	return strings.TrimPrefix(name, "prop.")
}

func without(values []string, i int) []string { return slices.Concat(values[:i], values[i+1:]) }
