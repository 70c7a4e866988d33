package chart

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASankeysColourStandsForOnePage(t *testing.T) {
	var flow Sankey
	for page := range 12 {
		flow.Link(flow.Node(0, 0, strconv.Itoa(page)), flow.Node(1, 0, strconv.Itoa(page)), int64(100-page), "")
	}
	flow.Chart("Paths", "Sessions")
	for _, node := range flow.Nodes {
		expected := "var(--sankey-minor)"
		if page, _ := strconv.Atoi(node.Text); page < PaletteSize {
			expected = Colour(sankeyPalette[page])
		}
		assert.Equal(t, expected, node.Style.Color, node.Name)
	}
}
