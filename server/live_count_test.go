package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/report/reporttest"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestLiveCountTakesTheLastFiveMinutes(t *testing.T) {
	t.Parallel()
	ago := func(user, name, os string, elapsed time.Duration) schema.Event {
		return schema.Event{User: user, Name: name, OS: os, Time: reporttest.Now.Add(-elapsed)}
	}
	s := servertest.Start(t,
		ago("ann", "open", "ios", 0), ago("ann", "open", "ios", time.Minute), ago("bob", "open", "android", 299*time.Second),
		ago("early", "open", "ios", 5*time.Minute), ago("late", "open", "ios", -time.Hour), ago("", "job", "", time.Minute),
		ago("passive", "$feature_flag_called", "ios", time.Minute),
		schema.Event{User: "owl", Name: "open", Time: storetest.At("2025-06-14 23:58:00")})
	const live = "/p/{project}/live-count"
	assert.Equal(t, `<i class="on"></i>2 users in the last 5 minutes`, s.Get(live+"?from=2020-01-01&to=2020-01-02"))
	assert.Contains(t, s.Get(live+"?filter=os:eq:ios"), ">1 user in")
	assert.Regexp(t, `/live-count\?[^"]*filter=os:eq:ios`, s.Get("/p/{project}?filter=os:eq:ios"))
	assert.Regexp(t, `live-count" href="[^"]*/rows"`, s.As(account.Viewer).Get("/p/{project}"))

	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	assert.Contains(t, s.Visitor().Get(live), ">2 users in")
	assert.Equal(t, http.StatusForbidden, s.Visitor().Do(http.MethodGet, live+"?filter=user:eq:ann", "").Status)

	for now, want := range map[string]string{
		"2025-06-15 00:01:00": `<i class="on"></i>1 user in the last 5 minutes`,
		"2025-06-16 09:00:00": "<i></i>0 users in the last 5 minutes",
		"2025-06-17 09:00:00": "<i></i>No data since Jun 15, 2025",
	} {
		s.Now = func() time.Time { return storetest.At(now) }
		assert.Equal(t, want, s.Get(live), now)
	}
}
