package demo

import (
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/workspace"
)

func TestThePlantedExperimentHasAWinner(t *testing.T) {
	at := slices.IndexFunc(businessTiles, func(tile workspace.Tile) bool { return tile.Report == "experiment" })
	values, err := url.ParseQuery(businessTiles[at].Query)
	require.NoError(t, err)
	table, err := reports.Find("experiment").Answer(t.Context(), report.Request{Project: installedBusiness(t), Values: values})
	require.NoError(t, err)
	t.Log(table.Rows)
	assert.Equal(t, []string{"project_created,control,null", "project_created,test,higher"},
		reporttest.Rows(t, table, "goal,variant,verdict")[:2])
}
