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

// troubledWeek has two weeks of 80 newcomers a day, half of whom pay. In the second, version 2 takes
// no payments on Android, and a campaign brings 20 users a day who never pay.
func troubledWeek() (events []schema.Event) {
	for day := range 14 {
		for n := range 80 + day/7*20 {
			e := schema.Event{
				Time: storetest.At("2025-06-02 09:00:00").AddDate(0, 0, day), User: fmt.Sprint(day, "-", n), Name: "view",
				OS: []string{"ios", "android"}[n%2], Version: "1", Channel: "search",
			}
			if n >= 80 {
				e.Channel = "<b>video</b>"
			} else if day >= 7 && n < 48 {
				e.Version = "2"
			}
			events = append(events, e)
			if e.Time, e.Name = e.Time.Add(time.Minute), "pay"; n < 80 && n/2%2 == 0 && (e.OS == "ios" || e.Version == "1") {
				events = append(events, e)
			}
		}
	}
	return events
}

func TestWhyInBrowser(t *testing.T) {
	b := servertest.Start(t, troubledWeek()...).Browser()
	b.Open("/p/{project}/funnel?step=view&step=pay&days=7")
	b.Follow("#why")
	assert.Equal(t, []string{"28.0%", "50.0%", "−22.0 pt"}, b.Texts(".figures .value"))
	assert.Equal(t, []string{"android", "2", "<b>video</b>"}, b.Texts(".findings .pill b"))
	assert.Equal(t, []string{"−12.0 pt", "−10.0 pt", "0.0 pt"}, b.Texts(".findings .effect b"))
	assert.Contains(t, b.Texts(".findings .story p")[0], "Conversion is 0.0% among these 168 users. Their peers on other versions had 50.0% before.")
	b.Screenshot("why")
	b.Click("#baseline summary")
	b.CheckAccessibility()
	assert.Empty(t, servertest.Eval[string](b, `document.querySelector("#baseline .popover").style.translate`), "the menu stands under its button")
	b.Follow("#baseline button")
	assert.Contains(t, b.Query(), "baseline=2025-06-02")
	b.Follow(".findings li:first-child a")
	assert.Equal(t, []string{"0.0%", "168"}, b.Texts(".figures .value")[:2])

	b.Resize(390, 1100)
	b.Open("/p/{project}?days=7")
	b.Follow("#why")
	assert.Equal(t, []string{"+140", "0"}, b.Texts(".findings .effect b"))
	assert.False(t, servertest.Eval[bool](b, "document.documentElement.scrollWidth > innerWidth"))
	servertest.Eval[string](b, `document.documentElement.dataset.theme = "dark"`)
	b.CheckAccessibility()
	b.Screenshot("why-phone")
}
