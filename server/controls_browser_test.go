//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestControlsChangeWhatIsDrawnInBrowser(t *testing.T) {
	b := servertest.Start(t, shoppers()...).Browser()
	b.Resize(1280, 900)

	t.Run("hourly draws the figure that was picked", func(t *testing.T) {
		b.Open("/p/{project}/hourly")
		b.Click("[data-param=kpi] summary")
		b.Follow(`[data-param=kpi] a[href*="kpi=session_seconds"]`)
		assert.Contains(t, b.Texts(".card-head h2")[0], "Session seconds")
		assert.True(t, servertest.Eval[bool](b, `(box => box.scrollWidth <= box.clientWidth)(document.querySelector(".hours").parentElement)`), "hour 23 is in view")
		b.Follow(`tbody th a[href$="kpi=active_users"]`)
		assert.Contains(t, b.Texts(".card-head h2")[0], "Active users")
	})
	t.Run("the cube keeps its split", func(t *testing.T) {
		const split = "[data-param=mask] [aria-current]"
		b.Open("/p/{project}/cube?dims=os,channel,version&mask=011")
		b.Click("[data-param=dims] summary")
		b.Follow(`[data-param=dims] .item[value="platform"]`)
		assert.Equal(t, []string{"Channel", "App version"}, b.Texts(split))
		b.Follow("[data-param=dims] .pill a")
		assert.Equal(t, []string{"Channel", "App version"}, b.Texts(split))
		b.Follow("[data-param=dims] .pill a")
		assert.Equal(t, []string{"App version"}, b.Texts(split))
	})
	t.Run("no axis of rates runs past everyone", func(t *testing.T) {
		b.Open("/p/{project}/retention?start=pay&mode=on_or_after&by=version&filter=user:eq:u25")
		assert.JSONEq(t, "[0,1]", servertest.Eval[string](b,
			`JSON.stringify(echarts.getInstanceByDom(document.querySelector(".chart")).getModel().getComponent("yAxis").axis.scale.getExtent())`))
	})
	t.Run("a mistyped event is named", func(t *testing.T) {
		const note = "The project has no event called “pai”. Check its spelling."
		b.Open("/p/{project}/active?filter=event:eq:pai")
		assert.Contains(t, b.Texts(".note"), note)
		b.Open("/p/{project}/segments/new")
		b.Type(".line [name=name]", "pai")
		b.Until(`document.querySelector("output").textContent.endsWith("` + note + `")`)
	})
	t.Run("retention accounts for every group", func(t *testing.T) {
		b.Open("/p/{project}/retention?by=item&cells=users")
		assert.Contains(t, b.Series(), "Other (5)")
		const cell = "tbody tr:nth-child(2) td:nth-of-type(4) a"
		retained := b.Texts(cell)
		b.Follow(cell)
		assert.Equal(t, retained, b.Texts(".people-head h2 b"))
		b.Open("/p/{project}/trends?measure=users&by=item")
		assert.Contains(t, b.Texts(".hint"), "The largest 7 of 12 groups are drawn. The table has all.")
		b.Open("/p/{project}/funnel?step=page_view&step=pay&by=item")
		assert.Contains(t, b.Series(), "Other (5)")
	})
}
