package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store/dictionary"
	"footfall/store/segments"
)

var finding = regexp.MustCompile(`<a role="option" tabindex="-1" href="/p/[^/"]*([^"]*)">.*?<span>(.*?)</span>`)

// found gives the title and the address of each finding.
func found(s *servertest.Server, path, typed string, headers ...string) (findings []string) {
	for _, match := range finding.FindAllStringSubmatch(s.Get("/p/{project}"+path+"?q="+url.QueryEscape(typed), headers...), -1) {
		findings = append(findings, html.UnescapeString(match[2]+" "+match[1]))
	}
	return findings
}

func defineMetric(t *testing.T, s *servertest.Server, name string, filters ...string) {
	require.NoError(t, dictionary.Change(t.Context(), s.Project, func(d *dictionary.Dictionary) error {
		return d.Metrics.Put("", &dictionary.SavedMetric{
			Named: dictionary.Named{Name: name}, Metrics: []dictionary.Metric{{Selection: dictionary.Selection{Filters: filters}}},
		})
	}))
}

func TestSearchFindsEachKindOfThing(t *testing.T) {
	t.Parallel()
	events := tenDays()
	events[0].Name = "<b>zap|1"
	s := servertest.Start(t, events...)
	defineMetric(t, s, "Zap rate")
	postForm(t, s, "/dashboards/health/rename", "name", "Zap")
	postForm(t, s, "/saved/health-7/rename", "name", "Days with a zap")
	segment, err := segments.Of(s.Project).Create(t.Context(), "Zappers", nil, []uint64{1})
	require.NoError(t, err)

	all := found(s, "/search", " ZAP ")
	assert.Equal(t, []string{
		"Zap /dashboards/health", "Zap rate /trends?saved=Zap+rate", fmt.Sprint("Zappers /segments/", segment.ID),
		"Days with a zap /saved/health-7", "<b>zap|1 /trends?event=%3Cb%3Ezap%5C%7C1",
	}, all, "the same name, then those that begin with it")
	assert.NotContains(t, s.Get("/p/{project}/search?q=zap"), "<b>")
	assert.Equal(t, "Active and new users /active", found(s, "/search", "dau")[0])
	assert.Equal(t, "API keys /settings/keys", found(s, "/search", "keys api")[0])
	for _, typed := range []string{"留存", "retention"} {
		assert.Equal(t, "留存 /retention", found(s, "/search", typed, "Accept-Language", "zh")[0])
	}
	assert.Len(t, found(s, "/search", ""), 10)
	assert.Equal(t, http.StatusBadRequest, s.Do(http.MethodGet, "/p/{project}/search?q="+strings.Repeat("a", 201), "").Status)

	assert.Equal(t, []string{"u1 /timeline?user=u1", "u10 /timeline?user=u10"}, found(s, "/search/people", "u1"))
	assert.Equal(t, "All people who match /people?everyone=true&q=u", found(s, "/search/people", "u")[6])
	assert.Empty(t, found(s, "/search/people", ""))
}

func TestSearchFindsOnlyWhatTheReaderMayOpen(t *testing.T) {
	t.Parallel()
	s := withPlantedPeople(t)
	assert.Empty(t, found(s.As(account.Viewer), "/search", "API keys"))

	defineMetric(t, s, "Zq9 alone", "user:eq:zq9-user-1")
	postForm(t, s, "/saved", "name", "Zq9 saved", "report", "active", "query", "filter=user:eq:zq9-user-1")
	_, err := segments.Of(s.Project).Create(t.Context(), "Zq9 segment", nil, []uint64{1})
	require.NoError(t, err)
	assert.Len(t, found(s, "/search", "zq9"), 3)

	visitor := s.Visitor()
	assert.Empty(t, found(visitor, "/search", "zq9"))
	assert.Equal(t, "page_view /trends?event=page_view", found(visitor, "/search", "page_v")[0])
	assert.Equal(t, http.StatusUnauthorized, visitor.Do(http.MethodGet, "/p/{project}/search/people?q=zq9", "", "Accept", "application/json").Status)
	assert.NotContains(t, visitor.Get("/p/{project}"), "/search/people")
}
