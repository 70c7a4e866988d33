//go:build browser

package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// shoppers are 600 users. All open the home page, 400 go on to an item, 200 add it to the cart and 50 pay.
// Every fifth comes back two days later, on a newer version.
func shoppers() (events []schema.Event) {
	for user := range 600 {
		e := schema.Event{
			Time: storetest.At("2025-05-25 07:00:00").AddDate(0, 0, user%19).Add(time.Duration(user*user%13+user%4) * time.Hour),
			User: fmt.Sprint("u", user), Platform: []string{"ios", "android"}[user/7%2], Channel: []string{"search", "ads", "search", "<b>mail</b>"}[user/3%4],
			Version: []string{"1.8", "1.9", "1.10"}[(user%19+user%7)/9], Item: fmt.Sprint("sku-", user*user%23),
		}
		add := func(name, page string, props ...schema.Prop) {
			e.Time, e.Name, e.Page, e.Props = e.Time.Add(time.Duration(5+user*user%170)*time.Second), name, page, props
			e.Value, e.HasValue = int64(1+user%3)*1e6, name == "add_to_cart"
			events = append(events, e)
		}
		add(schema.PageView, "/")
		if user%3 > 0 {
			if user%4 == 1 {
				add(schema.PageView, "/search")
			}
			add(schema.PageView, fmt.Sprint("/item/", user*user%23))
			add("impression", "", schema.Prop{Name: "pos_id", Value: fmt.Sprint(user % 2)})
		}
		if user%3 == 1 {
			add("add_to_cart", "")
			add(schema.PageView, "/cart")
		}
		if user%12 == 1 {
			add("pay", "")
		} else if user%40 == 0 {
			add("error", "", schema.Prop{Name: "msg", Value: "Timed out"})
		}
		if user%5 == 0 {
			e.Time, e.Version = e.Time.AddDate(0, 0, 2), "2.0"
			add(schema.PageView, "/orders")
		}
	}
	return events
}

func TestFunnelBarsCarryTheirOwnNumbersInBrowser(t *testing.T) {
	b := servertest.Start(t, shoppers()...).Browser()
	b.Open("/p/{project}/funnel?step=page_view&step=pay&from=2025-06-02&to=2025-06-08&compare=previous")
	labels := servertest.Eval[[]string](b, `echarts.getInstanceByDom(document.querySelector(".funnel")).getOption()
		.series.filter((s) => s.label?.show).map((s) => s.stack + " " + s.label.formatter({dataIndex: 1}))`)
	assert.Equal(t, []string{"all 7.7%\n18", "previous 8.2%\n19"}, labels)
	b.Screenshot("funnel-compared")
}

func TestFunnelBuilderInBrowser(t *testing.T) {
	b := servertest.Start(t, shoppers()...).Browser()
	b.Open("/p/{project}/funnel")
	b.Screenshot("funnel-empty")
	for _, step := range []string{"/", "add_to_cart", "pay"} {
		b.Click("#add-step summary")
		b.Follow(fmt.Sprintf("#add-step .item[value=%q]", step))
	}
	assert.ElementsMatch(t, []string{"step=page_view", "step=add_to_cart", "step=pay", "filter1=page:eq:/"}, strings.Split(b.Query(), "&"))
	assert.Equal(t, []string{"8.3%", "600", "50"}, b.Texts(".figures .value")[:3])
	assert.JSONEq(t, "[600,200,50]", string(b.Series()["Reached"]))
	assert.Equal(t, []string{"/", "add_to_cart", "pay"}, b.Texts("tbody td:nth-child(2)"))
	assert.Len(t, b.Texts(".chart canvas"), 3)
	b.CheckAccessibility()
	b.Screenshot("funnel")

	b.Follow("[data-move=down]")
	assert.Equal(t, []string{"add_to_cart", "/", "pay"}, b.Texts("tbody td:nth-child(2)"), "a filter moves with its step")
	b.Follow(`[data-param=order] a[href*="order=any"]`)
	assert.JSONEq(t, "[600,200,50]", string(b.Series()["Reached"]))
	b.Click(".steps li:last-child [data-either] summary")
	b.Follow(`.steps li:last-child [data-either] .item[value="error"]`)
	b.Follow("[data-move=out]")
	assert.JSONEq(t, "[600,65]", string(b.Series()["Reached"]))

	b.Open("/p/{project}/funnel?step=page_view&step=page_view&filter2=page:eq:/cart&window=7 days")
	b.Click(".steps li:last-child [data-either] summary")
	b.Follow(`.steps li:last-child [data-either] .item[value="error"]`)
	assert.JSONEq(t, "[600,210]", string(b.Series()["Reached"]), "the page does not narrow the other event")
	b.Click(".steps li:last-child [data-either] summary")
	b.Follow(`.steps li:last-child [data-either] .item[value="/search"]`)
	b.Follow("[data-move=up]")
	assert.Equal(t, []string{"/cart or /search or error", "page_view"}, b.Texts("tbody td:nth-child(2)"))

	b.Open("/p/{project}/funnel?step=page_view&step=add_to_cart&step=pay&by=channel")
	assert.Contains(t, b.Series(), "<b>mail</b>")
	b.Screenshot("funnel-by")
	b.Resize(390, 800)
	b.Open("/p/{project}/funnel?step=page_view&step=add_to_cart&step=pay&order=independent")
	b.CheckAccessibility()
	b.Screenshot("funnel-phone")
}

