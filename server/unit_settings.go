package server

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/web"
)

func showUnitSettings(c *Call, form *web.AccessForm) error {
	page := web.UnitSettings{AccessForm: form, Rows: c.Project.Units}
	usual := c.Project.DefaultUnit
	if form.Error != "" {
		page.Rows, usual = postedUnits(form.Values)
	}
	page.Default = slices.IndexFunc(page.Rows, func(unit query.UnitName) bool { return unit.Field == usual })
	page.Rows = append(slices.Clip(page.Rows), query.UnitName{})
	offers, err := reports.Find("active").SuggestFields(c.Ctx(), c.Ask(nil))
	if err != nil {
		return err
	}
	page.Fields = web.UnitFields(c.Page().FieldEntries(offers))
	return c.Show(max(form.Status, http.StatusOK), "Count by", "unit-settings", page)
}

// postedUnits leaves out the rows without a field.
func postedUnits(form url.Values) (units query.UnitNames, usual string) {
	for i := range form["field"] {
		unit := query.UnitName{
			Field: formValue(form, "field", i), Singular: formValue(form, "singular", i), Plural: formValue(form, "plural", i),
		}
		if unit.Field != "" {
			units = append(units, unit)
		}
		if form.Get("default") == strconv.Itoa(i) {
			usual = unit.Field
		}
	}
	return units, usual
}

// formValue reads one line of a form whose lines each send every field.
func formValue(form url.Values, name string, line int) string {
	if line >= len(form[name]) {
		return ""
	}
	return strings.TrimSpace(form[name][line])
}

func saveUnits(c *Call, form *web.AccessForm) error {
	units, usual := postedUnits(form.Values)
	err := checkUnitFields(c, units)
	if err == nil {
		err = c.Project.SetUnits(c.Ctx(), units, usual)
	}
	if problem, ok := errors.AsType[query.Problem](err); ok {
		return Refuse(http.StatusBadRequest, "The units were not saved: %v.", problem)
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/units?done=saved")
}

// checkUnitFields gives a query.Problem for a field by which no report could count.
func checkUnitFields(c *Call, units query.UnitNames) error {
	for _, unit := range units[:min(len(units), store.MaxUnits)] {
		_, err := reports.Find("active").NewQuery(c.Ctx(), c.Ask(url.Values{report.CountBy.Name: {unit.Field}}))
		if invalid, ok := errors.AsType[*query.ParamError](err); ok {
			return invalid.Problem
		} else if err != nil {
			return err
		}
	}
	return nil
}
