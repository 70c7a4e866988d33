package server_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// fourUsers has four users who each look and then do "a|b". Only the first two go on to buy.
func fourUsers() (events []schema.Event) {
	for i, user := range []struct{ name, os, city, price, renews, tags string }{
		{"ann", "ios", "Washington, D.C.", "5", "2025-07-01", `["new","sale"]`},
		{"bob", "android", "Washington", "20.0", "2025-08-01", `["sale"]`},
		{"cy", "ios", "Paris", "100", "2025-09-01", `["new"]`},
		{"di", "windows", "Oslo", "1e3", "2025-10-01", `[]`},
	} {
		for n, name := range []string{"look", "a|b", "buy"}[:3-i/2] {
			event := schema.Event{
				Time: storetest.At(fmt.Sprintf("2025-06-14 0%d:00:00", n)), User: user.name, Name: name, OS: user.os, City: user.city,
			}
			switch name {
			case "look":
				event.Props = []schema.Prop{{Name: "price", Value: user.price}, {Name: "tags", Value: user.tags}}
			case "a|b":
				event.Props = []schema.Prop{{Name: "renews", Value: user.renews}}
			}
			events = append(events, event)
		}
	}
	return events
}

func figureOf(t *testing.T, page string) string {
	t.Helper()
	match := firstFigure.FindStringSubmatch(page)
	require.NotNil(t, match, "the page has no figure")
	return match[1]
}

// linkIn returns the first link of a page whose address holds some text.
func linkIn(t *testing.T, page, text string) string {
	t.Helper()
	match := regexp.MustCompile(`href="([^"]*` + regexp.QuoteMeta(text) + `[^"]*)"`).FindStringSubmatch(page)
	require.NotNil(t, match, text)
	return html.UnescapeString(match[1])
}

const iosOrOslo = "any=os:eq:ios&any=city:eq:Oslo"

func TestAnAnyOfGroupGoesWhereverFiltersGo(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, append(fourUsers(), schema.Event{Time: storetest.At("2025-06-13 09:00:00"), User: "old", Name: "look", OS: "ios"})...)
	page := s.Get("/p/{project}/active?days=1&" + iosOrOslo)
	assert.Equal(t, "3", figureOf(t, page))
	assert.Equal(t, "3", figureOf(t, s.Get(linkIn(t, page, "/why?"))))
	assert.Equal(t, "7", figureOf(t, s.Get(linkIn(t, page, "/trends?"))))
	assert.Contains(t, s.Get(linkIn(t, page, "active.csv")), "2025-06-14,3,3")
	people := s.Get(linkIn(t, page, "count=active_users"))
	assert.Contains(t, people, "<b>3</b> people")
	assert.Contains(t, people, "OS is ios or City is Oslo")
	assert.Contains(t, linkIn(t, page, "/alerts/new/on/active"), iosOrOslo)

	postForm(t, s, "/alerts/new", "name", "A", "kind", "below", "report", "active", "query", iosOrOslo, "figure", "active_users", "threshold", "1")
	assert.Contains(t, s.Get("/p/{project}/alerts"), "OS is ios or City is Oslo")
	postForm(t, s, "/saved", "name", "Some", "report", "active", "query", "days=1&"+iosOrOslo)
	assert.Equal(t, "3", figureOf(t, s.Get("/p/{project}/saved/"+lastSaved(t, s).ID)))
}

func TestADashboardsGroupAppliesWholeOrThePanelSaysSo(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, fourUsers()...)
	pin := func(report, query string) string {
		postForm(t, s, "/saved", "name", report+query, "report", report, "query", query, "dashboard", "health")
		return lastSaved(t, s).ID
	}
	plain, grouped, orders := pin("active", ""), pin("active", "any=city:eq:Paris&any=os:eq:android"), pin("coupons", "")
	panel := func(id string) string { return s.Get("/p/{project}/dashboards/health/panels/" + id + "?" + iosOrOslo) }
	assert.Equal(t, "3", figureOf(t, panel(plain)))
	assert.Contains(t, panel(plain), "OS is ios or City is Oslo")
	assert.Equal(t, "2", figureOf(t, panel(grouped)))
	assert.Contains(t, panel(grouped), "has one of its own")
	assert.Contains(t, panel(orders), "Not filtered by OS")

	postForm(t, s, "/dashboards/health/scope", "query", iosOrOslo)
	link := shareHealth(t, s)
	assert.Contains(t, s.Get(link), "Any of")
	assert.Equal(t, "3", figureOf(t, s.Get(link+"/"+plain)))
	assert.Contains(t, s.Get(link+"/"+grouped), "This panel is left out")
}

func TestClickingARowFiltersByExactlyItsValue(t *testing.T) {
	t.Parallel()
	const odd = `a\,b|c`
	s := servertest.Start(t, append(fourUsers(), schema.Event{Time: storetest.At("2025-06-14 09:00:00"), User: "ed", Name: "look", City: odd})...)
	page := s.Get("/p/{project}/active?interval=none&by=city")
	for _, start := range []string{"city:eq:Washington,", "city:eq:a"} {
		assert.Equal(t, "1", figureOf(t, s.Get(linkIn(t, page, start))), start)
	}
	assert.Contains(t, s.Get(linkIn(t, page, "city:eq:a")), `<i>is</i><b title="`+odd+`">`)
}

func TestPropertiesAreListedAndOnlyEditorsChangeTheirType(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, fourUsers()...)
	const path = "/api/v1/projects/{project}/properties"
	type entry struct {
		Name, Type string
		Overridden bool
		Count      int
		Coverage   float64
		Events     []string
	}
	viewer, editor := s.As(account.Viewer), s.As(account.Editor)
	var listed []entry
	require.NoError(t, json.Unmarshal([]byte(viewer.Get(path)), &listed))
	assert.Equal(t, []entry{
		{"price", "number", false, 4, 0.4, []string{"look"}}, {"renews", "time", false, 4, 0.4, []string{"a|b"}},
		{"tags", "list", false, 4, 0.4, []string{"look"}},
	}, listed)
	assert.NotContains(t, viewer.Get("/p/{project}/dictionary/properties/entry?name=prop.price"), "<select")
	assert.Contains(t, editor.Get("/p/{project}/dictionary/properties/entry?name=prop.price"), "Number (detected)")

	twenties := func() string { return figureOf(t, s.Get("/p/{project}/trends?filter=prop.price:eq:20")) }
	setType := func(who *servertest.Server, name, kind string) int {
		return who.Do(http.MethodPost, path, fmt.Sprintf(`{"name": %q, "type": %q}`, name, kind)).Status
	}
	assert.Equal(t, http.StatusForbidden, setType(viewer, "price", "text"))
	assert.Equal(t, http.StatusBadRequest, setType(editor, "price", "colour"))
	assert.Equal(t, http.StatusNotFound, setType(editor, "prize", "text"))
	assert.Equal(t, "1", twenties())
	assert.Equal(t, http.StatusOK, setType(editor, "price", "text"))
	assert.Equal(t, "0", twenties(), "as text, 20.0 is not 20")
	assert.Equal(t, http.StatusOK, setType(editor, "price", ""))
	assert.Equal(t, "1", twenties())
	assert.Contains(t, s.Get("/api/v1/openapi.json"), `"operationId":"setPropertyType"`)
}
