package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/web"
)

func TestPickersDrawOnTheDictionary(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	defineUsual(t, s)
	define(t, s,
		"/events", `{"name":"Bought","merged_into":"buy"}`, "/events", `{"name":"look","hidden":true}`,
		"/properties", `{"name":"prop.Coupon","merged_into":"prop.coupon"}`, "/properties", `{"name":"prop.plan","hidden":true}`,
		"/properties", `{"name":"prop.coupon","description":"As typed"}`)
	const trends = "/api/v1/projects/{project}/reports/trends"
	assert.JSONEq(t, `[{"value":"Paid","custom":true,"group":"Custom events"},{"value":"buy","count":3,"group":"Events"}]`,
		s.Get(trends+"/values?for=event"))
	assert.JSONEq(t, `[{"value":"buy","count":3}]`, s.Get(trends+"/values?for=event&q=bought"))
	assert.JSONEq(t, `[{"value":"look","count":3}]`, s.Get(trends+"/values?for=event&q=look"))
	assert.JSONEq(t, `[{"value":"FIVE","count":1},{"value":"TEN","count":1}]`, s.Get(trends+"/values?for=prop.coupon"))
	assert.JSONEq(t, `[{"value":"organic","count":3},{"value":"paid","count":3}]`, s.Get(trends+"/values?for=computed.Source"))

	var fields []web.FieldEntry
	require.NoError(t, json.Unmarshal([]byte(s.Get(trends+"/fields")), &fields))
	assert.Equal(t, "Standard fields", fields[len(fields)-3].Group)
	assert.Equal(t, []web.FieldEntry{
		{Value: "computed.Source", Label: "Source", Type: "text", Dimension: true, Group: "Computed properties", TypeLabel: "Text"},
		{
			Value: "prop.coupon", Label: "coupon", Type: "text", Group: "Event properties", TypeLabel: "Text",
			Example: "TEN", Description: "As typed", Events: []string{"buy", "Paid"},
		},
	}, fields[len(fields)-2:])

	define(t, s, "/events", `{"name":"Bought","merged_into":""}`)
	assert.Equal(t, []string{"2"}, trendRows(t, s, "value", "event=buy"))
}

// drifting has twenty days of "open", whose size turns from a number into text on the eleventh. "old" ends after
// ten days, and "weekly" has merely not come round again.
func drifting() (events []schema.Event) {
	for day := range 20 {
		add := func(name string, props ...schema.Prop) {
			at := storetest.At("2025-05-25 12:00:00").Add(time.Duration(day) * 24 * time.Hour)
			events = append(events, schema.Event{Time: at, User: "ann", Name: name, Props: props})
		}
		for n := range 2 {
			size := fmt.Sprint(n, strings.Repeat("px", day/10))
			add("open", schema.Prop{Name: "size", Value: size}, schema.Prop{Name: "mixed", Value: []string{"1", "a"}[n]})
		}
		if day < 10 {
			add("old")
		}
		if day%7 == 0 {
			add("weekly")
		}
	}
	return events
}

func TestTheDictionaryPointsOutChangedTypesAndStoppedEvents(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, drifting()...)
	storetest.Write(t, s.Project, schema.Event{Time: storetest.At("2025-06-13 13:00:00"), User: "ann", Name: "fresh",
		Props: []schema.Prop{{Name: "unbuilt", Value: "yes"}}})
	assert.JSONEq(t, `[
		{"name":"open","count":40,"last_30_days":40,"first_seen":"2025-05-25","last_seen":"2025-06-13","stopped":false},
		{"name":"old","count":10,"last_30_days":10,"first_seen":"2025-05-25","last_seen":"2025-06-03","stopped":true},
		{"name":"weekly","count":3,"last_30_days":3,"first_seen":"2025-05-25","last_seen":"2025-06-08","stopped":false},
		{"name":"fresh","count":1,"last_30_days":1,"first_seen":"2025-06-13","last_seen":"2025-06-13","stopped":false}
	]`, s.Get(dictionaryAPI+"/events"))
	assert.Contains(t, s.Get("/p/{project}/dictionary/entry?name=fresh"), "prop.unbuilt")
	warnings := func(path string) int { return strings.Count(s.Get("/p/{project}"+path), `class="warning"`) }
	assert.Contains(t, s.Get("/p/{project}/event-names"), "Stopped: it came regularly until Jun 3, 2025.")
	assert.Contains(t, s.Get("/p/{project}/properties"), "Type changed: Number until Jun 3, 2025, then Text.")
	assert.Equal(t, []int{1, 1}, []int{warnings("/dictionary"), warnings("/dictionary/properties")})

	define(t, s, "/events", `{"name":"old","merged_into":"fresh"}`, "/properties", `{"name":"prop.size","type":"text"}`)
	assert.Equal(t, []int{0, 0}, []int{warnings("/dictionary"), warnings("/dictionary/properties")})
	assert.Equal(t, "11", figureOf(t, s.Get("/p/{project}/dictionary/entry?name=fresh")))
}

func TestTheDictionaryFindsARarePropertyAmongThousands(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for i := range 1500 {
		events = append(events, schema.Event{Time: storetest.At("2025-06-13 12:00:00"), User: "ann", Name: fmt.Sprintf("e%04d", i),
			Props: []schema.Prop{{Name: fmt.Sprintf("p%04d", i), Value: "x"}}})
	}
	s := servertest.Start(t, events...)
	assert.Contains(t, s.Get("/p/{project}/dictionary?offset=1400"), "1,401–1,500 of 1,500")
	assert.Equal(t, 1, strings.Count(s.Get("/p/{project}/dictionary/properties?q=P1499"), `class="entry"`))
	assert.Contains(t, s.Get("/p/{project}/dictionary/properties/entry?name=prop.p1499"), "e1499")
	assert.Contains(t, s.Get("/p/{project}/dictionary/entry?name=e1499"), "p1499")
}

func TestStrangersSeeOnlyTheDictionarysEvents(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, append(spenders(),
		schema.Event{Time: storetest.At("2025-06-13 12:00:00"), User: "ann", Name: "mailed ann@shop.example"})...)
	defineUsual(t, s)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	page := s.Visitor().Get("/p/{project}/event-names")
	assert.Contains(t, page, "<b>buy</b>")
	for _, private := range []string{"ann@", "TEN", "coupon", "Paid"} {
		assert.NotContains(t, page, private)
	}
	assert.NotEqual(t, http.StatusOK, s.Visitor().Do(http.MethodGet, dictionaryAPI, "").Status)
}
