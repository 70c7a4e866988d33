package web

import (
	"cmp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
)

// OfFields reports whether the control picks fields, and not their values.
func (c *Control) OfFields() bool {
	return c.Param.Kind == report.FieldParam || c.Param.Kind == report.FieldsParam
}

// Separator is the sign that the report would split a picked value at, so that it needs an escape.
func (c *Control) Separator() string {
	if declared, _ := c.Report.Param(c.Param.Name); cmp.Or(declared.Kind, c.Param.Kind) == report.EventParam {
		return "|"
	} else if c.OfFields() {
		return ","
	}
	return ""
}

// Chosen lists the values of a picker.
func (c *Control) Chosen() []string {
	values := c.List(c.Param.Name)
	if len(values) == 0 && c.Param.Default != "" {
		values = []string{c.Param.Default}
	}
	if c.OfFields() {
		values = query.SplitValues(strings.Join(values, ","))
		values = slices.DeleteFunc(values, func(name string) bool { return name == "" || name == "none" })
	}
	return append([]string{}, values...)
}

// ChosenEvents lists the events that the page asks about, in any of its parameters.
func (c *Control) ChosenEvents() (events []string) {
	for _, param := range c.Report.Params {
		if param.Kind != report.EventParam {
			continue
		}
		for _, text := range c.List(param.Name) {
			if param.Either {
				events = append(events, query.SplitEvents(text)...)
			} else {
				events = append(events, query.Unescape(text))
			}
		}
	}
	return events
}

func (c *Control) picker() *Block {
	c.Mode, c.Source = "set", c.Export().URL("/fields")
	if !c.OfFields() {
		asked := Changed(c.Export().asked(), "for", string(c.Param.Kind))
		c.Source = WithQuery(c.Site.URL(c.Export().path("/values")), asked)
	}
	if c.Param.Repeated {
		c.Mode = "add"
	} else if c.Param.Kind == report.FieldsParam && c.Param.Max > 1 {
		c.Mode = "join"
	}
	chosen := c.Chosen()
	for i, value := range chosen {
		c.Options = append(c.Options, Option{Label: c.pickedLabel(value), URL: c.linkWithout(chosen, i)})
	}
	return NewBlock("control-picker", c)
}

func (c *Control) pickedLabel(value string) string {
	switch {
	case c.OfFields():
		return c.Names().Field(value)
	case c.Separator() != "":
		return c.EventNames.Of(query.Unescape(value))
	case c.Param.Kind == report.EventParam:
		return c.EventNames.Of(value)
	}
	return value
}

// linkWithout removes one of the chosen values. It is "" for a default, which would come back.
func (c *Control) linkWithout(chosen []string, i int) string {
	switch rest := Without(chosen, i); {
	case c.Param.Kind == report.FieldsParam && len(rest) == 0 && c.Param.Default != "":
		return c.Link(c.Param.Name, "none", "sort", "")
	case c.Param.Kind == report.FieldsParam:
		return c.Link(c.Param.Name, query.JoinValues(rest), "sort", "")
	case chosen[i] == c.Param.Default:
		return ""
	default:
		return c.LinkList(c.Param.Name, rest)
	}
}
