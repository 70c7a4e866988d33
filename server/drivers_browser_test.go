//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestDriversAndAttributionInBrowser(t *testing.T) {
	b := withDecisions(t).Browser()
	b.Open("/p/{project}/drivers")
	b.CheckAccessibility()
	b.Screenshot("drivers")
	b.Follow(".contrasts button")
	assert.Equal(t, []string{"invite ≥ 3 in the first 7 days"}, b.Texts("h1"))

	b.Open("/p/{project}/funnel?days=90&window=20d&step=sign_up&step=subscribe")
	b.Follow("td.drop-off a")
	assert.Equal(t, []string{"120", "180"}, b.Texts(".figures .value"))
	assert.Equal(t, []string{"75.0%", "33.3%"}, b.Texts(".contrasts strong"))
	b.CheckAccessibility()
	b.Screenshot("drop-off")

	b.Open("/p/{project}/attribution")
	assert.Equal(t, []string{"subscribe", "campaign", "ads.cost"}, b.Texts(".options .pill b"))
	b.CheckAccessibility()
	b.Screenshot("attribution")
	b.Follow(`[data-param="cost"] .pill a`)
	assert.Equal(t, []string{"Conversions", "Value"}, b.Texts(".groups th"))

	b.Resize(390, 1400)
	for _, page := range []string{"drivers", "attribution"} {
		b.Open("/p/{project}/" + page)
		assert.False(t, servertest.Eval[bool](b, "document.documentElement.scrollWidth > innerWidth"), page)
		b.Screenshot(page + "-phone")
	}
}
