package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// threeDays ends on the day of the frozen clock. Ann comes every day, and Bob and Cy twice and once.
func threeDays() []store.Event {
	event := func(at, user, name, os, channel string) store.Event {
		return store.Event{Time: storetest.At("2025-06-" + at + ":00:00"), User: user, Name: name, OS: os, Channel: channel}
	}
	return []store.Event{
		event("13 09", "ann", "open", "ios", "store"), event("13 10", "bob", "open", "android", "ads"),
		event("14 09", "ann", "open", "ios", "store"), event("14 10", "ann", "buy", "ios", "store"), event("14 15", "cy", "open", "ios", "ads"),
		event("15 08", "ann", "open", "ios", "store"), event("15 09", "bob", "open", "android", "ads"),
	}
}

func TestEveryReportHasAPageAndAPanel(t *testing.T) {
	s := servertest.Start(t, threeDays()...)
	for _, r := range report.All() {
		for _, path := range []string{"/p/{project}/" + r.Name, "/p/{project}/panels/" + r.Name} {
			// A report may need a parameter, which its page then asks for.
			assert.Contains(t, []int{http.StatusOK, http.StatusBadRequest}, s.Do(http.MethodGet, path, "").Status, path)
		}
		assert.Contains(t, s.Get("/api/v1/openapi.json"), `"/api/v1/projects/{project}/reports/`+r.Name+`"`)
	}
	assert.Contains(t, s.Get("/p/{project}"), "Top events")
	assert.Contains(t, s.Get("/p/{project}/api"), "Active and new users")
}
