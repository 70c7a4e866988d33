package server_test

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/server/servertest"
	"footfall/store/catalog"
	"footfall/store/segments"
	"footfall/workspace"
)

func TestSavedThingsFollowTheirSegmentAndNotItsName(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	create := func(name, people string) string {
		postForm(t, s, "/segments", "title", name, "people", people)
		all, err := segments.Of(s.Project).All(t.Context())
		require.NoError(t, err)
		return fmt.Sprint("/segments/", all.Named(name).ID)
	}
	first := create("VIP", "filter=os:eq:ios")
	// The first release stored only names.
	old := workspace.Workspace{
		Reports: []*workspace.Saved{
			{Named: workspace.Named{ID: "a", Name: "Ours"}, Report: "active", Query: "days=1&filter=segment:eq:vip"},
			{Named: workspace.Named{ID: "b", Name: "Lost"}, Report: "active", Query: "any=segment:in:Gone&any=os:set"},
		},
		Dashboards: []*workspace.Dashboard{{Named: workspace.Named{ID: "c", Name: "Board"}, Query: "filter=segment:ne:VIP"}},
	}
	records := catalog.RecordsOf[workspace.Workspace](s.Project.Store.Catalog, "workspace")
	require.NoError(t, records.Put(t.Context(), s.Project.Name+"/workspace", old))
	postForm(t, s, "/alerts/new", "name", "Few", "report", "active", "figure", "active_users", "kind", "below",
		"threshold", "1", "query", "filter=segment:eq:VIP")
	queries := func() (all []string) {
		board, err := alert.Read(t.Context(), s.Project)
		require.NoError(t, err)
		w := workspaceOf(t, s)
		for _, encoded := range []string{w.Reports[0].Query, w.Reports[1].Query, w.Dashboards[0].Query, board.Alerts[0].Rule.Query} {
			text, _ := url.QueryUnescape(encoded)
			all = append(all, text)
		}
		return all
	}

	postForm(t, s, first, "title", "Apple")
	create("VIP", "q=u10")
	create("Gone", "q=u10")
	lost := `any=segment:in:Gone\, deleted&any=os:set`
	assert.Equal(t, []string{"days=1&filter=segment:eq:Apple", lost, "filter=segment:ne:Apple", "filter=segment:eq:Apple"}, queries())
	assert.Equal(t, "5", firstFigure.FindStringSubmatch(s.Get("/p/{project}/saved/a"))[1])
	assert.Contains(t, s.Get("/p/{project}"+first),
		"Delete Apple? These will show an error until their filter is changed: Ours (saved report), Board (dashboard), Few (alert).")

	postForm(t, s, first+"/delete")
	create("Apple", "q=u10")
	assert.Equal(t, []string{
		`days=1&filter=segment:eq:Apple\, deleted`, lost, `filter=segment:ne:Apple\, deleted`, `filter=segment:eq:Apple\, deleted`,
	}, queries())
}

var queryToSave = regexp.MustCompile(`name="report" value="active"><input type="hidden" name="query" value="([^"]*)"`)

func TestADashboardsDatesAndFiltersAreNotSavedIntoItsReport(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	const own = "filter=event%3Aeq%3Apay&from=2025-06-02&to=2025-06-08"
	postForm(t, s, "/saved", "name", "Mine", "report", "active", "query", own, "dates", "fixed", "dashboard", "health")
	id := lastSaved(t, s).ID
	page := s.Get("/p/{project}/dashboards/health/open/" + id + "?days=3&filter=os:eq:ios&filter=event:eq:pay&compare=previous")
	assert.Contains(t, page, "Jun 8 – Jun 10, 2025")
	assert.NotContains(t, page, "Save changes")
	opened := html.UnescapeString(queryToSave.FindStringSubmatch(page)[1])

	for view, want := range map[string]string{
		opened:                              own,
		opened + "&by=city&filter=city:set": "by=city&filter=event%3Aeq%3Apay&filter=city%3Aset&from=2025-06-02&to=2025-06-08",
		strings.Replace(opened, "&days=3", "&days=5", 1): "days=5&filter=event%3Aeq%3Apay",
	} {
		postForm(t, s, "/saved/"+id, "name", "Mine", "report", "active", "query", own, "dates", "fixed")
		postForm(t, s, "/saved/"+id, "name", "Mine", "report", "active", "query", view)
		assert.Equal(t, want, lastSaved(t, s).Query)
	}
	postForm(t, s, "/saved", "name", "Copy", "report", "active", "query", opened)
	assert.Equal(t, "compare=previous&days=3&filter=event%3Aeq%3Apay&filter=os%3Aeq%3Aios", lastSaved(t, s).Query)
}
