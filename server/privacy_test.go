package server_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestPrivacyAndProjectSettings(t *testing.T) {
	t.Parallel()
	at := storetest.At("2025-03-01 10:00:00")
	s := servertest.Start(t, schema.Event{Time: at, User: "<ann>", Name: "x"}, schema.Event{Time: at, User: "bob", Name: "x"})
	name := s.Project.Name
	settings, erasures := "/p/"+name+"/settings/", "/api/v1/projects/"+name+"/erasures"

	assert.Contains(t, s.Get(settings+"privacy?user=%3Cann%3E"), "Users: 1. Events: 1. Orders: 0.")
	assert.Contains(t, s.Post(settings+"privacy/erase", url.Values{"user": {"<ann>"}}).Body, "The person is erased")
	assert.Contains(t, s.Get(settings+"privacy?user=%3Cann%3E"), "No event or order has this id")

	assert.Equal(t, http.StatusBadRequest, s.Do(http.MethodPost, erasures, `{"user":"bob","dryrun":true}`).Status)
	for _, body := range []string{`{"user":"bob","dry_run":true}`, `{"user":"bob"}`} {
		assert.JSONEq(t, `{"ids":["bob"],"users":1,"events":1,"orders":0}`, s.Do(http.MethodPost, erasures, body).Body)
	}
	assert.Contains(t, s.Do(http.MethodPost, erasures, `{"user":"bob"}`).Body, `"events":0`)

	assert.Equal(t, http.StatusBadRequest, s.Post(settings+"privacy", url.Values{"keep_days": {"-1"}}).Status)
	assert.Equal(t, http.StatusOK, s.Post(settings+"privacy", url.Values{"keep_days": {"90"}, "truncate_ips": {"on"}}).Status)
	assert.Contains(t, s.Post(settings+"project", url.Values{"timezone": {"Mars"}, "week_start": {"sunday"}}).Body, "Mars is not a time zone")
	unchanged, err := s.Store.Project(t.Context(), name)
	require.NoError(t, err)
	assert.Equal(t, time.Monday, unchanged.WeekStart)
	assert.Equal(t, http.StatusOK, s.Post(settings+"project", url.Values{"timezone": {"Asia/Tokyo"}, "week_start": {"sunday"}}).Status)
	changed, err := s.Store.Project(t.Context(), name)
	require.NoError(t, err)
	assert.Equal(t, []any{"Asia/Tokyo", time.Sunday, store.Privacy{KeepDays: 90, TruncateIPs: true, HasErasures: true}},
		[]any{changed.Timezone, changed.WeekStart, changed.Privacy})

	assert.Equal(t, http.StatusBadRequest, s.Post(settings+"project/delete", url.Values{"name": {"other"}}).Status)
	s.Post(settings+"project/delete", url.Values{"name": {name}})
	assert.Equal(t, http.StatusNotFound, s.Do(http.MethodGet, settings+"project", "").Status)
}
