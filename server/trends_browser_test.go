//go:build browser

package server_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// pricingVisits has ten viewers of /pricing in each of two weeks, of whom two and then five sign up and buy.
func pricingVisits() (events []schema.Event) {
	for week, buyers := range []int{2, 5} {
		for n := range 10 {
			at := storetest.At("2025-03-03 10:00:00").Add(time.Duration(week) * 13 * 24 * time.Hour)
			e := schema.Event{User: fmt.Sprint("u", week, n), Time: at, Name: "page_view", Page: "/pricing", Country: "DE"}
			e.Props = []schema.Prop{{Name: "load_ms", Value: fmt.Sprint(100 * (week + 1))}}
			if events = append(events, e); n < buyers {
				e.Name, e.Page, e.Props = "sign_up", "", nil
				events = append(events, e)
				e.Name, e.Value, e.HasValue = "buy", 30e6, true
				e.Props = []schema.Prop{{Name: "cart_size", Value: fmt.Sprint(1 + n%3)}}
				events = append(events, e)
			}
		}
	}
	return events
}

// task counts the clicks, or the presses of Enter, that a question takes.
type task struct {
	*servertest.Browser
	t      *testing.T
	byKeys bool
	clicks int
}

func (k *task) use(selector string) {
	if k.clicks++; !k.byKeys {
		k.Click(selector)
		return
	}
	k.Do(chromedp.WaitVisible(chromedp.CSS(selector)), chromedp.Focus(chromedp.CSS(selector)))
	assert.Zero(k.t, servertest.Eval[int](k.Browser, "document.activeElement.tabIndex"), "Tab reaches %s", selector)
	k.Do(chromedp.KeyEvent(kb.Enter))
}

func (k *task) follow(selector string) { k.Navigating(func() { k.use(selector) }) }

func (k *task) pick(control, value string) {
	k.use(control + " summary")
	k.follow(fmt.Sprintf("%s .item[value=%q]", control, value))
}

func (k *task) measure(param, name string) {
	k.use("[data-param=" + param + "] summary")
	k.follow(fmt.Sprintf("[data-param=%s] .item[href*='%[1]s=%s']", param, name))
}

func TestBrowserBuildsATrendInTenClicks(t *testing.T) {
	b := servertest.Start(t, pricingVisits()...).Browser()
	const users = "[data-param=measure] > a:nth-child(2)"
	for name, do := range map[string]func(*task){
		"weekly per cent": func(k *task) {
			k.pick("[data-param=event]", "sign_up")
			k.follow(users)
			k.pick("#add-metric", "/pricing")
			k.follow("#add-formula")
			k.use("[data-param=interval] summary")
			k.follow("[data-param=interval] a[href*='interval=week']")
			assert.JSONEq(k.t, "[0.2, 0.5]", string(k.Series()["sign_up (Users) ÷ /pricing (Users)"]))
			assert.Equal(k.t, []string{"35.0%", "7", "20"}, k.Texts(".figures .value"))
		},
		"three measures": func(k *task) {
			k.follow(users)
			k.pick("#add-metric", "buy")
			k.measure("measure2", "sum")
			k.pick("#add-metric", "page_view")
			k.measure("measure3", "p90")
			k.follow("#field3 .item[value='prop.load_ms']")
			assert.Len(k.t, k.Series(), 3)
			assert.Equal(k.t, []string{"20", "210", "200"}, k.Texts(".figures .value"))
		},
		"histogram": func(k *task) {
			k.pick("[data-param=event]", "buy")
			k.pick("[data-param=by]", "prop.cart_size")
			k.follow("[data-param=chart] a[href*='chart=histogram']")
			assert.JSONEq(k.t, "[3, 3, 1]", string(k.Series()["buy"]))
		},
	} {
		for _, byKeys := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " by keys ", byKeys), func(t *testing.T) {
				k := &task{Browser: b, t: t, byKeys: byKeys}
				b.Open("/p/{project}/trends?from=2025-03-03&to=2025-03-16&compare=none")
				do(k)
				assert.LessOrEqual(t, k.clicks, 10)
				if !byKeys {
					b.CheckAccessibility()
				}
			})
		}
	}
}

func TestBrowserSaysWhereAFormulaIsWrong(t *testing.T) {
	b := servertest.Start(t, pricingVisits()...).Browser("400")
	b.Open("/p/{project}/trends?event=sign_up&event2=page_view&formula=A")
	b.Navigating(func() { b.Type("#formula", kb.End+"/(B+)"+kb.Enter) })
	assert.Contains(t, b.Texts("[role=alert]")[0], "position 6")
	b.Navigating(func() { b.Type("#formula", kb.End+kb.Backspace+"a)"+kb.Enter) })
	assert.Equal(t, "25.9%", b.Texts(".figures .value")[0])
}

func TestBrowserDrawsATrendInEveryWay(t *testing.T) {
	b := servertest.Start(t, pricingVisits()...).Browser()
	const trend = "/p/{project}/trends?from=2025-03-03&to=2025-03-16&compare=none&interval=week&event=buy&labels=true&"
	for asked, want := range map[string]string{
		"chart=bar":                          `{"buy": [2, 5]}`,
		"chart=stacked&by=prop.cart_size":    `{"1": [1, 2], "2": [1, 2], "3": [0, 1]}`,
		"chart=area&cumulative=true":         `{"buy": [2, 7]}`,
		"chart=share&by=prop.cart_size":      `{"1": [0.5, 0.4], "2": [0.5, 0.4], "3": [0, 0.2]}`,
		"by=prop.cart_size&bins=2&name=Sold": `{"Sold": [3, 4]}`,
	} {
		b.Open(trend + asked)
		b.Until(`echarts.getInstanceByDom(document.querySelector(".chart"))?.getOption()`)
		drawn, err := json.Marshal(b.Series())
		require.NoError(t, err)
		assert.JSONEq(t, want, string(drawn), asked)
	}
	b.Open(trend + "chart=map&by=country")
	b.Until(`echarts.getInstanceByDom(document.querySelector(".chart"))?.getOption()`)
	assert.Regexp(t, `^\[7(,null)+\]$`, string(b.Series()["buy"]), "Germany, and no other country")
	b.Until(`document.querySelector(".chart").style.display = "none"`)
	b.Do(chromedp.Sleep(200 * time.Millisecond)) // a map that was fitted into no room would throw
	b.Open(trend + "chart=figure")
	assert.Equal(t, []string{"7"}, b.Texts(".figures .value"))
	b.Open(trend + "chart=pivot&by=country,prop.cart_size")
	assert.Equal(t, []string{"DE 3 3 1 7", "Total 3 3 1"}, b.Texts(".pivot tbody tr"))
	b.Resize(390, 800)
	b.CheckAccessibility()
}
