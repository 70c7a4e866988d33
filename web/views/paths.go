package views

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// mostPagesDrawn keeps a column of the Sankey readable, however many pages the table lists.
const mostPagesDrawn = 15

func pathsView() web.View {
	return web.View{
		Defaults: url.Values{"depth": {"4"}, "top": {"7"}, "anchor": {"end"}},
		Hidden:   []string{"over", "start", "end", "anchor", "depth", "top", "collapse", "group"},
		Empty:    "No session took such a path. Without page views, follow events instead.",
		Null:     "Exit",
		Labels:   map[string]string{"anchor=start": "The start", "anchor=end": "The end"},
		Prepare:  preparePaths,
		Controls: pathControls,
		Chart:    pathsChart,
		EventColumns: func(s *web.State) []string {
			if s.Get("over") == "events" {
				return []string{"source", "target"}
			}
			return nil
		},
		DescribeKey: func(count web.PeopleCount, key web.Key, fact *web.Option) {
			switch key {
			case web.Key{Column: "target"}:
				fact.Label = count.T("Exit")
			case web.Key{Column: "source"}:
				fact.Label = count.T("Entry")
			}
		},
	}
}

func countsBack(s *web.State) bool { return s.Get("end") != "" && s.Get("anchor") == "end" }

func preparePaths(s *web.State, values url.Values) {
	if s.Get("end") == "" {
		values.Del("anchor")
	} else if countsBack(s) {
		s.View.Null = "Entry"
	}
}

type pathRow struct {
	Step     int64     `column:"step"`
	Source   any       `column:"source"`
	Target   any       `column:"target"`
	Sessions web.Datum `column:"sessions"`
}

func pathControls(_ context.Context, r *web.Result) (*web.Block, error) {
	controls := []*web.Block{r.Controls().Exclusive("over", "start", "end", "group")}
	for _, name := range []string{"start", "end"} {
		param, _ := r.Report.Param(name)
		if r.Get("over") == "events" {
			param.Kind = report.EventParam
		}
		controls = append(controls, r.Controls().ForParam(param))
	}
	if r.Get("end") != "" {
		controls = append(controls, r.Controls().For("anchor"))
	}
	for _, name := range []string{"depth", "top", "collapse"} {
		controls = append(controls, r.Controls().For(name))
	}
	return controlRow(append(controls, patternsControl(r))...), nil
}

func pathsChart(ctx context.Context, r *web.Result) (_ *web.Block, err error) {
	top, _ := strconv.Atoi(r.Get("top"))
	if top == 0 || top > mostPagesDrawn {
		top = mostPagesDrawn
	}
	table, isTheResult := r.Table, r.Get("by") == "" && r.Get("top") == strconv.Itoa(top)
	if !isTheResult || table.Meta.Truncated || r.Params.Get("offset") != "" {
		table, err = r.Ask(ctx, "top", strconv.Itoa(top), "by", "", "compare", "", "limit",
			strconv.Itoa(web.MostRowsDrawn))
		if err != nil {
			return nil, err
		}
	}
	flow, rows := chart.Sankey{}, web.RowsOf[pathRow](table)
	for _, row := range rows {
		step, keys := int(row.Step), row.Sessions.Keys()
		if step == 1 || step == -1 {
			flow.Total += row.Sessions.Int()
		}
		if step < 0 { // the last row has the earliest step
			step += 1 - int(rows[len(rows)-1].Step)
		}
		source := pathNode(r, &flow, step-1, row.Source, r.People().Link(table, "sessions", keys[0], keys[1]))
		target := pathNode(r, &flow, step, row.Target, r.People().Link(table, "sessions", keys[0], keys[2]))
		flow.Link(source, target, row.Sessions.Int(), r.People().Of(row.Sessions))
	}
	drawn := flow.Chart(r.T("Paths"), r.T("Sessions"))
	drawn.Class = "tall"
	if countsBack(&r.State) {
		drawn.Class += " backward"
	}
	return web.NewBlock("paths-chart", struct {
		Chart    *chart.Chart
		Sessions int64
	}{drawn, flow.Total}), nil
}

func pathNode(r *web.Result, flow *chart.Sankey, column int, cell any, peopleURL string) (node *chart.Node) {
	switch name, _ := cell.(string); {
	case cell == nil:
		node = flow.Node(column, 2, r.T(r.View.Null))
		node.Style.Color = "var(--sankey-" + strings.ToLower(r.View.Null) + ")"
	case name == report.Other:
		node = flow.Node(column, 1, r.T("Other"))
		node.Style.Color = chart.OtherColour
	default:
		node = flow.Node(column, 0, r.Names().Cell(report.Column{Name: "source"}, name))
		if node.Actions == nil && name != "" {
			node.Actions = pathActions(r, name)
		}
	}
	if show := r.T("Show the people"); len(node.Actions) == 0 || node.Actions[0].Label != show {
		node.Actions = slices.Insert(node.Actions, 0, chart.Action{Label: show, URL: peopleURL})
	}
	return node
}

func pathActions(r *web.Result, page string) []chart.Action {
	actions := []chart.Action{
		{Label: r.T("Start here"), URL: r.Link("start", page)}, {Label: r.T("End here"), URL: r.Link("end", page)},
	}
	if folder := strings.LastIndex(page, "/"); folder > 0 {
		if pattern := page[:folder] + "/*"; !slices.Contains(r.List("group"), pattern) {
			actions = append(actions, chart.Action{
				Label: r.T("Group as %s", pattern), URL: r.LinkList("group", append(r.List("group"), pattern)),
			})
		}
	}
	return actions
}
