package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/workspace"
)

func TestAFailureBehindALinkNamesNothingOfTheProject(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/saved", "name", "Somebody", "report", "timeline", "query", "user="+secret, "dashboard", "health")
	personal := lastSaved(t, s).ID
	postForm(t, s, "/saved", "name", "Stale", "report", "active", "dashboard", "health")
	require.NoError(t, workspace.Change(t.Context(), s.Project, func(w *workspace.Workspace) error {
		w.Reports[len(w.Reports)-1].Query = "by=" + secret
		return nil
	}))
	link := shareHealth(t, s)
	for path, status := range map[string]int{
		"/nothing": http.StatusNotFound, "/" + personal: http.StatusNotFound, "/" + lastSaved(t, s).ID: http.StatusBadRequest,
	} {
		answer := s.Visitor().Do(http.MethodGet, link+path, "")
		assert.Equal(t, status, answer.Status)
		assert.NotContains(t, answer.Body, s.Project.Name)
		assert.NotContains(t, answer.Body, secret)
	}
}

func TestADashboardComparesAllItsPanels(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	const board = "/p/{project}/dashboards/health"
	postForm(t, s, "/saved", "name", "Plain", "report", "active", "query", "days=3&compare=none", "dashboard", "health")
	id := lastSaved(t, s).ID
	assert.NotContains(t, s.Get(board+"/panels/"+id), "Previous period: 3")
	assert.Contains(t, s.Get(board+"/panels/"+id+"?compare=previous"), "Previous period: 3")

	postForm(t, s, "/dashboards/health/scope", "query", "compare=previous")
	assert.Contains(t, s.Get(shareHealth(t, s)+"/"+id), "Previous period: 3")
	assert.Contains(t, s.Get(board), `health?compare=" aria-current`)
	assert.Contains(t, s.Get(board+"?compare="), `health?compare=previous" title`)
}

func TestAPanelWithoutAChartSaysWhatItsRowsAreAbout(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	pinned := func(report, query string) string {
		postForm(t, s, "/saved", "name", "Pinned", "report", report, "query", query, "dashboard", "health")
		return s.Get("/p/{project}/dashboards/health/panels/" + lastSaved(t, s).ID)
	}
	dropped := url.Values{"of": {"funnel"}, "query": {"step=page_view&step=pay&days=5"}, "count": {"users"}, "at": {"step:eq:2"}}
	assert.Regexp(t, `caption">People: 3 · .*Step 2 pay · Jun 6 – Jun 10, 2025`, pinned("people", dropped.Encode()))
	assert.Contains(t, s.Get("/p/{project}/saved"), "<small>People</small>")
	assert.Equal(t, "10", firstFigure.FindStringSubmatch(pinned("why", "days=5"))[1])
}

func TestADashboardThatIncludesEveryoneCanLeaveStaffOutAgain(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	leaveOut(t, s, "Staff", "q=u1")
	postForm(t, s, "/dashboards/health/scope", "query", "everyone=true")
	page := s.Get("/p/{project}/dashboards/health")
	assert.Equal(t, 1, strings.Count(page, `id="left-out"`))
	assert.Contains(t, page, `health?everyone=" title`)
	assert.Contains(t, s.Get("/p/{project}/dashboards/health?everyone="), "Staff left out")
	assert.Contains(t, s.Get("/p/{project}/dashboards/health", "Accept-Language", "zh"), "分享</summary>")
}
