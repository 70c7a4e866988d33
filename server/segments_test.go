package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/segments"
)

func TestSegmentsAreCheckedRenamedAndDeleted(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for problem, form := range map[string]url.Values{
		"conditions":    {"title": {"Empty"}},
		"whole numbers": {"title": {"Often"}, "kind": {"did"}, "times": {"many"}},
		"unknown field": {"title": {"Tall"}, "kind": {"user"}, "name": {"height"}, "operator": {"gt"}, "value": {"2"}},
		"no comma":      {"title": {"a, b"}, "people": {""}},
	} {
		answer := s.Post("/p/{project}/segments", form)
		assert.Equal(t, http.StatusBadRequest, answer.Status, problem)
		assert.Contains(t, answer.Body, problem)
	}

	s.Post("/p/{project}/segments", url.Values{"title": {"Found"}, "people": {"q=bob"}})
	segments, err := segments.Of(s.Project).All(t.Context())
	require.NoError(t, err)
	require.Len(t, segments, 1)
	address := fmt.Sprint("/p/{project}/segments/", segments[0].ID)
	s.Post(address, url.Values{"title": {"Bob"}})
	assert.JSONEq(t, `[{"name":"Bob","rule":null,"left_out":false}]`, s.Get("/api/v1/projects/{project}/segments"))
	assert.Contains(t, s.Get("/api/v1/projects/{project}/reports/people.csv?filter=segment:eq:Bob"), "\nbob,")

	s.Post(address+"/delete", nil)
	gone := s.Do(http.MethodGet, "/p/{project}/active?filter=segment:eq:Bob", "")
	assert.Equal(t, http.StatusBadRequest, gone.Status)
	assert.Contains(t, gone.Body, "may have been deleted")
}

func TestTwoEventsCannotShareAName(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	name := func(event, label string) int {
		return s.Post("/p/{project}/event-names", url.Values{"event": {event}, "label": {label}}).Status
	}
	assert.Equal(t, []int{200, 409, 409}, []int{name("buy", "Paid"), name("open", "Paid"), name("open", "buy")})
	assert.JSONEq(t, `[{"value":"buy","label":"Paid","count":1}]`, s.Get("/api/v1/projects/{project}/reports/trends/values?for=event&q=pai"))
}

// leaveOut saves some people as the segment that is left out, and returns all segments.
func leaveOut(t *testing.T, s *servertest.Server, name, people string) segments.List {
	postForm(t, s, "/segments", "title", name, "people", people)
	segments, err := segments.Of(s.Project).All(t.Context())
	require.NoError(t, err)
	postForm(t, s, fmt.Sprint("/segments/", segments.Named(name).ID, "/leave-out"), "out", "true")
	return segments
}

func TestASegmentsCountOpensAsManyPeopleWhileAnotherIsLeftOut(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	postForm(t, s, "/segments", "title", "All", "people", "")
	segments := leaveOut(t, s, "Staff", "q=bob")

	page := fmt.Sprint("/p/{project}/segments/", segments.Named("All").ID)
	assert.JSONEq(t, `{"people":3}`, s.Get(page+"/count"))
	link := regexp.MustCompile(`href="([^"]*/people\?[^"]*)"`).FindStringSubmatch(s.Get(page))[1]
	assert.Contains(t, s.Get(html.UnescapeString(link)), "<b>3</b> people")
}
