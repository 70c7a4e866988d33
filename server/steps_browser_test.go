//go:build browser

package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// tours has eight users who open the app on 9 June. Every other takes the tour, the first six export, and the first
// three export again on the next day.
func tours() (events []schema.Event) {
	for n := range 8 {
		add := func(name string, after time.Duration, item string) {
			events = append(events, schema.Event{
				Time: storetest.At("2025-06-09 09:00:00").Add(after), User: fmt.Sprint("u", n), Name: name, Item: item,
				OS: []string{"ios", "android"}[n%2],
			})
		}
		if add("open", 0, ""); n%2 == 0 {
			add("tour", time.Minute, "")
		}
		if n < 6 {
			add("export", time.Hour, []string{"pdf", "csv"}[n/4])
		}
		if n < 3 {
			add("export", 26*time.Hour, []string{"pdf", "csv"}[n/2])
		}
	}
	return append(events, schema.Event{Time: storetest.At("2025-06-13 09:00:00"), User: "u0", Name: "tour"})
}

func pickEvent(b *servertest.Browser, picker, event string) {
	b.Click(picker + " > summary")
	b.Follow(picker + " button[value=" + event + "]")
}

func TestBrowserMakesAStepOptional(t *testing.T) {
	b := servertest.Start(t, tours()...).Browser()
	b.Open("/p/{project}/funnel?step=open&step=tour&step=export")
	assert.Equal(t, []string{"37.5%", "8", "3"}, b.Texts(".figures .value")[:3])
	b.Follow("[data-optional]")
	assert.Equal(t, []string{"75.0%", "8", "6"}, b.Texts(".figures .value")[:3])
	assert.JSONEq(t, "[0, 0, 2]", string(b.Series()["Dropped off"]))
	b.CheckAccessibility()

	b.Open("/p/{project}/funnel?step=open&step=tour&step=export&optional=2&by=item")
	b.Click("[data-param=by_step] summary")
	b.Follow("[data-param=by_step] a:last-child")
	assert.Equal(t, []string{"75.0%", "8", "6"}, b.Texts(".figures .value")[:3])
	assert.Equal(t, "pdf", b.Texts("tbody tr > :first-child")[0])
	assert.Contains(t, servertest.Eval[string](b, `document.querySelector("tbody a").href`), "filter3=item:eq:pdf")
	b.Follow(".steps li:last-child [data-move=up]")
	assert.Contains(t, b.Query(), "by_step=2")
	assert.NotContains(t, b.Query(), "optional", "the last step is required")
}

func TestBrowserBuildsRetentionFromTwoRows(t *testing.T) {
	b := servertest.Start(t, tours()...).Browser()
	b.Open("/p/{project}/retention")
	pickEvent(b, "[data-where=start_filter]", "open")
	pickEvent(b, "[data-where=return_filter]", "export")
	assert.Equal(t, []string{"8", "37.5%"}, b.Texts(".figures .value")[:2])
	const editor = "[data-filter-editor=return_filter]"
	b.Click(editor + " > summary")
	b.Click(editor + " button[value=item]")
	b.Follow(editor + " button[value=pdf]")
	assert.Equal(t, []string{"8", "25.0%"}, b.Texts(".figures .value")[:2])
	pickEvent(b, "[data-event-picker=start]:not([data-where])", "tour")
	assert.Contains(t, b.Query(), "start=open&start=tour")
	b.CheckAccessibility()
	b.Resize(390, 1100)
	assert.False(t, servertest.Eval[bool](b, "document.documentElement.scrollWidth > innerWidth"))
}

func TestBrowserExplainsARatioOfTwoMetrics(t *testing.T) {
	b := servertest.Start(t, troubledWeek()...).Browser()
	b.Open("/p/{project}/why")
	b.Click("[data-param=metric] summary")
	b.Follow("[data-param=metric] a:last-child")
	pickEvent(b, "[data-where=filter1]", "pay")
	assert.Equal(t, []string{"196", "280", "−84"}, b.Texts(".figures .value"))
	b.Click("[data-measure=A] summary")
	b.Follow("[data-measure=A] a:nth-child(2)")
	b.Follow("#divide")
	pickEvent(b, "[data-where=filter2]", "view")
	assert.Equal(t, []string{"28.0%", "50.0%", "−22.0 pt"}, b.Texts(".figures .value")[:3])
	assert.Equal(t, []string{"android", "2", "<b>video</b>"}, b.Texts(".findings .pill b"))
	assert.Equal(t, []string{"Mix effect −10.0 pt", "Rate effect 0.0 pt"}, b.Texts(".findings .parts span")[2:])
	b.CheckAccessibility()
}