func TestSankeyInBrowser(t *testing.T) {
	b := servertest.Start(t, shoppers()...).Browser()
	clickNode := func(prefix string) {
		at := servertest.Eval[[]float64](b, fmt.Sprintf(`(() => {
			const element = document.querySelector(".chart"), box = element.getBoundingClientRect();
			const data = echarts.getInstanceByDom(element).getModel().getSeriesByIndex(0).getData();
			const node = data.getItemLayout(data.mapArray(i => data.getName(i)).findIndex(name => name.startsWith(%q)));
			return [box.left + node.x + node.dx / 2, box.top + 8 + node.y + node.dy / 2];
		})()`, prefix))
		b.Do(chromedp.MouseClickXY(at[0], at[1]))
	}
	b.Open("/p/{project}/paths")
	b.CheckAccessibility()
	assert.Contains(t, b.Texts("tbody tr"), "1 / Exit 200")
	clickNode("1/0//item/")
	b.Screenshot("paths")
	b.Follow(`.node-menu a[href*="group="]`)
	assert.Equal(t, "1 / /item/* 300", b.Texts("tbody tr")[0])
	clickNode("1/0//item/*")
	b.Follow(`.node-menu a[href*="start="]`)
	assert.Equal(t, []string{"1 /item/* /cart 200", "1 /item/* Exit 200", "2 /cart Exit 200"}, b.Texts("tbody tr"))
	b.Follow(`[data-param=over] a[href*="events"]`)
	assert.Equal(t, "over=events", b.Query())
	clickNode("2/0/impression")
	b.Follow(`.node-menu a[href*="end="]`)
	assert.Equal(t, []string{"-1 page_view impression 400", "-2 page_view page_view 400", "-3 Entry page_view 300", "-3 page_view page_view 100",
		"-4 Entry page_view 100"}, b.Texts("tbody tr"))
	assert.ElementsMatch(t, []string{"4 impression 1", "3 page_view 1", "2 page_view 1", "1 Entry 0.75", "1 page_view 0.25", "0 Entry 0.25"},
		servertest.Eval[[]string](b, `JSON.parse(document.querySelector(".chart").dataset.chart).options.series[0].data.map(n => [n.depth, n.text, n.share].join(" "))`))
	b.Screenshot("paths-events")
	b.Follow(`[data-param=anchor] a[href*="anchor=start"]`)
	assert.Equal(t, []string{"1 page_view page_view 400", "2 page_view impression 300", "2 page_view page_view 100", "3 page_view impression 100"},
		b.Texts("tbody tr"), "nothing follows the end")
	b.Follow(`[data-param=anchor] a[href*="anchor=end"]`)
	clickNode("1/2/Entry")
	b.Follow(`.node-menu a`)
	assert.Equal(t, []string{"300"}, b.Texts(".people-head h2 b"))
}

func TestBehaviourPagesInBrowser(t *testing.T) {
	b := servertest.Start(t, shoppers()...).Browser()
	for _, page := range []struct{ path, selector, want string }{
		{"visits", ".figures .value", "720"},
		{"visits?interval=none&by=is_new", "table.windows tbody td:nth-of-type(6)", "720"},
		{"pages?group=/item/*", "tbody td:nth-child(2)", "400"},
		{"hourly", "tbody th", "Sat Jun 14"},
		{"hourly?split=version&kpi=sessions&kpi=session_seconds&day=2025-06-10", "tbody td", "Session seconds"},
		{"upgrades", "tbody td:nth-child(2)", "2.0"},
		{"upgrades", "h2", "Version adoption"},
		{"lifecycle?interval=none", ".figures .value", "600"},
		{"lifecycle", "tbody tr", "Sun, May 25, 2025 32 0 0 0"},
		{"stickiness?by=platform", ".figures .value", "20.0%"},
		{"favorites", "tbody tr", "u1 sku-1 2"},
		{"errors", "tbody td", "Timed out"},
		{"impressions", "tbody td", "sku-1"},
		{"rows?of=sessions&filter=user:eq:u1", "tbody td", "/cart"},
		{"rows", "tbody td", "<b>mail</b>"},
	} {
		b.Open("/p/{project}/" + page.path)
		assert.Contains(t, b.Texts(page.selector), page.want, page.path)
		b.CheckAccessibility()
		b.Screenshot(strings.NewReplacer("?", "-", "/", "", "*", "", "&", "-", ":", "-").Replace(page.path))
	}
	b.Open("/p/{project}/hourly")
	b.Follow(`tbody a[href*="day=2025-06-10"]`)
	assert.Contains(t, b.Series(), "Tue, Jun 3, 2025")
	b.Open("/p/{project}/pages?group=/item/*")
	b.Follow(`tbody a[href*="matches"]`)
	assert.Len(t, b.Texts("tbody tr"), 12)
}
