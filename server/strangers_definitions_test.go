package server_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/dictionary"
)

// withPlantedDefinitions adds definitions to withPlantedPeople, most of which reach for a person.
func withPlantedDefinitions(t *testing.T) *servertest.Server {
	s := withPlantedPeople(t)
	named := func(name string) dictionary.Named { return dictionary.Named{Name: name} }
	views := func(filters ...string) dictionary.Selection {
		return dictionary.Selection{Events: []string{"page_view"}, Filters: filters}
	}
	require.NoError(t, dictionary.Change(t.Context(), s.Project, func(d *dictionary.Dictionary) (err error) {
		for name, part := range map[string]dictionary.Selection{
			"Pricing": views("page:contains:pric"), "His": views("user:eq:zq9-user-1"), "Others": views("user:ne:zq9-user-1"),
			"Either": {Events: []string{"error"}, AnyOf: []string{"os:eq:none", "prop.contact:contains:1"}},
		} {
			err = cmp.Or(err, d.CustomEvents.Put("", &dictionary.CustomEvent{Named: named(name), Parts: []dictionary.Selection{part}}))
		}
		for name, metric := range map[string]dictionary.Metric{
			"Spent": {Measure: "sum", Field: "prop.price"}, "Phones": {Measure: "max", Field: "prop.number"},
			"His views": {Selection: views("user:eq:zq9-user-1")}, "Nested": {Saved: "His views"},
		} {
			err = cmp.Or(err, d.Metrics.Put("", &dictionary.SavedMetric{Named: named(name), Metrics: []dictionary.Metric{metric}}))
		}
		for name, made := range map[string][2]string{
			"Area": {"page:eq:/", "page"}, "Nested": {"os:eq:none", "computed.Area"}, "Who": {"page:eq:/", "user"},
			"Mail": {"page:eq:/", "prop.contact"}, "Rest": {"user:ne:zq9-user-1", ""},
		} {
			groups := []dictionary.Group{{Name: "Home", Selection: dictionary.Selection{Filters: []string{made[0]}}}}
			err = cmp.Or(err, d.Computed.Put("", &dictionary.ComputedProperty{Named: named(name), Groups: groups, Fallback: made[1]}))
		}
		return cmp.Or(err, d.Note("prop.called", dictionary.PropertyNote{MergedInto: "prop.tier"}))
	}))
	return s
}

func TestAVisitorCannotReachAPersonThroughDefinitionsOrSegments(t *testing.T) {
	t.Parallel()
	s := withPlantedDefinitions(t)
	postForm(t, s, "/segments", "title", "One", "people", "filter=user:eq:zq9-user-1")
	ask := func(question string) servertest.Response {
		return s.Visitor().Do(http.MethodGet, reportsAPI+"trends.csv?interval=none&"+strings.ReplaceAll(question, " ", "+"), "")
	}
	for question, want := range map[string]string{
		"event=Pricing": `,6\b`, "filter=event:ne:Pricing": `,30\b`, "saved=Spent": `,126\b`, "formula=A*2": `,36,72\b`,
		"measure=distinct&field=prop.plan": `,2\b`, "filter=computed.Area:contains:/zq91": `,0\b`,
		"by=computed.Nested":     `(?s)Home,12.*(/unsubscribe/\(hidden \w{6}\).*){6}`,
		"segment=event:eq:error": `event:eq:error,36\b`, "segment=all&segment=os:in:ios,x": `(?s)all,36.*,36\b`,
	} {
		answer := ask(question)
		assert.Regexp(t, want, answer.Body, question)
		assert.Empty(t, planted.FindString(answer.Body), question)
	}
	for _, question := range []string{
		"event=His", "event=Others", "event=Either", "filter=event:ne:Others", "any=event:eq:His&any=os:eq:x",
		"saved=His views", "saved2=Nested", "saved=Phones", "measure2=max&field2=prop.price", "per=min&field=prop.price",
		"measure=distinct&field=user", "by=computed.Who", "by=computed.Mail", "filter=computed.Mail:contains:1",
		"by=computed.Rest", "by=prop.tier", "filter=prop.tier:contains:aaaa",
		"segment=One", "segment=segment:ne:One", "segment=user:eq:zq9-user-1", "segment=os:eq:ios and ip:set",
		"segment=prop.price:eq:1", "segment=prop.price:ne:1", "segment=event:eq:His", "segment=prop.price:in:1,2,3,4,5",
		"segment=page:eq:/unsubscribe/zq91@example.com", "segment=event:eq:nothing",
	} {
		assert.Equal(t, http.StatusForbidden, ask(question).Status, question)
	}
	for _, field := range []string{"computed.Area", "computed.Who", "computed.Mail", "prop.tier"} {
		answer := s.Visitor().Do(http.MethodGet, reportsAPI+"trends/values?for="+field, "")
		assert.Less(t, answer.Status, http.StatusInternalServerError, field)
		assert.Empty(t, planted.FindString(answer.Body), field)
	}
	assert.Empty(t, planted.FindString(s.Visitor().Get(reportsAPI+"trends/fields")))
}

func TestALinkShowsDefinitionsAndSegmentsThatSingleOutNobody(t *testing.T) {
	t.Parallel()
	s := withPlantedDefinitions(t)
	link := shareHealth(t, s)
	for query, status := range map[string]int{
		"event=Others": 200, "event=His": 404, "saved=Nested": 404, "filter=event:ne:Others": 404, "by=computed.Rest": 404,
		"segment=all&segment=prop.price:gt:1": 200, "segment=all&segment=prop.price:gt:5": 404,
		"segment=all&segment=user:ne:zq9-user-1": 404, "filter1=user:ne:zq9-user-1&filter2=account:eq:zq9-account-1": 200,
	} {
		postForm(t, s, "/saved", "name", "Totals", "report", "trends", "query", query, "dashboard", "health")
		answer := stayPut(s.Visitor()).Do(http.MethodGet, link+"/"+lastSaved(t, s).ID, "")
		assert.Equal(t, status, answer.Status, query)
		assert.Empty(t, planted.FindString(answer.Body), query)
	}
}
