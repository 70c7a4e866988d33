package alert_test

import (
	"encoding/json"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/channel"
	"footfall/channel/channeltest"
	"footfall/store/catalog"
	"footfall/workspace"
)

func TestAMessageThatTheFirstReleaseLeftUnsentKeepsItsPayload(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC")
	const rule = `{"kind": "above", "report": "active", "column": "new_users", "label": "New users", "type": "integer"}`
	released := json.RawMessage(`{"alerts": [{"id": "a", "name": "Sign-ups", "paused": true, "rule": ` + rule + `}], "messages": [
		{"id": "m1", "event": "test", "time": "2025-06-09T00:00:00Z", "attempts": 1, "outcome": {"result": "delivered", "status": 200}},
		{"id": "m2", "event": "fired", "time": "2025-06-10T01:00:00Z", "alert": "a", "name": "Sign-ups", "rule": ` + rule + `,
		 "reading": {"day": "2025-06-09", "value": 70}, "attempts": 1, "due": "2025-06-10T01:01:00Z", "outcome": {"result": "timed_out"}}]}`)
	require.NoError(t, catalog.RecordsOf[json.RawMessage](f.project.Store.Catalog, "alerts").Put(t.Context(), f.project.Name+"/alerts", released))

	require.NoError(t, watcher.Check(t.Context(), f.project, at("2025-06-10 02:00:00")))
	bodies, err := json.Marshal(f.bodies)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"text": "[`+f.project.Name+`] Sign-ups: New users on Mon, Jun 9, 2025: 70, above 0.", "mrkdwn": false, "id": "m2",
		"event": "fired", "time": "2025-06-10T01:00:00Z", "project": "`+f.project.Name+`", "alert": "Sign-ups", "rule": `+rule+`,
		"day": "2025-06-09", "value": 70}]`, string(bodies))
	for _, m := range f.board().Messages {
		assert.Equal(t, channel.Delivered, m.Deliveries[0].Outcome.Result)
	}
}

func TestEachChannelGetsItsAlertsOnce(t *testing.T) {
	t.Parallel()
	f, now := start(t, "UTC"), at("2025-06-10 00:00:00")
	add := func(id string, isDefault bool) *channeltest.Service {
		service := channeltest.Start(t, channel.WeCom, httptest.NewServer)
		require.NoError(t, alert.PutChannel(t.Context(), f.project, &channel.Channel{
			Named: workspace.Named{ID: id, Name: id}, Kind: channel.WeCom, Address: service.Address, Default: isDefault,
		}, now))
		return service
	}
	ops, sales := add("ops", true), add("sales", false)
	quiet := alert.Rule{Kind: alert.Quiet, Hours: 1}
	f.put("", "For all", quiet)
	require.NoError(t, alert.Put(t.Context(), f.project, "", "For sales", quiet, at("2025-06-01 00:00:00"), "sales"))

	ops.Override(channeltest.Answering(200, `{"errcode": 45009}`))
	assert.Equal(t, []string{"For all: The whole project: no events yet."}, f.check(now))
	assert.Equal(t, []string{"[" + f.project.Name + "] For sales: The whole project: no events yet."}, sales.Take())
	ops.Override(nil)
	assert.Empty(t, f.check(at("2025-06-10 00:01:00")), "a retry goes only where it failed")
	assert.Len(t, ops.Take(), 1)
	assert.Empty(t, sales.Take())
}
