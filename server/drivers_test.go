package server_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store/lookup/lookuptest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// withDecisions has 300 newcomers. Of those who invite three times, 3 in 5 pay two weeks later, and of the others 1
// in 5. A podcast brings most of them, and a mail comes last.
func withDecisions(t *testing.T) *servertest.Server {
	var events []schema.Event
	for user := range 300 {
		start := storetest.At("2025-05-01 09:00:00").Add(time.Duration(user) * time.Minute)
		log := func(name string, after time.Duration, campaign string) *schema.Event {
			events = append(events, schema.Event{
				Time: start.Add(after), User: fmt.Sprint("u", user), Name: name, OS: []string{"ios", "android"}[user/30%2],
				Props: []schema.Prop{{Name: "campaign", Value: campaign}, {Name: "team", Value: fmt.Sprint("t", user)}},
			})
			return &events[len(events)-1]
		}
		log("sign_up", 0, []string{"podcast", "podcast", "<b>ads</b>"}[user/30%3])
		for n := range user % 6 {
			log("invite", time.Duration(1+n)*time.Minute, "")
		}
		if user%5 < 1+2*(user%6/3) {
			paid := log("subscribe", 14*24*time.Hour, "mail")
			paid.Value, paid.HasValue = 10e6, true
		}
	}
	s := servertest.Start(t, append(events, schema.Event{Time: storetest.At("2025-06-10 09:00:00"), User: "z", Name: "open"})...)
	lookuptest.Load(t, s.Project, "ads", "prop.campaign", []string{"name", "cost"}, []string{"podcast", "420"}, []string{"mail", "60"})
	return s
}

func textsOf(elements []element) (texts []string) {
	for _, e := range elements {
		texts = append(texts, e.text())
	}
	return texts
}

func TestADriverBecomesASegmentOfExactlyItsPeople(t *testing.T) {
	t.Parallel()
	s := withDecisions(t)
	page := parsePage(t, s.Get("/p/{project}/drivers"))
	assert.Equal(t, "Users who do “invite” at least 3 times in their first 7 days come back 60.0% of the time, against 20.0%.",
		page.one(".story").one("p").text())
	form := url.Values{}
	for _, input := range page.one(".story").all("input") {
		form.Set(input.attr("name"), input.attr("value"))
	}
	require.Less(t, s.Post("/p/{project}/segments", form).Status, 400)
	require.Less(t, s.Post("/p/{project}/segments", form).Status, 400, "nobody chose the name, so it must not be in the way")
	assert.Contains(t, s.Get("/p/{project}/segments"), form.Get("title")+" (2)")
	members := reportsAPI + "trends.csv?days=90&interval=none&measure=users&filter=" + url.QueryEscape("segment:eq:"+form.Get("title"))
	assert.Contains(t, s.Get(members), ",150,")
	assert.Contains(t, s.Get(members+"&event=subscribe"), ",90,")

	assert.Empty(t, parsePage(t, s.As(account.Viewer).Get("/p/{project}/drivers")).one(".story").all("form"))
	assert.Contains(t, s.Get("/p/{project}/panels/drivers"), "association, not cause")
	assert.Contains(t, s.Get("/p/{project}/drivers?unit=prop.team&goal=subscribe"), "Teams that do “invite”")
	for _, path := range []string{"drivers?days=7", "panels/drivers?days=7"} {
		assert.Contains(t, s.Get("/p/{project}/"+path), "There are too few users to look for a difference.")
	}
}

func TestAttributionSetsTheModelsSideBySide(t *testing.T) {
	t.Parallel()
	s := withDecisions(t)
	page := parsePage(t, s.Get("/p/{project}/attribution"))
	assert.Equal(t, []string{"120", "100.0%", "1,200.00", "480.00"}, textsOf(page.one(".figures").all(".value")))
	assert.Equal(t,
		[]string{"podcast", "84", "0", "42", "840.00", "0.00", "420.00", "420.00", "5.00", "–", "10.00", "2×", "0×", "1×"},
		textsOf(page.one("tbody").all("tr")[1].all("td")))
	for _, more := range []string{"model=last&compare=previous&days=20", "segment=all&segment=os:eq:ios", "cost=none&sort=value_first"} {
		assert.NotContains(t, s.Get("/p/{project}/attribution?"+more), "<b>ads</b>")
	}
}

func TestStrangersSeeFindingsButNoCosts(t *testing.T) {
	t.Parallel()
	s := withDecisions(t)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	const question = reportsAPI + "drop-off.csv?days=90&window=20d&step=sign_up&step=subscribe"
	assert.Contains(t, s.Visitor().Get(question), "action,event,invite,3,90,60,")
	page := s.Get("/p/{project}/drop-off?days=90&window=20d&step=sign_up&step=invite&step=subscribe")
	assert.NotContains(t, page, "order=any", "only steps in order have a gap between them")
	assert.Contains(t, s.Get(reportsAPI+"attribution.csv"), "return_on_spend")
	assert.NotContains(t, s.Visitor().Get(reportsAPI+"attribution.csv"), "cost")
}

func TestStrangersSeeNoIDInWhatSeparatesADropOff(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for user := range 60 {
		e := schema.Event{Time: storetest.At("2025-06-01 09:00:00"), User: fmt.Sprint("zed", user), Name: "open", Channel: "from zed7"}
		if user%2 == 0 {
			e.Channel = "web"
			events = append(events, schema.Event{Time: e.Time.AddDate(0, 0, 1), User: e.User, Name: "buy"})
		}
		events = append(events, e)
	}
	s := servertest.Start(t, events...)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	const question = reportsAPI + "drop-off.csv?step=open&step=buy"
	assert.Contains(t, s.Get(question), "value,channel,from zed7,")
	assert.Contains(t, s.Visitor().Get(question), "value,channel,from (hidden ")
}
