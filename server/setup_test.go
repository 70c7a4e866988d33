package server_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/privacy"
)

func TestReloadingRepeatsNoFormThatShowsASecret(t *testing.T) {
	t.Parallel()
	s := stayPut(servertest.Start(t))
	member, key := s.As(account.Viewer).Account, regexp.MustCompile(`ff[rw]_[a-z0-9]{30,}`)
	for _, c := range []struct {
		path   string
		form   url.Values
		secret *regexp.Regexp
	}{
		{"/p/{project}/settings", url.Values{"email": {"new@" + s.Project.Name + ".example.com"}, "role": {"viewer"}}, joinLink},
		{"/accounts/" + member.ID + "/reset", url.Values{"email": {member.Email}}, joinLink},
		{"/p/{project}/settings/keys", url.Values{"scope": {"read"}}, key},
		{"/p/{project}/setup", nil, key},
	} {
		sent := s.Post(c.path, c.form)
		require.Equal(t, http.StatusSeeOther, sent.Status, c.path)
		assert.NotRegexp(t, c.secret, s.Get("/account"), c.path)
		shown := s.Do(http.MethodGet, sent.Header.Get("Location"), "")
		assert.Regexp(t, c.secret, shown.Body, c.path)
		assert.Equal(t, "no-store", shown.Header.Get("Cache-Control"), c.path)
		assert.NotRegexp(t, c.secret, s.Get(sent.Header.Get("Location")), c.path)
	}
	keys, err := s.Project.Keys().List(t.Context())
	require.NoError(t, err)
	assert.Len(t, keys, 2)

	assert.Contains(t, s.Get("/p/{project}/setup"), "Create a write key")
	editors := s.As(account.Editor).Get("/p/{project}/setup")
	assert.NotContains(t, editors, "Create a write key")
	assert.Contains(t, editors, "Ask an administrator")
}

func TestLiveEventsFollowLinksErasuresAndDeletion(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), servertest.Start(t)
	key, err := s.Project.Keys().Create(ctx, catalog.WriteScope, "")
	require.NoError(t, err)
	send := func(lines string) {
		sent := s.Do(http.MethodPost, "/api/v1/projects/{project}/events", lines, "Authorization", "Bearer "+key)
		require.Equal(t, http.StatusOK, sent.Status, sent.Body)
	}
	live := func() string { return s.Get("/p/{project}/setup/arrivals") }
	awaits := func(text string) {
		require.Eventually(t, func() bool {
			return s.Collector.Flush(ctx, s.Project.Name) == nil && strings.Contains(live(), text)
		}, time.Minute, 20*time.Millisecond)
	}
	send(`{"anonymous_id":"phone-7","event":"browse"}
		{"anonymous_id":"phone-7","user_id":"ann+1@example.com","event":"login"}
		{"user_id":"bob","event":"open"}`)
	awaits("bob")
	assert.Equal(t, 2, strings.Count(live(), `/timeline?user=ann%2b1%40example.com"`))
	assert.Contains(t, live(), "(as visitor phone-7)")

	_, err = privacy.Erase(ctx, s.Project, "ann+1@example.com")
	require.NoError(t, err)
	send(`{"anonymous_id":"phone-7","event":"browse"}
		{"user_id":"carol","event":"open"}`)
	awaits("carol")
	assert.NotRegexp(t, "phone-7|example.com", live())
	assert.Contains(t, live(), "bob")

	require.NoError(t, s.Project.Delete(ctx))
	_, err = s.Store.CreateProject(ctx, store.ProjectInfo{Name: s.Project.Name, Timezone: "UTC"})
	require.NoError(t, err)
	assert.Contains(t, live(), "Waiting for events")
}
