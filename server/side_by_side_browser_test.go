//go:build browser

package server_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestBrowserSetsTwoSegmentsRetentionSideBySide(t *testing.T) {
	s := servertest.Start(t, twoSprings()...)
	postForm(t, s, "/segments", "title", "Buyers", "people", "filter=event:eq:purchase")
	b := s.Browser()
	offered := func(value string) string {
		return openEditor + ":is([data-step]):not([hidden]) .item[value='" + value + "']"
	}

	b.Open("/p/{project}/retention?compare=none")
	b.Click("#add-segment > summary")
	b.Follow(offered("Buyers"))
	b.Click("#add-segment > summary")
	b.Click(offered("os"))
	b.Follow(offered("ios"))
	assert.Equal(t, "compare=none&segment=Buyers&segment=os:eq:ios", b.Query())
	assert.Equal(t, []string{"Buyers", "OS is ios"}, slices.Sorted(maps.Keys(b.Series())))
	assert.Equal(t, []string{"Buyers", "OS is ios"}, b.Texts(".side-figures tbody th"))
	b.CheckAccessibility()
	b.Screenshot("retention-sides")

	b.Click(".side:nth-child(2) summary")
	b.Click(offered("event"))
	b.Follow(offered("error"))
	assert.Equal(t, []string{"Buyers", "OS is ios & Ever did error"}, b.Texts(".side-figures tbody th"))
	b.Follow(".side:nth-child(2) .pill a")
	b.Follow(".side .pill a")
	b.Follow("#add-everyone")
	assert.Equal(t, "compare=none&segment=event:eq:error&segment=all", b.Query())
	b.Resize(390, 800)
	b.CheckAccessibility()
}

func TestBrowserComparesSegmentsByKeyboard(t *testing.T) {
	b := servertest.Start(t, twoSprings()...).Browser()
	press := func(keys string) { b.Do(chromedp.KeyEvent(keys)) }
	b.Open("/p/{project}/retention")
	for _, os := range []string{"ios", "android"} {
		b.Do(chromedp.Focus(chromedp.CSS("#add-segment > summary")))
		press(kb.Enter + "os" + kb.Enter)
		b.Until(`document.activeElement.closest("[data-step=value]")`)
		b.Navigating(func() { press(os + kb.Enter) })
	}
	assert.Equal(t, []string{"OS is ios", "OS is android"}, b.Texts(".side-figures tbody th"))
}
