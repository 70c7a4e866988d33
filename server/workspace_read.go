package server

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
	"footfall/workspace"
)

// readWorkspace leaves out what a stranger may not ask, since even its name or its filters may name a person.
// With a dashboard's id it also leaves out for them all that is not on that one, which spares judging it.
func readWorkspace(c *Call, only string) (*workspace.Workspace, error) {
	w, err := workspace.Read(c.Ctx(), c.Project)
	if err != nil || !c.Project.TotalsOnly() {
		return w, err
	}
	isPersonal := func(r *report.Report, encoded string) bool {
		values, _ := url.ParseQuery(encoded)
		refused, failure := asksForPeople(c, r, values)
		err = errors.Join(err, failure)
		return refused
	}
	_, missing := workspace.Find(w.Dashboards, only)
	w.Dashboards = slices.DeleteFunc(w.Dashboards, func(d *workspace.Dashboard) bool {
		return only != "" && d.ID != only || isPersonal(reports.Find("active"), d.Query)
	})
	if missing == nil && len(w.Dashboards) == 0 {
		return nil, cmp.Or(err, report.ErrPersonal)
	}
	w.Reports = slices.DeleteFunc(w.Reports, func(saved *workspace.Saved) bool {
		isShown := slices.ContainsFunc(w.Dashboards, func(d *workspace.Dashboard) bool { return d.Shows(saved.ID) })
		r := reports.Find(saved.Report)
		return only != "" && !isShown || r == nil || isPersonal(r, saved.Query)
	})
	for _, d := range w.Dashboards {
		d.Panels = slices.DeleteFunc(d.Panels, func(p *workspace.Panel) bool {
			return p.Card == nil &&
				!slices.ContainsFunc(w.Reports, func(saved *workspace.Saved) bool { return p.Is(saved.ID) })
		})
	}
	return w, err
}

// asksForPeople judges each parameter's values alone, so that one that has gone stale, such as a deleted segment,
// does not keep the others from being judged.
func asksForPeople(c *Call, r *report.Report, values url.Values) (bool, error) {
	if !r.OpenTo(c.Project, values) {
		return true, nil
	}
	refused := func(asked url.Values) (bool, error) {
		_, err := r.NewQuery(c.Ctx(), c.Ask(asked))
		return errors.Is(err, report.ErrPersonal), err
	}
	choices := url.Values{}
	for _, param := range r.Params {
		if param.Kind == report.ChoiceParam && slices.Contains(param.Choices, values.Get(param.Name)) {
			choices[param.Name] = values[param.Name]
		}
	}
	if personal, err := refused(values); personal || err == nil {
		return personal, nil
	}
	for name, list := range values {
		for _, value := range list {
			personal, err := refused(web.Changed(choices, name, value))
			if _, invalid := errors.AsType[*query.ParamError](err); personal {
				return true, nil
			} else if err != nil && !invalid {
				return true, err
			}
		}
	}
	return false, nil
}
