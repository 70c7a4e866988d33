package chart

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/report"
)

// Node and sankeyLink stand in for go-echarts' own, whose values are inexact and whose names
// must be unique. sankey.js reads the fields that ECharts does not know.
type Node struct {
	Name  string `json:"name"`
	Depth int    `json:"depth"`
	Style struct {
		Color string `json:"color"`
	} `json:"itemStyle"`
	Text    string   `json:"text"`
	Actions []Action `json:"actions,omitempty"`
	// Share is the node's part of the Sankey's Total.
	Share float64 `json:"share,omitempty"`

	// rank puts folded tails and exits below the rest, whatever their size.
	rank    int
	in, out int64
}

// Action is an entry of a node's menu.
type Action struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

type sankeyLink struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Value  int64  `json:"value"`
}

// Sankey gathers a flow between nodes.
type Sankey struct {
	Nodes []*Node
	// Total, if set, is what each node shows its share of.
	Total     int64
	links     []sankeyLink
	addresses map[string]string
}

// Node finds or adds the node with a text in a column.
func (s *Sankey) Node(column, rank int, text string) *Node {
	name := fmt.Sprint(column, "/", rank, "/", text)
	if i := slices.IndexFunc(s.Nodes, func(n *Node) bool { return n.Name == name }); i >= 0 {
		return s.Nodes[i]
	}
	s.Nodes = append(s.Nodes, &Node{Name: name, Depth: column, Text: text, rank: rank})
	return s.Nodes[len(s.Nodes)-1]
}

// Link adds a flow, which leads to an address unless that is empty.
func (s *Sankey) Link(source, target *Node, value int64, address string) {
	if s.addresses == nil {
		s.addresses = map[string]string{}
	}
	if address != "" {
		s.addresses[fmt.Sprint("edge/", len(s.links))] = address
	}
	source.out, target.in = source.out+value, target.in+value
	s.links = append(s.links, sankeyLink{source.Name, target.Name, value})
}

// sankeyPalette spends the brown and the pink last, since they come closest to the red of an exit.
var sankeyPalette = [PaletteSize]int{0, 1, 2, 4, 5, 6, 7, 3}

// Chart colours the nodes that have no colour yet, alike in every column. Once the palette is spent the
// smaller ones stay neutral, so that a colour never stands for two pages.
func (s *Sankey) Chart(label, measure string) *Chart {
	slices.SortStableFunc(s.Nodes, func(a, b *Node) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(max(b.in, b.out), max(a.in, a.out)))
	})
	colours := map[string]string{}
	for _, node := range s.Nodes {
		if node.Style.Color == "" && colours[node.Text] == "" && len(colours) < PaletteSize {
			colours[node.Text] = Colour(sankeyPalette[len(colours)])
		}
		node.Style.Color = cmp.Or(node.Style.Color, colours[node.Text], "var(--sankey-minor)")
		node.Share = report.Float(report.Ratio(max(node.in, node.out), s.Total))
	}
	drawn := charts.NewSankey().AddSeries(measure, nil, nil)
	drawn.MultiSeries[0].Data, drawn.MultiSeries[0].Links = s.Nodes, s.links
	chart := newChart(label, report.Integer, drawn)
	chart.Links = s.addresses
	return chart
}
