//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestBrowserDictionaryIsSearchedAndEdited(t *testing.T) {
	b := servertest.Start(t, append(spenders(), drifting()...)...).Browser()
	b.Open("/p/{project}/dictionary")
	checkEveryLook(b, "dictionary")
	b.Type("[data-live-search] input", "coupon")
	b.Until(`document.querySelectorAll(".entry").length === 2`)
	assert.Equal(t, []string{"buy", "Bought"}, b.Texts(".entry > a"))
	b.Follow(".entry > a[href$=Bought]")
	b.Navigating(func() { b.Type("[name=merged_into]", "buy\r") })
	assert.Equal(t, []string{"Merged into buy"}, b.Texts(".page-head .badge"))
	b.Open("/p/{project}/dictionary/entry?name=buy")
	assert.Equal(t, []string{"Coupon", "coupon", "plan"}, b.Texts("#joined .entry > a"))
	checkEveryLook(b, "dictionary-event")

	b.Open("/p/{project}/properties")
	checkEveryLook(b, "dictionary-properties")
	b.Follow("#warnings")
	b.Follow(".entry > a")
	checkEveryLook(b, "dictionary-property")
	choose(b, "[name=type]", "number")
	b.Click(".tick input")
	b.Follow("#note .primary")
	assert.Equal(t, "Number", b.Texts(".figures .value")[0])
	assert.Equal(t, []string{"Hidden"}, b.Texts(".page-head .badge"))
}

func pickIn(b *servertest.Browser, control, value string) {
	b.Click(control + " > details > summary")
	b.Click(control + ` > details .item[value="` + value + `"]`)
}

func filterIn(b *servertest.Browser, control, field, value string) {
	pickIn(b, control, field)
	b.Follow(control + ` > details form .item[value="` + value + `"]`)
}

func TestBrowserBuildsDefinitionsByClicking(t *testing.T) {
	s := servertest.Start(t, spenders()...)
	b := s.Browser()
	b.Open("/p/{project}/dictionary/custom-events")
	b.Follow("#new")
	b.Type("[name=title]", "Keen")
	b.Navigating(func() { pickIn(b, "[data-param=event1]", "look") })
	b.Click("[data-param=filter1] > details > summary")
	b.Until(`document.querySelector("[data-param=filter1] .heading")`)
	assert.Equal(t, []string{"Properties of the chosen events", "Standard fields", "Event properties"}, b.Texts("[data-param=filter1] .heading"))
	b.Screenshot("picker")
	b.Click(`[data-param=filter1] .item[value="prop.plan"]`)
	b.Follow(`[data-param=filter1] form .item[value=pro]`)
	b.Type("[name=description]", "<Likes> us")
	b.Follow("#add-row")
	b.Navigating(func() { pickIn(b, "[data-param=event2]", "buy") })
	assert.Equal(t, []string{"buy 2 2", "look 1 1"}, b.Texts("[data-preview] tbody tr"))
	checkEveryLook(b, "custom-event")
	b.Follow("#definition .primary")
	assert.Equal(t, []string{"Keen <Likes> us look where plan is pro; or buy –"}, b.Texts("tbody tr"))

	b.Open("/p/{project}/dictionary/computed-properties/entry")
	b.Type("[name=title]", "Source")
	b.Type("[name=group1]", "search")
	filterIn(b, "[data-param=filter1]", "channel", "seo")
	b.Follow("#add-row")
	filterIn(b, "[data-param=filter2]", "channel", "cpc")
	b.Type("[name=group2]", "paid")
	b.Follow("[data-move=up]")
	b.Navigating(func() { pickIn(b, "[data-param=fallback]", "channel") })
	assert.Equal(t, []string{"paid 3 1", "search 2 1", "email 1 1"}, b.Texts("[data-preview] tbody tr"))
	b.Follow("#definition .primary")
	assert.Equal(t, []string{"paid: Channel is cpc; search: Channel is seo; otherwise Channel"}, b.Texts(".words"))
	b.Follow(".entry > a")
	checkEveryLook(b, "computed-property")

	define(t, s, "/metrics", `{"name":"Revenue","metrics":[{"events":["Keen"],"measure":"sum"}]}`)
	b.Open("/p/{project}/dictionary/metrics/entry?name=Revenue")
	checkEveryLook(b, "saved-metric")
	b.Open("/p/{project}/segments/new")
	b.Click("[data-add=reaches]")
	b.Type(".amount", "100")
	b.Until(`document.querySelector(".rule output").textContent === "People who match now: 1"`)
	checkEveryLook(b, "segment-metric")
}
