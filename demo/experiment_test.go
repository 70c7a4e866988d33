package demo

import (
	"net/url"
	"slices"
	"strings"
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

func TestTheShopOpensOnFindingsToo(t *testing.T) {
	project, tables := installed(t), map[string]*report.Table{}
	for _, tile := range decisionTiles {
		tables[tile.Report] = reporttest.Run(t, project, tile.Report, strings.Split(tile.Query, "&")...)
	}
	assert.Equal(t, "share,large,higher", reporttest.Rows(t, tables["experiment"], "goal,variant,verdict")[1])
	assert.Equal(t, "error", reporttest.Rows(t, tables["drop-off"], "value")[0])
	assert.Len(t, tables["attribution"].Rows, len(campaignCosts), "one for each campaign, and one without a touch")
	assert.NotEqual(t, reporttest.Rows(t, tables["attribution"], "return_on_spend_first"),
		reporttest.Rows(t, tables["attribution"], "return_on_spend_last"))
}
