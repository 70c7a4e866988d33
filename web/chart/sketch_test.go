package chart_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report"
	"footfall/web/chart"
)

func TestASparklineLeavesOutPartialPeriods(t *testing.T) {
	lines := chart.NewLines([]string{"a", "b", "c", "d"})
	lines.Add(&chart.Series{Values: []any{1.0, 10.0, 20.0, 2.0}}, chart.Style{Late: true, Running: true})
	assert.Equal(t, "▁▇", lines.Chart("", report.Integer).Sketch.Sparkline(14))
}
