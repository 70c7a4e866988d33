package web

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/report"
)

// mostPagesDrawn keeps a column of the Sankey readable, however many pages the table lists.
const mostPagesDrawn = 15

func init() {
	RegisterView(View{
		Report:   "paths",
		Defaults: url.Values{"depth": {"4"}, "top": {"7"}},
		Hidden:   []string{"over", "start", "end", "depth", "top", "collapse", "group"},
		Empty:    "No session took such a path. Without page views, follow events instead.",
		Null:     "Exit",
		Controls: pathControls,
		Chart:    pathsChart,
	})
}

func pathControls(_ context.Context, r *Result) (*Block, error) {
	controls := []*Block{r.exclusiveChoice("over", "start", "end", "group")}
	for _, name := range []string{"start", "end"} {
		param, _ := r.Report.Param(name)
		if r.Get("over") == "events" {
			param.Kind = report.EventParam
		}
		controls = append(controls, r.ControlFor(param))
	}
	return &Block{"controls", append(controls, r.Control("depth"), r.Control("top"), r.Control("collapse"), r.patternsControl())}, nil
}

func pathsChart(ctx context.Context, r *Result) (_ *Block, err error) {
	top, _ := strconv.Atoi(r.Get("top"))
	if top == 0 || top > mostPagesDrawn {
		top = mostPagesDrawn
	}
	table, isTheResult := r.Table, r.Table.Index("step") == 0 && r.Get("top") == strconv.Itoa(top)
	if !isTheResult || table.Meta.Truncated || r.State.Get("offset") != "" {
		if table, err = r.Ask(ctx, "top", strconv.Itoa(top), "by", "", "compare", "", "limit", strconv.Itoa(mostRowsDrawn)); err != nil {
			return nil, err
		}
	}
	var flow sankey
	for _, row := range table.Rows {
		step, keys := int(row[0].(int64)), table.KeysOf(row)
		source := r.pathNode(&flow, step-1, row[1], r.LinkPeople(table, "sessions", keys[0], keys[1]))
		target := r.pathNode(&flow, step, row[2], r.LinkPeople(table, "sessions", keys[0], keys[2]))
		flow.link(source, target, row[3].(int64), r.linkCell(table, row, 3))
	}
	chart := flow.chart(r.T("Paths"), r.T("Sessions"))
	chart.Class = "tall"
	return &Block{"paths-chart", chart}, nil
}

func (r *Result) pathNode(flow *sankey, column int, cell any, people string) (node *sankeyNode) {
	switch name, _ := cell.(string); {
	case cell == nil:
		node = flow.node(column, 2, r.T("Exit"))
		node.Style.Color = "var(--sankey-exit)"
	case name == report.Other:
		node = flow.node(column, 1, r.T("Other"))
		node.Style.Color = OtherColour
	default:
		if node = flow.node(column, 0, r.Shown(report.Column{Name: "source"}, name)); node.Actions == nil && name != "" {
			node.Actions = r.pathActions(name)
		}
	}
	if show := r.T("Show the people"); len(node.Actions) == 0 || node.Actions[0].Label != show {
		node.Actions = slices.Insert(node.Actions, 0, sankeyAction{show, people})
	}
	return node
}

func (r *Result) pathActions(page string) []sankeyAction {
	actions := []sankeyAction{{r.T("Start here"), r.Link("start", page)}, {r.T("End here"), r.Link("end", page)}}
	if folder := strings.LastIndex(page, "/"); folder > 0 {
		if pattern := page[:folder] + "/*"; !slices.Contains(r.List("group"), pattern) {
			actions = append(actions, sankeyAction{r.T("Group as %s", pattern), r.LinkList("group", append(r.List("group"), pattern))})
		}
	}
	return actions
}
