package server_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
)

var (
	sidebarLink = regexp.MustCompile(`<li[^>]*><a href="[^"]*"( aria-current="true")?><svg[^>]*><path[^>]*></svg>([^<]+)</a>`)
	tabRow      = regexp.MustCompile(`(?s)<nav class="place-tabs".*?</nav>`)
	tabLink     = regexp.MustCompile(`<a href="[^"]*"( aria-current="page")?>([^<]+)</a>`)
)

// linksIn gives the words of links, with a star before the current one.
func linksIn(link *regexp.Regexp, page string) (titles []string) {
	for _, match := range link.FindAllStringSubmatch(page, -1) {
		if match[1] != "" {
			match[2] = "*" + match[2]
		}
		titles = append(titles, match[2])
	}
	return titles
}

func TestEveryReportHasOneTab(t *testing.T) {
	t.Parallel()
	tabs := map[string]int{}
	for _, place := range web.Places {
		assert.NotEqual(t, place.Title, i18n.Chinese.T(place.Title))
		for _, tab := range place.Tabs {
			tabs[tab.Path]++
		}
	}
	for _, r := range reports.All() {
		path := "/" + r.Name
		if under := views.All()[r.Name].Under; under != "" {
			path = under
		}
		assert.Equal(t, 1, tabs[path], "%s needs one line in web.Places", r.Name)
	}
}

func TestMenuFollowsThePageAndTheRole(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	page := s.Get("/p/{project}/stickiness?days=3&filter=os:eq:ios")
	assert.Equal(t, []string{"Overview", "Dashboards", "Trends", "Funnels and paths", "*Retention", "Web and app", "People",
		"Live events", "Data", "Settings"}, linksIn(sidebarLink, page))
	assert.Equal(t, []string{"Retention", "Lifecycle", "*Stickiness", "Drivers"}, linksIn(tabLink, tabRow.FindString(page)))
	assert.Contains(t, tabRow.FindString(page), `/lifecycle?days=3&amp;filter=os:eq:ios"`)

	tabsOf := func(s *servertest.Server, path string) []string {
		return linksIn(tabLink, tabRow.FindString(s.Get("/p/{project}"+path)))
	}
	assert.Equal(t, []string{"Members", "*API keys", "Chat and mail", "Privacy", "Count by", "Project"}, tabsOf(s, "/settings/keys"))
	assert.Subset(t, tabsOf(s, "/timeline?user=ann"), []string{"*People", "Segments"})
	assert.NotContains(t, tabsOf(s, "/people"), "User list")
	assert.Contains(t, tabsOf(s, "/users"), "*User list")

	assert.Equal(t, []string{"*Overview", "Dashboards", "Trends", "Funnels and paths", "Retention", "Web and app", "People",
		"Data"}, linksIn(sidebarLink, s.As(account.Viewer).Get("/p/{project}")))
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	assert.NotContains(t, linksIn(sidebarLink, s.Visitor().Get("/p/{project}")), "People")
	assert.Equal(t, []string{"*Dashboards", "Saved reports", "Notes"}, tabsOf(s.Visitor(), "/dashboards"))
}

// These are the entries of the menu in the first release, which people have bookmarked.
func TestReleasedAddressesStillOpen(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for _, path := range []string{
		"dashboards", "saved", "active", "retention", "cube", "lifecycle", "why", "stickiness", "people", "timeline", "users",
		"segments", "trends", "funnel", "paths", "visits", "pages", "hourly", "upgrades", "favorites", "errors",
		"impressions", "rows", "orders", "order-flow", "products", "repurchase", "shop-funnel", "customers", "revenue",
		"coupons", "activities", "summary", "data", "alerts", "settings", "setup", "event-names", "notes", "api",
	} {
		assert.Equal(t, http.StatusOK, s.Do(http.MethodGet, "/p/{project}/"+path, "").Status, path)
	}
}
