package web

import (
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
)

// CountIn makes the page speak of a field's values wherever it would speak of users.
func (p *Page) CountIn(field string) { p.Locale = p.Counting(p.Project.Units.Of(field)) }

// UnitURL is the page of one unit.
func (p *Page) UnitURL(field, id string) string {
	return WithQuery(p.ProjectURL("/unit"), url.Values{"field": {field}, "id": {id}})
}

// UnitChoices lists users, the project's named units and the current one, with the field as each one's Field.
func (p *Page) UnitChoices(current string, more ...string) (choices []Option) {
	current, fields := p.Project.Units.Of(current).Field, []string{""}
	for _, unit := range p.Project.Units {
		fields = append(fields, unit.Field)
	}
	if fields = append(fields, more...); !slices.Contains(fields, current) {
		fields = append(fields, current)
	}
	for _, field := range fields {
		choices = append(choices, Option{
			Field: field, Label: p.UnitLabel(p.Project.Units.Of(field)), Current: field == current,
		})
	}
	return choices
}

// CountBy is the control that chooses the unit. Where a project has a default, choosing users must be said.
func (c Controls) CountBy() *Block {
	control := &Control{State: c.State, Param: report.CountBy, Source: c.Export().URL("/fields")}
	var more []string
	if c.Report.Takes("from") { // sessions can be counted, but not listed
		more = []string{query.Sessions.Name}
	}
	for _, choice := range c.UnitChoices(c.Values.Get(report.CountBy.Name), more...) {
		if choice.Field == "" && c.Project.DefaultUnit != "" {
			choice.Field = query.Users.Name
		}
		choice.URL = c.Link(report.CountBy.Name, choice.Field)
		control.Options = append(control.Options, choice)
	}
	return NewBlock("control-unit", control)
}

// withDefaultUnit opens a report from the menu on the project's default unit, unless the open one counts users.
// An address without a unit always counts users, so that no bookmark, saved report or alert changes with the default.
func (p *Page) withDefaultUnit(values url.Values, to *report.Report) url.Values {
	name := report.CountBy.Name
	if p.Project.DefaultUnit == "" || to == nil || !to.Takes(name) || !to.Takes("from") || values.Get(name) != "" {
		return values
	}
	open := reports.Find(strings.TrimPrefix(p.Path, "/p/"+p.Project.Name+"/"))
	if open != nil && open.Takes(name) && open.Takes("from") {
		return Changed(values, name, query.Users.Name)
	}
	return Changed(values, name, p.Project.DefaultUnit)
}

// UnitSettings is the data of the page on which a project names its units.
type UnitSettings struct {
	*AccessForm
	// Rows end with a blank one. Default is the number of the chosen row, or -1 for users.
	Rows    query.UnitNames
	Default int
	Fields  []FieldEntry
}

// UnitFields keeps the fields that can be counted in place of users.
func UnitFields(fields []FieldEntry) []FieldEntry {
	return slices.DeleteFunc(slices.Clone(fields), func(field FieldEntry) bool {
		return field.Type == query.Segment || field.Type == query.List || field.Value == query.Users.Name ||
			field.Value == query.TimesField.Name
	})
}
