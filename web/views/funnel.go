package views

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/report/funnel"
	"footfall/report/why"
	"footfall/web"
)

func funnelView() web.View {
	return web.View{
		ChartsWholeRange: true,
		Hidden:           append([]string{"by_step"}, why.FindMetric("funnel").Params...),
		Labels:           map[string]string{"order=ordered": "In order", "order=any": "Any order"},
		Prepare:          prepareFunnel, Controls: funnelBuilder, Intro: funnelIntro,
		Figures: funnelFigures, Chart: funnelChart, Table: funnelTable, More: funnelTimes,
		WhyURL: askWhy("funnel"), StepNames: stepNames, DescribeKey: describeFunnelKey,
		SidesChart: funnelOfSides,
	}
}

// isIndependent says that each step is counted by itself, so that nobody drops off or has time left.
func isIndependent(s *web.State) bool { return s.Get("order") == "independent" }

func isOrdered(s *web.State) bool { return s.Get("order") == "ordered" }

func prepareFunnel(s *web.State, values url.Values) {
	if step, err := strconv.Atoi(values.Get("by_step")); err == nil && !isIndependent(s) {
		s.View.RowFilter = funnel.StepFilter(step) // the other steps may not have the property
	}
	if !isOrdered(s) {
		values.Del("optional")
	}
	if !isIndependent(s) {
		return
	}
	s.View.Hidden = append(slices.Clone(s.View.Hidden), "interval")
	s.View.Omitted = []string{"median_seconds", "open", funnel.Dropped}
	for _, name := range []string{"window", "exclude", "hold", "interval", "by_step"} {
		values.Del(name)
	}
}

func describeFunnelKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	names := stepNames(count.State)
	if key.Column != "step" || key.Number() < 1 || key.Number() > len(names) {
		return
	}
	fact.Field, fact.Label = fact.Field+" "+key.Value, names[key.Number()-1]
	if count.Column != "users" {
		fact.Field = count.T("After step %d", key.Number())
	}
}

type funnelRow struct {
	Step    web.Datum `column:"step"`
	Users   web.Datum `column:"users"`
	Open    web.Datum `column:"open"`
	Dropped web.Datum `column:"dropped"`
	Rate    any       `column:"rate_from_first"`
}

func funnelTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	rows, names := web.RowsOf[funnelRow](r.Table), stepNames(&r.State)
	at := rows[0].Step.Index
	for _, cells := range grid.Rows {
		number, _ := strconv.Atoi(cells[at].Text)
		cells[at+1].Text = names[number-1]
	}
	linkDropOff(r, grid, at)
	return grid.Block(), nil
}
