package collect

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl"
)

func (f fixture) load(text string) (number uint64) {
	path := filepath.Join(f.TempDir(), "export.json")
	require.NoError(f, os.WriteFile(path, []byte(text), 0o600))
	summary, err := etl.Load(f.Context(), f.project, []string{path}, etl.Options{})
	require.NoError(f, err)
	return summary.Number
}

func TestAnExportRepeatsNoLiveEvent(t *testing.T) {
	f := setUp(t)
	f.send(Mixpanel, `{"event":"m","properties":{"time":1740823200.25,"distinct_id":"$device:d","$device_id":"d","$insert_id":"1"}}
		{"event":"m","properties":{"time":1740823200,"distinct_id":"bob","$insert_id":"1"}}`)
	f.send(Batch, `{"api_key":"KEY","events":[{"event_type":"a","user_id":"cy","time":1740823200000,"insert_id":"1"}]}`)
	f.send(Batch, `{"api_key":"KEY","batch":[{"event":"p","distinct_id":"di","timestamp":"2025-03-01T10:00:00Z","uuid":"p1"}]}`)
	require.Len(t, f.rows("event", "events"), 4)

	f.load(`{"event":"m","properties":{"time":1740823200,"distinct_id":"ann","$device_id":"d","$insert_id":"1","$distinct_id_before_identity":"$device:d"}}
		{"event":"m","properties":{"time":1740823260,"distinct_id":"bob","$insert_id":"1"}}`)
	f.load(`{"event_type":"a","user_id":"cy","device_id":"made-up","event_time":"2025-03-01 10:00:00","$insert_id":"1","event_id":1}
		{"event_type":"a","user_id":"eve","device_id":"e","event_time":"2025-03-01 10:00:00","$insert_id":"1","event_id":1}`)
	f.load(`{"uuid":"p1","event":"p","distinct_id":"di","timestamp":"2025-03-01 10:00:00","properties":{}}`)
	require.Equal(t, []string{"a cy", "a eve", "m bob", "m bob", "m d", "p di"}, f.rows("event, user_id", "events ORDER BY event, user_id"))
}

func TestProfilesAndIdentifications(t *testing.T) {
	f := setUp(t)
	f.send(Mixpanel, form("data", `[{"event":"a","properties":{"distinct_id":"ann"}},{"event":"a","properties":{"distinct_id":"bob"}},
		{"$distinct_id":"ann","$set":{"plan":"pro"}},{"$distinct_id":"ann","$set_once":{"plan":"trial"}},
		{"$distinct_id":"bob","$set":{"plan":"pro"}},{"$distinct_id":"bob","$unset":["plan"]},{"$distinct_id":"bob","$add":{"n":1}},
		{"$distinct_id":"ann","$append":{"$transactions":{"$amount":9.5}}}]`))
	f.send(Amplitude, `{"api_key":"KEY","events":[{"event_type":"a","device_id":"d","ip":"$remote"}]}`)
	f.send(AmplitudeIdentify, "api_key=KEY&identification="+
		url.QueryEscape(`{"user_id":"cy","device_id":"d","user_properties":{"$setOnce":{"plan":"free"}}}`))
	require.Equal(t, []string{"a ann pro 0 ", "a bob  0 ", "$transaction ann pro 9.5 ", "a cy free 0 192.0.2.1"},
		f.rows("event, user_id, "+plan+", ifNull(value, 0), ip", "events ORDER BY seq"))
	require.Equal(t, []string{"7 a property of a user or a group can only be set, set once or unset"},
		f.rows("line, reason", "open_rejects"))
}

func TestMixpanelAnswersAsItsCallerExpects(t *testing.T) {
	f := setUp(t)
	for target, want := range map[string]string{
		"/track": "1", "/import?verbose=0": "1", "/engage?verbose=1": `{"status":1,"error":null}`, "/track?img=1": "",
		"/import?strict=1": `{"code":200,"num_records_imported":1,"status":"OK"}`,
	} {
		r := httptest.NewRequest(http.MethodPost, target, strings.NewReader(`[{"event":"a","properties":{"token":"old"}}]`))
		r.SetBasicAuth("service-account", f.key)
		answer, err := f.collector.Accept(Call{Request: r, Protocol: Mixpanel})
		require.NoError(t, err)
		require.Equal(t, want, string(answer), target)
	}
}

