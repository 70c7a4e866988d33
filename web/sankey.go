package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/report"
)

// sankeyNode and sankeyLink stand in for go-echarts' own, whose values are inexact and whose names
// must be unique. sankey.js reads the fields that ECharts does not know.
type sankeyNode struct {
	Name  string `json:"name"`
	Depth int    `json:"depth"`
	Style struct {
		Color string `json:"color"`
	} `json:"itemStyle"`
	Text    string         `json:"text"`
	Actions []sankeyAction `json:"actions,omitempty"`

	// rank puts folded tails and exits below the rest, whatever their size.
	rank    int
	in, out int64
}

type sankeyAction struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

type sankeyLink struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Value  int64  `json:"value"`
}

type sankey struct {
	nodes     []*sankeyNode
	links     []sankeyLink
	addresses map[string]string
}

// node finds or adds the node with a text in a column.
func (s *sankey) node(column, rank int, text string) *sankeyNode {
	name := fmt.Sprint(column, "/", rank, "/", text)
	if i := slices.IndexFunc(s.nodes, func(n *sankeyNode) bool { return n.Name == name }); i >= 0 {
		return s.nodes[i]
	}
	s.nodes = append(s.nodes, &sankeyNode{Name: name, Depth: column, Text: text, rank: rank})
	return s.nodes[len(s.nodes)-1]
}

func (s *sankey) link(source, target *sankeyNode, value int64, address string) {
	if s.addresses == nil {
		s.addresses = map[string]string{}
	}
	if address != "" {
		s.addresses[fmt.Sprint("edge/", len(s.links))] = address
	}
	source.out, target.in = source.out+value, target.in+value
	s.links = append(s.links, sankeyLink{source.Name, target.Name, value})
}

// chart colours the nodes that have no colour yet, alike in every column. Once the palette is spent the
// smaller ones stay neutral, so that a colour never stands for two pages.
func (s *sankey) chart(label, measure string) *Chart {
	slices.SortStableFunc(s.nodes, func(a, b *sankeyNode) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(max(b.in, b.out), max(a.in, a.out)))
	})
	colours := map[string]string{}
	for _, node := range s.nodes {
		if node.Style.Color == "" && colours[node.Text] == "" && len(colours) < paletteSize {
			colours[node.Text] = Colour(len(colours))
		}
		node.Style.Color = cmp.Or(node.Style.Color, colours[node.Text], "var(--sankey-minor)")
	}
	drawn := charts.NewSankey().AddSeries(measure, nil, nil)
	drawn.MultiSeries[0].Data, drawn.MultiSeries[0].Links = s.nodes, s.links
	chart := NewChart(label, report.Integer, drawn)
	chart.Links = s.addresses
	return chart
}
