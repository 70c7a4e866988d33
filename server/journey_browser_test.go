//go:build browser

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/storetest"
)

// twentyShoppers all view on June 1. The first 12 fill a cart and the first 4 pay. Every even one
// is back on June 2, and every fourth on June 3.
func twentyShoppers() string {
	csv := "user,time,event\n"
	for n := 1; n <= 20; n++ {
		for row, happens := range map[string]bool{
			"01 10:00:00,view": true, "01 10:05:00,cart": n <= 12, "01 10:09:00,pay": n <= 4, "02 11:00:00,open": n%2 == 0, "03 11:00:00,open": n%4 == 0,
		} {
			if happens {
				csv += fmt.Sprintf("u%02d,2025-06-%s\n", n, row)
			}
		}
	}
	return csv
}

func TestBrowserWholeJourney(t *testing.T) {
	s := servertest.StartAsVisitor(t, storetest.Open(t, storetest.Data(t)))
	b := s.Browser()
	link, err := s.SetupLink(t.Context())
	require.NoError(t, err)
	b.Open(joinLink.FindString(link))
	b.Type("[name=email]", "owner@example.com")
	b.Type("[name=password]", goodPassword)
	b.Follow(".gate .primary")

	b.Follow(`.welcome a[href="/projects/new"]`)
	b.Type("[name=name]", "shop")
	b.Follow(".gate .primary")
	b.Follow(`nav a[href="/p/shop/data"]`)
	dropFile(b, "june.csv", twentyShoppers())
	loadPreviewed(b, "[data-load]")
	assert.Contains(t, b.Texts("#load-result")[0], "51")

	b.Follow(`nav a[href="/p/shop/funnel"]`)
	for _, event := range []string{"view", "cart", "pay"} {
		b.Click("#add-step summary")
		b.Follow("#add-step .item[value=" + event + "]")
	}
	assert.Equal(t, []string{"20", "12", "4"}, b.Texts("main > .card tbody td:nth-child(3)"))
	assert.Equal(t, []string{"8", "8", "–"}, b.Texts("main > .card tbody td:nth-last-child(2)"))

	b.Follow("tbody tr:nth-child(2) td:nth-last-child(2) a")
	assert.Equal(t, []string{"8 people"}, b.Texts(".people-head h2"))
	assert.ElementsMatch(t, strings.Fields("u05 u06 u07 u08 u09 u10 u11 u12"), b.Texts("tbody td:first-child"))
	b.Click("#save-segment summary")
	setField(b, "#save-segment [name=title]", "Left a cart")
	b.Follow("#save-segment form .primary")
	assert.Equal(t, []string{"Left a cart", "8 people"}, b.Texts("h1, .people-head h2"))

	retention := []string{"8", "50.0%"}
	b.Follow(`#segment-reports a[href*="/retention"]`)
	assert.Equal(t, []string{"Segment is Left a cart"}, b.Texts("[data-param=filter] .pill"))
	assert.Equal(t, retention, b.Texts(".figures .value"))
	assert.Equal(t, []string{"8", "100.0%", "50.0%", "25.0%"}, b.Texts("table.heat tbody tr:last-child td"))

	b.Click("#save summary")
	setField(b, "#save [name=dashboard]", "new")
	b.Navigating(func() { b.Type("#save [name=dashboard_name]", "Carts\r") })
	assert.Equal(t, []string{"Carts"}, b.Texts("h1"))
	pinned := b.Texts(".tiles .panel-body")
	b.Click("#share summary")
	b.Follow("#share .primary")
	b.Until(`document.querySelector("#share").open`)
	shared := strings.TrimPrefix(b.Texts("#share code")[0], s.URL)

	b.Click(".account-menu summary")
	b.Follow(".account-menu button")
	b.Open("/p/shop/people")
	assert.Equal(t, []string{"Sign in to Footfall"}, b.Texts("h1"))
	b.Open(shared)
	assert.Equal(t, pinned, b.Texts(".tiles .panel-body"))
	assert.Contains(t, b.Texts(".caption")[0], "Segment is Left a cart")
	assert.Equal(t, retention, b.Texts(".figures .value"))
}

func TestBrowserSegmentsPeopleAndEventNames(t *testing.T) {
	s := servertest.Start(t, threeDays()...)
	b := s.Browser()
	says := func(selector, text string) {
		b.Until(fmt.Sprintf("document.querySelector(%q).textContent === %q", selector, text))
	}
	b.Open("/p/{project}/dictionary/entry?name=buy")
	b.Navigating(func() { b.Type("[name=label]", "<Bought>\r") })
	says("h1", "<Bought>")

	b.Open("/p/{project}/segments/new")
	says(".rule output", "People who match now: 3")
	b.Type(".line [name=name]", "buy")
	says(".rule output", "People who match now: 1")
	b.Click("[data-add=where]")
	setField(b, ".where [name=name]", "os")
	b.Type(".where [name=value]", "ios")
	says(".rule output", "People who match now: 1")
	b.Navigating(func() { b.Type("[name=title]", "Staff\r") })
	assert.Equal(t, []string{"Did “<Bought>” (OS is ios) in the last 30 days"}, b.Texts(".page-head p"))
	b.Follow("#leave-out")
	checkEveryLook(b, "segment")

	b.Open("/p/{project}/active")
	assert.Equal(t, []string{"Staff left out", "2"}, b.Texts("#left-out, .figures .value")[:2])
	b.Follow("#left-out")
	b.Follow(".figures .value a")
	assert.Equal(t, []string{"3 people"}, b.Texts(".people-head h2"))
	checkEveryLook(b, "people")
	b.Follow(`tbody a[href$="user=ann"]`)
	assert.Equal(t, []string{"open", "<Bought>"}, b.Texts(".timeline li b")[:2])
	checkEveryLook(b, "timeline")

	b.Open("/p/{project}/trends?by=event&interval=none")
	b.Click("[data-param=filter] summary")
	b.Click("[data-param=filter] .item[value=segment]")
	b.Follow("[data-param=filter] .item[value=Staff]")
	assert.Equal(t, []string{"open", "<Bought>"}, b.Texts("tbody td:first-child"))
	b.Open("/p/{project}/segments")
	checkEveryLook(b, "segments")
}