func TestBotsAreSkippedButNotServers(t *testing.T) {
	f := setUp(t)
	for _, sender := range []struct{ event, agent, properties string }{
		{"crawled", "Mozilla/5.0 (compatible; Googlebot/2.1)", `"$current_url":"https://a.example/"`},
		{"forwarded", "posthog-node/6.0", `"$current_url":"https://a.example/","$raw_user_agent":"curl/8.1"`},
		{"server", "python-requests/2.32", `"$current_url":"https://a.example/","$is_server":true,"$os":"Linux"`},
		{"script", "Mozilla/5.0 (compatible; Google-Apps-Script; +https://script.example)", `"a":1`},
	} {
		r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(
			`{"api_key":"`+f.key+`","event":"`+sender.event+`","distinct_id":"ann","properties":{`+sender.properties+`}}`))
		r.Header.Set("User-Agent", sender.agent)
		_, err := f.collector.Accept(Call{Request: r, Protocol: PostHog})
		require.NoError(t, err)
	}
	require.Equal(t, []string{"server ", "script "}, f.rows("event, os", "events ORDER BY seq"))
}

func TestCookielessVisitorsAreToldApart(t *testing.T) {
	f := setUp(t)
	for _, ip := range []string{"192.0.2.1", "192.0.2.2", "192.0.2.1"} {
		f.send(PostHog, `{"api_key":"KEY","event":"a","distinct_id":"$posthog_cookieless","properties":{"$ip":"`+ip+`"}}`)
	}
	require.Equal(t, []string{"1", "2"}, f.rows("count()", "events GROUP BY user ORDER BY count()"))
}

func TestGroupsOfEveryVendor(t *testing.T) {
	f := setUp(t)
	f.send(PostHog, `{"api_key":"KEY","batch":[
		{"event":"$groupidentify","distinct_id":"$company_p","properties":{"$group_type":"company","$group_key":"p","$group_set":{"seats":1}}},
		{"event":"a","distinct_id":"ann","properties":{"$groups":{"company":"p"}}}]}`)
	f.send(Segment("batch"), `{"writeKey":"KEY","batch":[{"type":"group","userId":"ann","groupId":"s","traits":{"seats":2}},
		{"type":"track","event":"a","userId":"ann","context":{"groupId":"s"}}]}`)
	f.send(Mixpanel, `[{"$group_key":"company","$group_id":"m","$set_once":{"seats":3}},
		{"$group_key":"company","$group_id":"m","$set":{"$name":"M"}},{"$group_key":"company","$group_id":"m","$unset":["$name"]}]`)
	f.send(Amplitude, `{"api_key":"KEY","events":[{"event_type":"a","user_id":"ann","groups":{"company":"a"}},
		{"event_type":"$groupidentify","user_id":"ann","groups":{"company":"a"},"group_properties":{"$set":{"seats":4}}}]}`)
	f.send(AmplitudeGroupIdentify, "api_key=KEY&identification="+
		url.QueryEscape(`[{"group_type":"team","group_value":"t","group_properties":{"seats":5}}]`))
	f.load(`{"event_type":"a","user_id":"ann","event_time":"2025-03-01 10:00:00","groups":{"company":["x"]},` +
		`"group_properties":{"company":{"x":{"seats":6}}},"user_properties":{"plan":"pro"}}`)
	require.Equal(t, []string{"a", "p", "s", "x"}, f.rows("props['group.company'] AS g", "events ORDER BY g"))
	require.Equal(t, []string{
		"company p seats 1", "company s seats 2", "company m seats 3", "company a seats 4", "team t seats 5", "company x seats 6",
	}, f.rows("lookup, key, name, value", "lookups ORDER BY value"))
	require.Equal(t, []string{"group.company s", "plan pro"}, f.rows("name, value", "user_properties ORDER BY name"))
}

func TestCampaignsThatVendorsKeepInTheirOwnFields(t *testing.T) {
	f := setUp(t)
	f.send(Segment("track"), `{"writeKey":"KEY","event":"a","userId":"ann","context":{"campaign":{"source":"mail","name":"spring"}}}`)
	f.send(Sensors, form("data", `{"type":"track","event":"a","distinct_id":"ann","properties":{"$utm_source":"mail","$utm_campaign":"spring"}}`))
	require.Equal(t, []string{"mail mail spring", "mail mail spring"},
		f.rows("channel, props['utm_source'], props['utm_campaign']", "events"))
}
