//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBrowserCountsByAFieldAndOpensItsUnits(t *testing.T) {
	b := withWorkspaces(t).Browser()
	look := func(name string) {
		b.CheckAccessibility()
		b.Screenshot(name)
		b.Resize(390, 800)
		b.Until("document.documentElement.scrollWidth <= innerWidth")
		b.Screenshot(name + "-phone")
		b.Resize(1440, 900)
	}
	b.Open("/p/{project}/funnel?step=trial&step=pay&window=7d")
	b.Click("#count-by > summary")
	b.Until(`document.querySelector("#count-by .suggestions .item")`)
	b.Screenshot("count-by")
	b.Follow("#count-by .item[value='prop.workspace']")
	assert.Contains(t, b.Texts(".figures .value"), "50.0%")
	look("unit-funnel")

	b.Follow("tbody tr:last-child a[href*='count=users']")
	assert.Equal(t, []string{"2 workspaces"}, b.Texts(".people-head h2"))
	assert.Equal(t, []string{"zq-0", "zq-1"}, b.Texts("table a[href*='/unit?']"))
	look("unit-list")
	b.Click("#save-segment > summary")
	b.Follow("#save-segment .primary")
	b.Follow("#segment-reports a")
	assert.Equal(t, []string{"2 workspaces"}, b.Texts(".people-head h2"))

	b.Follow("table a[href*='/unit?']")
	assert.Equal(t, []string{"Zq North", "team"}, b.Texts(".facts dd"))
	assert.Equal(t, "payer0", b.Texts(".timeline .who")[0])
	assert.Len(t, b.Texts(".panel a[href*='/timeline?']"), 7)
	look("unit-page")
}

func TestBrowserNamesAUnitAndDescribesASegmentOfIt(t *testing.T) {
	b := withWorkspaces(t).Browser()
	b.Open("/p/{project}/settings/units")
	b.Type("[name=field]", "prop.workspace")
	b.Type("[name=singular]", "team")
	b.Click("[name=default][value='0']")
	b.Follow(".unit-settings .primary")
	b.CheckAccessibility()
	b.Screenshot("unit-settings")

	b.Open("/p/{project}/segments/new")
	b.Type("[name=title]", "Paying")
	b.Type(".line [name=name]", "pay")
	b.Until(`document.querySelector("output").textContent === "Teams that match now: 2"`)
	b.Follow(".ending .primary")
	assert.Equal(t, []string{"2 teams"}, b.Texts(".people-head h2"))
	b.CheckAccessibility()
	b.Screenshot("unit-segment")
	b.Follow("#segment-reports a")
	assert.Equal(t, []string{"zq-0", "zq-1"}, b.Texts("table a[href*='/unit?']"))
}
