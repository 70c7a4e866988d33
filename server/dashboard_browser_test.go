//go:build browser

package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/server/servertest"
	"footfall/store/storetest"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
	"footfall/workspace"
)

func setField(b *servertest.Browser, selector, value string) {
	servertest.Eval[bool](b, fmt.Sprintf(`{ const field = document.querySelector(%q); field.value = %q; field.dispatchEvent(new Event("change", {bubbles: true})) }`, selector, value))
}

func dragOnto(b *servertest.Browser, from, to string) {
	centre := func(selector string) []float64 {
		return servertest.Eval[[]float64](b, fmt.Sprintf(`{ const box = document.querySelector(%q).getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }`, selector))
	}
	start, end := centre(from), centre(to)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, start[0], start[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, end[0], end[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, end[0], end[1], chromedp.ButtonLeft))
}

// checkEveryLook checks the open page wide and on a phone, and leaves it in the other theme.
func checkEveryLook(b *servertest.Browser, name string) {
	b.CheckAccessibility()
	b.Screenshot(name)
	servertest.Eval[bool](b, `document.querySelector("[data-toggle-theme]").click(), true`)
	b.Resize(390, 800)
	b.Until("document.documentElement.scrollWidth <= innerWidth")
	b.CheckAccessibility()
	b.Screenshot(name + "-phone")
	b.Resize(1440, 900)
}

func TestBrowserSavesPinsAndShares(t *testing.T) {
	s := servertest.Start(t, tenDays()...)
	b := s.Browser("status of 400")
	b.Open("/p/{project}/funnel?step=page_view&step=pay&from=2025-06-01&to=2025-06-07")
	b.Click("#save summary")
	assert.Equal(t, []string{"Rolling Last 7 days", "Fixed Jun 1 – Jun 7, 2025"}, b.Texts("#save .choices label"))
	setField(b, "#save [name=dashboard]", "new")
	b.Type("#save [name=dashboard_name]", " "+kb.Enter)
	b.Until(`document.querySelector("#save .error")?.textContent.includes("between 1 and 200")`)
	checkEveryLook(b, "save")
	b.Navigating(func() { b.Type("#save [name=dashboard_name]", "<b>Checkout</b>"+kb.Enter) })
	assert.Equal(t, []string{"<b>Checkout</b>"}, b.Texts("h1"))
	assert.Equal(t, []string{"page_view → pay", "Jun 4 – Jun 10, 2025"}, b.Texts(".tiles h2, .caption"))

	b.Open("/p/{project}/dashboards/" + workspaceOf(t, s).Dashboards[1].ID + "?days=5&filter=os:eq:ios")
	b.Follow(".keep button")
	b.Follow("[data-param=filter] .pill a")
	assert.Equal(t, []string{"Jun 6 – Jun 10, 2025"}, b.Texts(".caption"), "the stored filter can be taken off")
	b.Follow(".keep a")
	b.Click("#share summary")
	b.Follow("#share .primary")
	b.Until(`document.querySelector("#share").open`)
	b.CheckAccessibility()
	link := strings.TrimPrefix(b.Texts("#share code")[0], s.URL)

	b.Open(link)
	assert.Equal(t, []string{"Jun 6 – Jun 10, 2025 · OS is ios"}, b.Texts(".caption"))
	assert.Equal(t, "40.0%", b.Texts(".figures .value")[0])
	assert.Empty(t, servertest.Eval[[]string](b, `[...document.querySelectorAll("a, form")].map(e => e.outerHTML)`))
	checkEveryLook(b, "shared")

	b.Open("/p/{project}/saved")
	checkEveryLook(b, "saved")
	b.Follow(".entries > li:has([href$='" + lastSaved(t, s).ID + "']) .about a")
	b.Follow("#compare")
	assert.Equal(t, []string{"Save changes"}, b.Texts("#save summary"))
	b.Click("#save summary")
	b.Follow("#save form .primary")
	assert.Equal(t, "compare=previous&days=7&step=page_view&step=pay", lastSaved(t, s).Query)
	assert.Equal(t, []string{"Saved"}, b.Texts("#save summary"))
}

