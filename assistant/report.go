package assistant

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
)

func findReport(name string) (*report.Report, error) {
	if r := reports.Find(name); r != nil {
		return r, nil
	}
	return nil, query.Invalid("report", "%q is not one of %s", name, strings.Join(reportNames(), ", "))
}

func describeReport(ctx context.Context, c call, values url.Values) (any, error) {
	r, err := findReport(values.Get("report"))
	if err != nil {
		return nil, err
	}
	description := object{"summary": r.Summary, "parameters": schemaOf(r.Params), "link": c.link("/"+r.Name, nil)}
	if r.Fields == nil {
		return description, nil
	}
	var list lists
	offers, err := r.SuggestFields(ctx, c.ask(nil))
	if description["fields"] = list.fields(offers); list.cut != nil {
		description["cut"] = list.cut
	}
	return description, err
}

func runNamedReport(ctx context.Context, c call, values url.Values) (any, error) {
	r, err := findReport(values.Get("report"))
	if err != nil {
		return nil, err
	}
	return runReport(ctx, c, r, web.Changed(values, "report", ""))
}

func runReport(ctx context.Context, c call, r *report.Report, values url.Values) (*result, error) {
	limit := cmp.Or(values.Get("limit"), strconv.Itoa(usualRows))
	if rows, err := strconv.Atoi(limit); err != nil || rows < 1 || rows > mostRows {
		return nil, query.Invalid("limit", "%q is not a whole number from 1 to %d; offset gives further rows", limit,
			mostRows)
	}
	state, err := c.NewState(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	values = web.Changed(values, "limit", limit)
	// A page always names the earlier days, so the link shows the same ones only if this question does too.
	compares := cmp.Or(values.Get(report.Compare.Name), "none") != "none" || r.Takes("baseline")
	if compares && r.Takes(report.Against.Name) && !values.Has(report.Against.Name) {
		values.Set(report.Against.Name, string(state.Against()))
	}
	t, err := r.Answer(ctx, c.ask(values))
	if err != nil {
		return nil, withHelp(r, err)
	}
	switch first := state.Extent.First; {
	case state.Extent.Empty():
		t.Meta.Notes = append(t.Meta.Notes, "The project has no data yet.")
	case t.Previous != nil && t.Previous.Meta.From < first:
		t.Meta.Notes = append(t.Meta.Notes, "The data begins on "+first.String()+
			", after the previous period does, so a change from that period misleads. The page shows none.")
	}
	offset, _ := strconv.Atoi(values.Get("offset"))
	answer, err := newResult(r, t, offset)
	if err != nil {
		return nil, err
	}
	answer.Link = c.linkTo(r, values, t.Meta)
	if offset == 0 && (len(t.Rows) > 1 || t.Meta.Truncated) && t.Sides == nil {
		answer.Figures, err = headlines(ctx, c, r, c.pageParams(r, values, t.Meta))
	}
	if err != nil {
		answer.Cut.add("The headline figures are missing: %s", c.explain(err))
	}
	return answer, nil
}

// withHelp adds to a parameter's fault what the parameter is for.
func withHelp(r *report.Report, err error) error {
	invalid, is := errors.AsType[*query.ParamError](err)
	if !is {
		return err
	}
	help := "describe_report explains them."
	if param, takes := r.Param(invalid.Param); takes {
		help = "About " + param.Name + ": " + fitted(param).Help
	}
	return query.Invalid(invalid.Param, "%s. %s", strings.TrimSuffix(invalid.Problem.Error(), "."), help)
}
