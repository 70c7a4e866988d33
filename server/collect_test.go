package server_test

import (
	"bytes"
	"encoding/base64"
	"image/gif"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/catalog"
	"footfall/store/derive"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func startWithWriteKey(t *testing.T) (*servertest.Server, string) {
	s := servertest.Start(t)
	key, err := s.Project.Keys().Create(t.Context(), catalog.WriteScope, "")
	require.NoError(t, err)
	return s, key
}

// awaitEvents waits for the stored events to have the wanted columns, with spaces between them.
func awaitEvents(t *testing.T, s *servertest.Server, columns string, want ...string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var rows []string
		require.NoError(c, derive.RunDerivations(t.Context(), s.Project))
		require.NoError(c, s.Project.DB.Scan(t.Context(),
			"SELECT groupArray(line) FROM (SELECT concatWithSeparator(' ', "+columns+") AS line FROM events ORDER BY time, seq)", nil, &rows))
		require.Equal(c, want, rows)
	}, 20*time.Second, 200*time.Millisecond)
}

func TestRealSDKsSendOneUsersVisitAndPurchase(t *testing.T) {
	t.Parallel()
	checkNodeSDKs(t, "posthog", "segment", "sensors")
}

// runNode returns what a script in testdata/sdk prints.
func runNode(t *testing.T, script string, args ...string) string {
	node := exec.CommandContext(t.Context(), "node", append([]string{"--import", "./loopback.mjs", script}, args...)...)
	node.Dir, node.Env = filepath.Join("testdata", "sdk"), []string{}
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func checkNodeSDKs(t *testing.T, sdks ...string) {
	for _, sdk := range sdks {
		t.Run(sdk, func(t *testing.T) {
			s, key := startWithWriteKey(t)
			runNode(t, sdk+".mjs", s.URL, key)
			awaitEvents(t, s, "event, user_id, "+sample.Trait("plan")+", page, channel, ip, ifNull(value, 0), lengthUTF8(props['note']), event_id != ''",
				"page_view ann pro /shoes mail  0 0 1", "buy ann pro    19.9 2500 1")
		})
	}
}

func TestSegmentsImportKeepsOldTimesAndCountsOnce(t *testing.T) {
	t.Parallel()
	s, key := startWithWriteKey(t)
	const message = `{"type":"track","event":"buy","userId":"ann","messageId":"m1","timestamp":"2021-03-01T10:00:00Z"}`
	response := s.Do(http.MethodPost, "/v1/import", `{"batch":[`+message+","+message+`]}`,
		"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(key+":")))
	require.Equal(t, http.StatusOK, response.Status)
	awaitEvents(t, s, "event, user_id, toString(time, 'UTC')", "buy ann 2021-03-01 10:00:00.000")
}

func TestJSONLinesAreReadLikeAFile(t *testing.T) {
	t.Parallel()
	s, key := startWithWriteKey(t)
	post := func(project, key, body string) servertest.Response {
		return s.Do(http.MethodPost, "/api/v1/projects/"+project+"/events", body, "Authorization", "Bearer "+key)
	}
	response := post("{project}", key, `{"anonymous_id": "v", "url": "/a", "ts": "2025-03-01 10:00:00", "event_id": "1"}

{"anonymous_id": "v", "url": "/a", "ts": "2025-03-01 10:00:00", "event_id": "1"}
{"event": "buy", "time": "2025-03-01 10:01:00"}
{"user": "ann", "anonymous_id": "v", "event": "buy"}`)
	require.Equal(t, http.StatusOK, response.Status)
	require.Contains(t, response.Body, `{"accepted":3,"rejected":1,"problems":[{"line":4,"reason":"there is no user`)
	awaitEvents(t, s, "event, user_id, time > now() - 600", "page_view ann 0", "buy ann 1")

	require.Equal(t, http.StatusBadRequest, post("{project}", key, "user,event").Status)
	require.Equal(t, http.StatusUnauthorized, post("{project}", "", "{}").Status)
	require.Equal(t, http.StatusForbidden, post(storetest.Project(t, "UTC").Name, key, "{}").Status)
}

func TestOnlyCollectionIsOpenToOtherSites(t *testing.T) {
	t.Parallel()
	s, key := startWithWriteKey(t)
	const origin = "https://shop.example"
	preflight := s.Do(http.MethodOptions, "/v1/t", "", "Origin", origin, "Access-Control-Request-Headers", "content-type")
	require.Equal(t, []string{origin, "content-type", "true"}, []string{
		preflight.Header.Get("Access-Control-Allow-Origin"), preflight.Header.Get("Access-Control-Allow-Headers"),
		preflight.Header.Get("Access-Control-Allow-Credentials"),
	})
	require.Empty(t, s.Do(http.MethodGet, "/api/v1/projects/{project}/reports/active", "", "Origin", origin).Header.Get("Access-Control-Allow-Origin"))

	data := base64.StdEncoding.EncodeToString([]byte(`{"type":"track","event":"open","distinct_id":"ann"}`))
	image := s.Get("/sa.gif?token="+key+"&data="+url.QueryEscape(data), "X-Forwarded-For", "192.0.2.7",
		"User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0")
	_, err := gif.Decode(bytes.NewReader([]byte(image)))
	require.NoError(t, err)
	awaitEvents(t, s, "ip, browser, os, platform", "127.0.0.1 Firefox linux web")

	require.NotContains(t, s.Get("/array/"+url.PathEscape(`"</script>`)+"/config.js"), "</script>")
	require.Contains(t, s.Get("/v1/projects/k/settings"), `"apiHost":"`+strings.TrimPrefix(s.URL, "http://")+`/v1"`)
}
