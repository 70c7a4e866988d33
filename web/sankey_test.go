package web

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASankeysColourStandsForOnePage(t *testing.T) {
	var flow sankey
	for page := range 12 {
		flow.link(flow.node(0, 0, strconv.Itoa(page)), flow.node(1, 0, strconv.Itoa(page)), int64(100-page), "")
	}
	flow.chart("Paths", "Sessions")
	for _, node := range flow.nodes {
		expected := "var(--sankey-minor)"
		if page, _ := strconv.Atoi(node.Text); page < paletteSize {
			expected = Colour(page)
		}
		assert.Equal(t, expected, node.Style.Color, node.Name)
	}
}
