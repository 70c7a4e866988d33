//go:build browser

package server_test

import (
	"net/url"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestBrowserOverviewFiltersByARow(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	b.Open("/p/{project}?days=3")
	assert.Equal(t, []string{"3", "3", "2", "7", "50.0%"}, b.Texts(".figures .value"))
	assert.Equal(t, []string{"Top events", "Channels", "Operating systems"}, b.Texts(".panel:has(.ranking) h2"))

	b.Follow(`[data-filter="os:eq:android"] a`)
	assert.Equal(t, "days=3&filter=os:eq:android", b.Query())
	assert.Equal(t, []string{"1", "1", "0.5", "2", "0.0%"}, b.Texts(".figures .value"))

	b.Follow(`nav a[href*="/people"]`)
	assert.Equal(t, []string{"OS is android"}, b.Texts("[data-param=filter] .pill"))
	assert.Equal(t, []string{"bob"}, b.Texts("tbody td:first-child"))
}

func TestBrowserComparesOverTheSameElapsedTime(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	b.Open("/p/{project}/active?days=1")
	// By noon on the day before, Cy had not yet come.
	assert.Equal(t, "↑100% from 1", b.Texts(".figures .detail")[0])
}

func TestBrowserBuildsAQuestionByKeyboard(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	b.Open("/p/{project}/trends?days=3")
	b.Type("[data-filter-editor] summary", kb.Enter)
	b.Type("[data-step=field] input", "chan"+kb.Enter)
	b.Until(`document.querySelector("[data-step=value] .item")`)
	assert.Equal(t, []string{"store 4", "ads 3"}, b.Texts("[data-step=value] .item"))
	b.Navigating(func() { b.Type("[data-step=value] input", kb.ArrowDown+kb.ArrowDown+kb.Enter) })
	assert.Equal(t, "filter", servertest.Eval[string](b, `document.activeElement.closest("[data-param]").dataset.param`))

	b.Type("[data-picker=by] summary", kb.Enter)
	b.Navigating(func() { b.Type("[data-picker=by] input", "os"+kb.Enter) })
	assert.Equal(t, "by=os&days=3&filter=channel:eq:ads", b.Query())
	assert.JSONEq(t, "[0,1,null]", string(b.Series()["ios"]), "the running day is a series of its own")

	b.Follow(`[data-param=filter] .pill a`)
	b.Follow(`th a[href*="sort=-value"]`)
	assert.Equal(t, "Sat, Jun 14, 2025 ios 3", b.Texts("tbody tr")[0])
}

func TestBrowserRetentionLeavesRunningPeriodsOutOfTheAverage(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	b.Open("/p/{project}/retention?days=3")
	assert.Equal(t, []string{
		"Weighted average 3 100.0% 50.0% –",
		"Fri, Jun 13 2 100.0% 50.0% 100.0%",
		"Sat, Jun 14 1 100.0% 0.0%",
	}, b.Texts("tbody tr"))
	assert.Equal(t, []string{"100.0%", "0.0%"}, b.Texts("td.running"))
	assert.Contains(t, b.Texts(".note")[0], "everyone counts as new")
}

func TestBrowserCubePivotsAndDrills(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	b.Open("/p/{project}/cube?days=3&dims=os,channel&mask=10")
	assert.Equal(t, []string{"All 3", "ios 2 66.7%", "android 1 33.3%"}, b.Texts("tbody tr"))
	b.Follow("tbody th a")
	assert.Equal(t, "days=3&dims=os,channel&filter=os:eq:ios&mask=01", b.Query())
	assert.Equal(t, []string{"All 2", "ads 1 50.0%", "store 1 50.0%"}, b.Texts("tbody tr"))

	b.Open("/p/{project}/cube?days=3&dims=os,channel&across=channel")
	assert.Equal(t, []string{"All 2 1 3", "ios 1 1 2 66.7%", "android 1 0 1 33.3%"}, b.Texts("tbody tr"))
	b.Follow(`[data-param=mask] a:last-child`)
	assert.Len(t, b.Texts("tbody tr"), 8)
	assert.Contains(t, b.Texts("tbody tr")[0], "All All 3")
}

func TestBrowserKeepsUsersTextAsText(t *testing.T) {
	const name = `<img src=x onerror=alert(1)>__f__"'{b}`
	b := servertest.Start(t, schema.Event{Time: storetest.At("2025-06-14 09:00:00"), User: "ann", Name: name}).Browser()
	b.Open("/p/{project}/trends?days=3&by=event&event=" + url.QueryEscape(name))
	assert.Contains(t, b.Texts("[data-param=event] b"), name)
	servertest.Eval[bool](b, `echarts.getInstanceByDom(document.querySelector(".chart")).dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 2}), true`)
	b.Until(`document.querySelector(".chart-tip")`)
	assert.Equal(t, []string{"Sat, Jun 14, 2025 " + name + " 1"}, b.Texts(".chart-tip"))
}

func TestBrowserPanelFailsAlone(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser("status of 400")
	b.Open("/p/{project}")
	servertest.Eval[bool](b, `import(document.querySelector("script[src$='core.js']").src).then(({fill}) => {
		const panel = document.querySelector(".panel");
		fill(panel, panel.innerHTML.replaceAll("by=event", "by=nothing"));
	}).then(() => true)`)
	b.Until(`document.querySelector(".panel [role=alert]")`)
	assert.Contains(t, b.Texts(".panel [role=alert]")[0], `unknown field "nothing"`)
	assert.Len(t, b.Texts(".ranking"), 2)
}

func TestBrowserPagesAreAccessible(t *testing.T) {
	b := servertest.Start(t, threeDays()...).Browser()
	visit := func() {
		for _, path := range []string{"", "/active?by=os&filter=os:set", "/retention", "/cube", "/trends", "/users", "/users?to=2020-01-01", "/api#active"} {
			b.Open("/p/{project}" + path)
			b.CheckAccessibility()
		}
	}
	visit()
	b.Click("[data-toggle-theme]")
	b.Follow("[data-language]")
	assert.Equal(t, []string{"API 参考"}, b.Texts("h1"))
	b.Resize(375, 700)
	visit()
}
