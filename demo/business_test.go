package demo

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/workspace"
)

func installedBusiness(t *testing.T) *store.Project {
	t.Helper()
	project, err := installed(t).Store.Project(t.Context(), BusinessProject)
	require.NoError(t, err)
	return project
}

func TestBusinessDashboardAnswers(t *testing.T) {
	project := installedBusiness(t)
	w, err := workspace.Read(t.Context(), project)
	require.NoError(t, err)
	panels := w.Dashboards[len(w.Dashboards)-1].Panels
	require.Len(t, panels, 1+len(businessTiles))
	require.NotNil(t, panels[0].Card)
	for _, panel := range panels[1:] {
		saved, err := workspace.Find(w.Reports, panel.Saved)
		require.NoError(t, err)
		var args []string
		for name, values := range saved.Values() {
			for _, value := range values {
				args = append(args, name+"="+value)
			}
		}
		assert.Greater(t, len(reporttest.Run(t, project, saved.Report, args...).Rows), 1, saved.Name)
	}
}

func TestBusinessEventsArriveWithTheirFlags(t *testing.T) {
	project, exposures := installedBusiness(t), map[string]int{}
	for _, e := range simulateBusiness(reporttest.Now.In(project.Location)).events {
		exposures[e.Variant]++
	}
	var want []string
	for variant, count := range exposures {
		want = append(want, variant+","+strconv.Itoa(count))
	}
	table := reporttest.Run(t, project, "trends", "days=90", "interval=none", "by=prop.$feature_flag_response")
	assert.ElementsMatch(t, want, reporttest.Rows(t, table, "prop.$feature_flag_response,value"))
}

func TestBusinessUsersWhoInviteComeBack(t *testing.T) {
	first, invites, returned := map[string]time.Time{}, map[string]int{}, map[string]float64{}
	for _, e := range simulateBusiness(reporttest.Now).events {
		if first[e.User].IsZero() {
			first[e.User] = e.Time
		}
		if age := e.Time.Sub(first[e.User]); age >= 7*oneDay && age < 28*oneDay {
			returned[e.User] = 1
		} else if e.Event == "invite_sent" {
			invites[e.User]++
		}
	}
	users, back := map[bool]float64{}, map[bool]float64{}
	for user, at := range first {
		if reporttest.Now.Sub(at) >= 28*oneDay {
			users[invites[user] >= manyInvites]++
			back[invites[user] >= manyInvites] += returned[user]
		}
	}
	assert.InDelta(t, returnsWithInvites, back[true]/users[true], 0.04)
	assert.InDelta(t, returnsWithout, back[false]/users[false], 0.03)
}
