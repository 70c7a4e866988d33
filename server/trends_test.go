package server_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/report"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// twoMarkets has three purchases a day of 10 euros on iOS and two of 500 yen on Android, and one refund.
func twoMarkets() []schema.Event {
	start := storetest.At("2025-03-03 10:00:00")
	events := []schema.Event{{
		Time: start, User: "u0", Name: "returned", OS: "ios", Value: -5e6, HasValue: true,
		Props: []schema.Prop{{Name: "currency", Value: "EUR"}},
	}}
	for n := range 10 {
		e := schema.Event{Time: start.AddDate(0, 0, n/5), User: fmt.Sprint("u", n%5), Name: "buy", HasValue: true}
		currency := "EUR"
		if e.OS, e.Value = "ios", 10e6; n%5 >= 3 {
			e.OS, e.Value, currency = "android", 500e6, "JPY"
		}
		e.Props = []schema.Prop{{Name: "currency", Value: currency}, {Name: "items", Value: fmt.Sprint(1 + n/5)}}
		events = append(events, e)
	}
	return events
}

const bothDays = "trends?from=2025-03-03&to=2025-03-04&compare=none&"

func TestATrendSetsSegmentsIntoOneChart(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoMarkets()...)
	const sides = "/p/{project}/" + bothDays + "event=buy&segment=os:eq:ios&segment=os:eq:android&"
	for _, question := range []string{"chart=line", "chart=stacked", "chart=histogram&by=prop.items"} {
		charts := parsePage(t, s.Get(sides+question)).charts(t)
		require.Len(t, charts, 1, question)
		drawn, _ := charts[0].lines()
		assert.Equal(t, map[string]map[int]float64{"OS is ios": {0: 3, 1: 3}, "OS is android": {0: 2, 1: 2}}, drawn, question)
	}
	for _, question := range []string{"measure2=users", "by=prop.items", "measure=sum&format=money"} {
		assert.Len(t, parsePage(t, s.Get(sides+question)).charts(t), 2, question)
	}
}

func TestATrendAddsUpOnlyWhatIsAlike(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoMarkets()...)
	const page, panel = "/p/{project}/" + bothDays, "/p/{project}/panels/" + bothDays + "show=summary&"
	assert.Contains(t, s.Get(page+"chart=stacked&measure=sum&measure2=avg"), "they are not stacked")
	assert.NotContains(t, s.Get(page+"chart=stacked&event=buy&event2=returned"), "they are not stacked")
	assert.Contains(t, s.Get(page+"chart=share&measure=sum&by=event"), "they have no shares")
	assert.Contains(t, s.Get(page+"chart=histogram&by=prop.items"), "Events without items are not drawn")

	const money = "measure=sum&format=money&"
	assert.Contains(t, s.Get(panel+money), report.MixedCurrencies)
	assert.Empty(t, parsePage(t, s.Get(page+money+"by=prop.currency")).one(".figures").all("dt"))
	pivot := s.Get(panel + money + "chart=pivot&by=event,prop.currency")
	assert.Contains(t, pivot, ">55.00<", "a panel has the pivot, with the total of each currency")
	assert.NotContains(t, pivot, "2,060.00")
}

func TestAnAlertOnAShareTakesItsThresholdInPerCent(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoMarkets()...)
	const share, byPer = "event=buy&measure=users&measure2=users&formula=A/B", "event=buy&measure=users&per=users"
	assert.Contains(t, s.Get("/p/{project}/alerts/new/on/trends?"+share), `<option value="formula" selected>`)
	add := func(query, figure, threshold string) {
		postForm(t, s, "/alerts/new",
			"name", figure, "kind", "below", "report", "trends", "query", query, "figure", figure, "threshold", threshold)
	}
	add(share, "formula", "20")
	add(byPer, "value", "0.2")
	board, err := alert.Read(t.Context(), s.Project)
	require.NoError(t, err)
	require.Len(t, board.Alerts, 2)
	for _, a := range board.Alerts {
		assert.Equal(t, 0.2, a.Rule.Threshold, a.Name)
		form := s.Get("/p/{project}/alerts/" + a.ID + "/on/trends?" + a.Rule.Query)
		assert.Contains(t, form, `<option value="formula" selected>`, a.Name)
		assert.Contains(t, form, `name="threshold" value="20"`, a.Name)
	}
}

func TestThePreviewOfAnUnfinishedDefinitionSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoMarkets()...)
	preview := func(kind string, draft url.Values) string {
		return parsePage(t, s.Get("/p/{project}/dictionary/"+kind+"/preview?"+draft.Encode())).text()
	}
	assert.Equal(t, "Each group needs a name and a filter",
		preview("computed-properties", url.Values{"row": {"1"}, "group1": {"search"}}))
	assert.Equal(t, "Each part needs an event",
		preview("custom-events", url.Values{"row": {"1"}, "filter1": {"os:eq:ios"}}))
}
