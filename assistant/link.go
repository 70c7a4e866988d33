package assistant

import (
	"net/url"
	"strings"

	"footfall/report"
	"footfall/report/users"
	"footfall/web"
)

func (c call) linkTo(r *report.Report, asked url.Values, meta report.Meta) string {
	return c.link("/"+r.Name, c.pageParams(r, asked, meta))
}

// pageParams make a report's page ask the same question, on the same days however much later it is opened.
func (c call) pageParams(r *report.Report, asked url.Values, meta report.Meta) url.Values {
	values := web.Changed(asked, "limit", "", "offset", "")
	switch {
	case !r.Takes("to") || values.Get("to") != "" || meta.From > meta.Horizon:
	case values.Get("range") == "" || values.Get("from") != "":
		values.Set("to", meta.Horizon.String())
	case !values.Has(report.Against.Name): // a comparison needs the name, to find the same part of the range before
		values = web.Changed(values, "range", "", "days", "", "from", meta.From.String(), "to", meta.To.String())
	}
	// A page has defaults of its own, which even an empty value overrides.
	for name := range c.StateOf(r, nil, nil).View.Defaults {
		if param, _ := r.Param(name); !values.Has(name) && (name != "days" || !values.Has("from")) {
			values.Set(name, param.Default)
		}
	}
	// The cube's page shows one combination unless it is asked for all.
	if mask := values.Get("mask"); r.Name == users.Cube.Name && (mask == "" || strings.Contains(mask, ",")) {
		values.Set("mask", "all")
	}
	return values
}