func TestBrowserArrangesPanels(t *testing.T) {
	s := servertest.Start(t, tenDays()...)
	require.NoError(t, workspace.AddDashboard(t.Context(), s.Project, "Mine",
		workspace.Tile{Name: "A", Report: "active", Width: workspace.Third}, workspace.Tile{Name: "B", Report: "trends", Width: workspace.Third},
		workspace.Tile{Name: "C", Report: "lifecycle", Width: workspace.Third}))
	b, page := s.Browser(), "/p/{project}/dashboards/"+workspaceOf(t, s).Dashboards[1].ID
	stored := func() string {
		b.Until(`!document.querySelector("[aria-busy=true]")`)
		b.Open(page)
		return strings.Join(b.Texts(".tiles h2"), "")
	}
	require.Equal(t, "ABC", stored())
	b.Type("[data-grip]", kb.ArrowRight+kb.ArrowRight)
	assert.Equal(t, []string{"Position 3 of 3"}, b.Texts("[data-position]"))
	require.Equal(t, "BCA", stored())
	dragOnto(b, ".panel:nth-child(3) [data-grip]", ".panel:nth-child(1)")
	require.Equal(t, "ABC", stored())

	b.Click(".panel summary")
	b.CheckAccessibility()
	setField(b, ".panel [name=width]", "full")
	b.Click(".panel [data-move='1']")
	require.Equal(t, "BAC", stored())
	assert.Equal(t, []string{"A"}, b.Texts("[data-width=full] h2"))
	b.Navigating(func() { setField(b, ".panel [name=show]", "table") })
	assert.Len(t, b.Texts(".panel table"), 1)
	checkEveryLook(b, "dashboard")
	b.Open("/p/{project}/dashboards")
	checkEveryLook(b, "dashboards")
}

func TestBrowserNotesAppearOnCharts(t *testing.T) {
	s := servertest.Start(t, tenDays()...)
	b := s.Browser()
	b.Open("/p/{project}/active?days=7")
	b.Click("#notes summary")
	b.Navigating(func() { b.Type("#notes [name=text]", "<i>{a}</i> release"+kb.Enter) })
	servertest.Eval[bool](b, `echarts.getInstanceByDom(document.querySelector(".chart")).dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 6}), true`)
	b.Until(`document.querySelector(".chart-tip em")?.textContent === "<i>{a}</i> release"`)
	b.Open("/p/{project}/notes")
	checkEveryLook(b, "notes")
	b.Follow(".note-list button")
	assert.Equal(t, []string{"No notes yet"}, b.Texts(".empty h2"))
}

func TestBrowserSetsUpAnAlert(t *testing.T) {
	s := servertest.Start(t, tenDays()...)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	b := s.Browser()
	b.Open("/p/{project}/active?by=os&filter=os:eq:ios")
	b.Follow("#alert")
	setField(b, "#rule [name=kind]", "above")
	setField(b, "#rule [name=threshold]", "4")
	checkEveryLook(b, "alert-form")
	setField(b, "#rule [name=name]", "Busy")
	for _, filter := range []string{"os:set", "os:eq:ios"} {
		b.Navigating(func() { servertest.Eval[bool](b, `location.assign(location.pathname + "?filter=`+filter+`"), true`) })
	}
	b.Follow("#rule .primary")
	b.Click("#new-alert summary")
	b.Follow("#new-alert [href$=quiet]")
	b.Navigating(func() { b.Type("#rule [name=name]", "Silence"+kb.Enter) })
	b.Follow("#channels")
	b.Click("#new-channel summary")
	b.Follow("#new-channel [href$=webhook]")
	checkEveryLook(b, "channel-form")
	setField(b, "#channel [name=name]", "Ops")
	b.Navigating(func() { b.Type("#channel [name=address]", receiver.URL+kb.Enter) })
	b.Follow("#channel-list [action$=test] button")
	checkEveryLook(b, "channels")

	require.NoError(t, alert.Watcher{Describe: web.NewAlertWords(i18n.English, views.All()).Message}.Check(t.Context(), s.Project, storetest.At("2025-06-11 12:00:00")))
	b.Open("/p/{project}/alerts")
	assert.Equal(t, "Firing Busy Active users is above 4 · OS is ios · To Ops Active users on Tue, Jun 10, 2025: 5, above 4.", b.Texts("#alert-list > li")[0])
	assert.Equal(t, []string{"Ops · Delivered", "Ops · Delivered", "Ops · Delivered"}, b.Texts("#history td:last-child"))
	checkEveryLook(b, "alerts")
}

func TestBrowserWritesACardAndCopiesTheDashboard(t *testing.T) {
	b := servertest.Start(t, tenDays()...).Browser()
	b.Open("/p/{project}/dashboards/health")
	b.Click("#add-text summary")
	b.Type("#add-text textarea", "Pay is **up**")
	b.Follow("#add-text .primary")
	assert.Equal(t, []string{"up"}, b.Texts(".prose strong"))
	b.Until(`document.querySelector(".prose").getBoundingClientRect().top < innerHeight`)

	b.Click(".untitled summary")
	b.CheckAccessibility()
	b.Type(".untitled [name=title]", "Goals")
	b.Follow(".untitled [action$='/text'] button")
	b.Click("#dashboard-options summary")
	b.Follow("#duplicate button")
	assert.Equal(t, []string{"Product health (copy)"}, b.Texts("h1"))
	assert.Equal(t, []string{"Goals"}, b.Texts(".panel:has(.prose) h2"))
}
