//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestExperimentInBrowser(t *testing.T) {
	b := servertest.Start(t, checkoutTest()...).Browser()
	b.Resize(1360, 1200)
	b.Open("/p/{project}/experiment")
	assert.Equal(t, []string{"“<b>one page</b>” raises purchase by 50.0%"}, b.Texts(".conclusion h2"))
	assert.Contains(t, b.Query(), "experiment=checkout")

	b.Click("#add-metric summary")
	b.Type("#add-metric input", "share")
	b.Until(`document.querySelector("#add-metric .suggestions .item")?.textContent.includes("share")`)
	b.Follow("#add-metric .suggestions .item")
	assert.Equal(t, []string{"Control", "Higher", "Control", "Not clear yet"}, b.Texts(".judged"))
	b.Screenshot("experiment")
	b.CheckAccessibility()

	b.Follow(`.goals li:first-child [data-move="out"]`)
	assert.Equal(t, []string{"No clear change in share yet"}, b.Texts(".conclusion h2"))
	b.Resize(390, 1500)
	b.Open("/p/{project}/experiment?" + b.Query())
	b.Screenshot("experiment-phone")
	assert.False(t, servertest.Eval[bool](b, "document.documentElement.scrollWidth > innerWidth"))

	b.Resize(1360, 900)
	b.Open("/p/{project}/experiment?split=9,1")
	b.Screenshot("experiment-uneven")
	b.CheckAccessibility()
	b.Open("/p/{project}/experiment?by_hand=true")
	b.Screenshot("experiment-by-hand")
	b.Click(`[data-picker="variant"] summary`)
	b.Type(`[data-picker="variant"] input`, "flag_response")
	b.Until(`document.querySelector('[data-picker="variant"] .item')?.textContent.includes("flag_response")`)
	b.Follow(`[data-picker="variant"] .item`)
	assert.Equal(t, []string{"Control", "Higher"}, b.Texts(".judged"))
}
