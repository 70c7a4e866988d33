package server_test

import (
	"fmt"
	"html"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/experiment"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/web/i18n"
)

// checkoutTest has 50 newcomers on each of 40 days. 20% of the control buy and 30% of the others, and half of each share.
func checkoutTest() (events []schema.Event) {
	for n := range 2000 {
		e := schema.Event{
			User: fmt.Sprint("u", n), Name: "$feature_flag_called", Time: storetest.At("2025-05-05 10:00:00").AddDate(0, 0, n/50),
			Props: []schema.Prop{
				{Name: "$feature_flag", Value: "checkout"},
				{Name: "$feature_flag_response", Value: []string{"control", "<b>one page</b>"}[n%2]},
			},
		}
		events = append(events, e)
		for name, does := range map[string]bool{"purchase": n/2%10 < 2+n%2, "share": n/2%4 < 2, "rare": n < 3} {
			if does {
				events = append(events, schema.Event{User: e.User, Name: name, Time: e.Time.Add(time.Hour)})
			}
		}
	}
	return events
}

func TestAnExperimentOpensOnAVerdict(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, checkoutTest()...)
	const wins = "“<b>one page</b>” raises purchase by 50.0%"
	open := func(question string) element { return parsePage(t, s.Get("/p/{project}/experiment?"+question)) }
	for question, want := range map[string]string{
		"":                                wins,
		"experiment=checkout&days=30":     "so looking daily is not safe",
		"days=3":                          wins,
		"control=<b>one+page</b>":         "“control” lowers purchase by 33.3%",
		"event=share&event2=purchase":     "Also: " + wins,
		"event=share&effect=50":           "Any change in share is smaller than 50%",
		"event=share&test=fixed&effect=5": "takes about 12,571 users. At last week's pace, that needs another 212 days.",
		"event=rare":                      "Too little data for a verdict",
		"split=9,1":                       "“control” has 50.0% where 90.0% was planned",
		"filter=prop.$feature_flag_response:eq:control": "Only one variant has been seen",
	} {
		page := html.UnescapeString(s.Get("/p/{project}/experiment?" + question))
		assert.Contains(t, page, want, question)
		assert.NotContains(t, page, "NaN", question)
		if question == "split=9,1" || question == "event=rare" {
			assert.NotContains(t, page, "data-chart", question)
			assert.NotRegexp(t, `[+−]\d+\.\d%`, page, question)
		}
	}
	assert.Len(t, open("segment=all&segment=event:eq:share").all(".conclusion"), 2)
	assert.Contains(t, s.Get(open("").one(".lifts").one("a").attr("href")), "Reached the goal")
	for _, note := range experiment.Notes {
		assert.NotEqual(t, note, i18n.Chinese.T(note))
	}

	assert.Contains(t, s.Get("/p/{project}/experiment?experiment=checkout&from=2025-05-05&to=2025-05-25"), `value="fixed" checked`)
	link := shareHealth(t, s)
	postForm(t, s, "/saved", "name", "Checkout", "report", "experiment", "dashboard", "health",
		"query", "experiment=checkout&days=90&event=share&measure=users")
	assert.Contains(t, open("").one(".conclusion").text(), "No clear change in share yet", "the saved goals come first")
	panel := s.Get(link + "/" + lastSaved(t, s).ID)
	assert.Contains(t, panel, "No clear change in share yet")
	assert.Empty(t, intoTheApp.FindString(panel))
}

func TestAVisitorSeesNoExperimentThatNamesSomebody(t *testing.T) {
	t.Parallel()
	events := checkoutTest()
	for _, e := range events {
		if e.Props != nil {
			e.Props[0].Value = "for-ann@example.org"
		}
	}
	s := servertest.Start(t, events...)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	assert.Contains(t, s.Get("/p/{project}/experiment"), "ann@example.org")
	for _, path := range []string{"/p/{project}/experiment", reportsAPI + "experiment"} {
		assert.NotContains(t, s.Visitor().Do(http.MethodGet, path, "").Body, "example.org")
	}
	assert.Equal(t, http.StatusForbidden, s.Visitor().Do(http.MethodGet, reportsAPI+"experiment?variant=user", "").Status)
}
