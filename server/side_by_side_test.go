package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store/segments"
)

// figuresOfSides reads the headline figures of each segment, by its name and their labels.
func figuresOfSides(page element) map[string]map[string]string {
	table, all := page.one(".side-figures"), map[string]map[string]string{}
	head := table.one("thead").all("th")
	for _, row := range table.one("tbody").all("tr") {
		figures := map[string]string{}
		for i, figure := range row.all("b") {
			figures[head[i+1].text()] = figure.text()
		}
		all[row.one("th").text()] = figures
	}
	return all
}

func TestEveryPageSetsSegmentsSideBySide(t *testing.T) {
	t.Parallel()
	s, compared := servertest.Start(t, twoSprings()...).As(account.Viewer), 0
	const sides = "&segment=all&segment=os:eq:ios&segment=event:eq:nothing"
	for n, r := range reports.All() {
		if !r.Takes("segment") {
			continue
		}
		question := r.Name + "?days=9" + map[string]string{
			"funnel": "&step=page_view&step=purchase", "drop-off": "&step=page_view&step=purchase",
		}[r.Name]
		if n%2 == 0 && r.Takes("by") && r.FieldsFor(nil).Has("version") && r.Name != "cube" {
			question += "&by=version"
		}
		page := parsePage(t, s.Get("/p/{project}/"+question+sides))
		require.Len(t, page.all(".side"), 3, r.Name)
		show := []string{"summary", "ranking"}[n%2]
		assert.NotContains(t, s.Get("/p/{project}/panels/"+question+sides+"&show="+show), ">os:eq:ios<", r.Name)
		for _, cell := range page.all("td") {
			assert.NotEqual(t, "os:eq:ios", cell.text(), r.Name)
		}
		figures := figuresOfSides(page)
		if len(figures) == 0 || !r.FieldsFor(nil).Has("os") {
			continue
		}
		alone := parsePage(t, s.Get("/p/{project}/"+question+"&filter=os:eq:ios"))
		for _, term := range alone.one(".figures").all("dt") {
			compared++
			assert.Equal(t, alone.figure(term.text()).one(".value").text(), figures["OS is ios"][term.text()], "%s: %s", r.Name, term.text())
		}
		assert.Contains(t, figures, "Ever did nothing", r.Name)
	}
	assert.Greater(t, compared, 30)
}

func TestASavedReportFollowsTheSegmentsThatItCompares(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoSprings()...)
	postForm(t, s, "/segments", "title", "Few", "people", "filter=user:in:u11,u12")
	postForm(t, s, "/saved", "name", "Both", "report", "active", "query",
		"days=900&segment=all&segment=Few&segment=segment:eq:Few+and+os:eq:ios")
	address := fmt.Sprint("/p/{project}/saved/", lastSaved(t, s).ID)
	saved, err := segments.Of(s.Project).All(t.Context())
	require.NoError(t, err)
	postForm(t, s, fmt.Sprint("/segments/", saved[0].ID), "title", "Two")
	postForm(t, s, "/segments", "title", "Few", "people", "filter=user:eq:u13")
	figures := figuresOfSides(parsePage(t, s.Get(address)))
	assert.Equal(t, "2", figures["Two"]["Active users"])
	assert.Equal(t, "1", figures["Two & OS is ios"]["Active users"])
	assert.Contains(t, figures, "Everyone")
	assert.Equal(t, http.StatusBadRequest, s.Do(http.MethodGet, reportsAPI+"active?segment=Three", "").Status)
}
