package server_test

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestPagesSuitAFirstShortFile(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for _, name := range []string{"active", "trends", "lifecycle"} {
		assert.Contains(t, s.Get("/p/{project}/"+name), "Jun 13 – Jun 15, 2025", name)
	}
	assert.Contains(t, s.Get("/p/{project}/active?days=30"), "May 17 – Jun 15, 2025")
	assert.Contains(t, s.Get("/p/{project}/funnel"), "Try open → buy")

	visits := s.Get("/p/{project}/visits")
	assert.Contains(t, visits, "This report counts events called page_view.")
	assert.NotContains(t, visits, "Show all time")
}

func TestOverviewPanelsCoverTheDaysOfItsHeadline(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	page := s.Get("/p/{project}?days=1&interval=week")
	assert.Contains(t, page, "Jun 9 – Jun 15, 2025")
	panels := regexp.MustCompile(`data-panel="([^"]+)"`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, panels)
	for _, panel := range panels {
		assert.Regexp(t, `from=2025-06-09.*to=2025-06-15`, panel[1])
	}
}

func TestARankingsPeopleLeadBackToItsDimension(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	rankings := s.Get("/p/{project}/panels/cube?dims=channel,os&mask=each&show=table")
	link := regexp.MustCompile(`href="([^"]+/people\?[^"]+os:eq:ios[^"]+)"`).FindStringSubmatch(rankings)
	require.NotNil(t, link)
	people := s.Get(html.UnescapeString(link[1]))
	assert.Contains(t, people, "<b>2</b>")
	assert.Contains(t, people, "mask=01&amp;")
}

func TestRankingsOutlastADimensionWithEndlessValues(t *testing.T) {
	t.Parallel()
	events := threeDays()
	for n := range 100_001 {
		events = append(events, schema.Event{Time: events[0].Time, User: strconv.Itoa(n), Name: "open", OS: "linux", Channel: strconv.Itoa(n)})
	}
	rankings := servertest.Start(t, events...).Get("/p/{project}/panels/cube?dims=channel,os&mask=each&show=table")
	assert.Regexp(t, `(?s)data-part="channel".*>ads<.*data-part="os".*>linux<.*>100,001<.*>ios<`, rankings)
}

func TestATimelineGivesALoneEventsTimeOnce(t *testing.T) {
	t.Parallel()
	page := servertest.Start(t, threeDays()...).Get("/p/{project}/timeline?user=cy")
	assert.Equal(t, 1, strings.Count(page, "15:00"))
	assert.NotContains(t, page, `id="save"`)
}

func TestNotesOfAnEmptyShopReportAreTranslated(t *testing.T) {
	t.Parallel()
	page := servertest.Start(t, threeDays()...).Get("/p/{project}/summary", "Accept-Language", "zh")
	assert.Contains(t, page, "尚未导入 coupon_use")
}

func TestFunnelExampleOfAWebLogFollowsPages(t *testing.T) {
	t.Parallel()
	view := func(at, page string) schema.Event {
		return schema.Event{Time: storetest.At("2025-06-14 " + at), User: "ann", Name: schema.PageView, Page: page}
	}
	s := servertest.Start(t, view("09:00:00", "/"), view("09:01:00", "/"), view("09:02:00", "/prices"))
	assert.Contains(t, s.Get("/p/{project}/funnel"), "Try / → /prices")
}
