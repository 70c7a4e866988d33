package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/calendar"
	"footfall/report/reporttest"
)

const whyColumns = "os,version,channel,country,cause"

func TestTheBrokenReleaseRanksFirst(t *testing.T) {
	project := installed(t)
	for _, days := range []string{"days=7", "days=14"} {
		table := reporttest.Run(t, project, "why", days, "metric=funnel", "step=view_item", "step=cart_add", "step=checkout", "step=purchase")
		t.Log(reporttest.Rows(t, table, whyColumns+",before,now,users_before,users_now,peers,share"))
		assert.Equal(t, "android,3.10.0,null,null,release", reporttest.Rows(t, table, whyColumns)[0], days)
	}
}

func TestTheCampaignRanksFirstInItsWeek(t *testing.T) {
	project := installed(t)
	from := calendar.DayOf(reporttest.Now.In(project.Location)) - Days + 1 + campaignStart
	for metric, kind := range map[string]string{"new": "count", "active": "count", "retention": "mix"} {
		table := reporttest.Run(t, project, "why", "metric="+metric, "from="+from.String(), "to="+(from+6).String())
		t.Log(reporttest.Rows(t, table, whyColumns+",before,now,users_before,users_now,peers,share"))
		assert.Equal(t, "null,null,video_campaign,null,"+kind, reporttest.Rows(t, table, whyColumns)[0], metric)
	}
}
