package collect

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/storetest/sample"
)

var plan = sample.Trait("plan")

func TestPostHogBodies(t *testing.T) {
	f := setUp(t)
	withKey := func(name string) string { return strings.ReplaceAll(plainEvent(name), "KEY", f.key) }
	f.send(PostHog, gzipped(withKey("gzip")))
	f.send(PostHog, form("data", withKey("form")))
	f.send(PostHog, `[{"event":"array","properties":{"token":"KEY","distinct_id":1234567890123456789}}]`)
	require.Equal(t, []string{"gzip ann {}", "form ann {}", "array 1234567890123456789 {}"}, f.rows("event, user_id, props", "events ORDER BY seq"))
}

func TestPostHogTimes(t *testing.T) {
	f := setUp(t)
	event := func(more string) string { return `{"api_key":"KEY","event":"a","distinct_id":"ann",` + more + `}` }
	f.send(PostHog, event(`"offset":600000`))
	f.send(PostHog, event(`"timestamp":"2001-01-01T00:00:00Z","sent_at":"2001-01-01T00:20:00Z"`))
	require.Equal(t, http.StatusOK, f.post(PostHog, "_=978309000000", event(`"timestamp":"2001-01-01T00:00:00Z"`)))
	f.send(PostHog, event(`"timestamp":"`+time.Now().Add(-40*time.Minute).Format(time.RFC3339)+`"`))
	f.send(PostHog, event(`"timestamp":"2099-01-01T00:00:00Z"`))
	require.Equal(t, []string{"10", "20", "30", "40", "0"}, f.rows("round(dateDiff('second', time, now()) / 60)", "events ORDER BY seq"))
}

func TestPostHogFieldsAndIdentities(t *testing.T) {
	f := setUp(t)
	f.send(PostHog, `{"api_key":"KEY","batch":[
		{"event":"$pageview","distinct_id":"v1","properties":{"$current_url":"https://shop.example/a?x=1","$referrer":"https://news.example/",
			"$os":"iOS","$app_version":"2.1","$session_id":"s1","$sdk_debug_x":1,"cart":{"size":2},"price":9.5,"$set_once":{"plan":"trial"}}},
		{"event":"$identify","distinct_id":"ann","properties":{"$anon_distinct_id":"v1"}},
		{"event":"$identify","distinct_id":"bob","properties":{"$anon_distinct_id":"v1","$set":{"plan":"pro"}}},
		{"event":"$create_alias","distinct_id":"bob","properties":{"alias":"ann"}},
		{"event":"$create_alias","distinct_id":"v2","properties":{"alias":"bob","$device_id":"v2"}},
		{"event":"open","distinct_id":"v2"},
		{"event":"open","distinct_id":"ann"}]}`)
	require.Equal(t, []string{"page_view ann trial", "open bob pro", "open ann trial"}, f.rows("event, user_id, "+plan, "events ORDER BY seq"))
	require.Equal(t, []string{"/a news.example ios 2.1 s1 9.5 {'cart.size':'2','price':'9.5'}"},
		f.rows("page, channel, os, version, session_id, assumeNotNull(value), props", "events WHERE event = 'page_view'"))
}

func TestSegmentContextAndAlias(t *testing.T) {
	f := setUp(t)
	f.send(Segment("batch"), `{"writeKey":"KEY","context":{"app":{"version":"1.0"},"os":{"name":"Android"}},"batch":[
		{"type":"screen","name":"Home","anonymousId":"v1"},
		{"type":"page","name":"Cart","anonymousId":"v2","userId":null,"properties":{"url":"https://shop.example/cart?utm_source=mail"}},
		{"type":"track","event":"buy","anonymousId":"v2","userId":"bob","context":{"app":{"version":"2.0"}}},
		{"type":"alias","previousId":"v1","userId":"ann"},
		{"type":"identify","anonymousId":"v1","traits":{"plan":"free"}},
		{"type":"group","userId":"cy","groupId":"acme"}]}`)
	require.Equal(t, []string{"page_view ann Home  1.0 android free", "page_view bob /cart mail 1.0 android ", "buy bob   2.0 android "},
		f.rows("event, user_id, page, channel, version, os, "+plan, "events ORDER BY seq"))
}

func TestTheOrderOfPropertiesDoesNotChooseTheValue(t *testing.T) {
	f := setUp(t)
	for _, properties := range []string{
		`"price":10,"revenue":30,"sku_id":"s","item":"pen"`, `"item":"pen","sku_id":"s","revenue":30,"price":10`,
		`"value":null,"amount":"many","total":30,"item":"","product_id":"pen"`,
	} {
		f.send(Segment("track"), `{"writeKey":"KEY","userId":"ann","event":"Order Completed","properties":{`+properties+`}}`)
	}
	require.Equal(t, []string{"30 pen", "30 pen", "30 pen"}, f.rows("assumeNotNull(value), item", "events"))
}

func TestSensorsKeysRepeatsOnMoreThanTheTrackID(t *testing.T) {
	f := setUp(t)
	record := func(user string) string {
		return fmt.Sprintf(`{"type":"track","event":"$pageview","_track_id":7,"distinct_id":%q,"time":1740823200000,"properties":{"$url":"https://a.example/x"}}`, user)
	}
	f.send(Sensors, "gzip=1&"+form("data_list", gzipped("["+record("v1")+","+record("v2")+"]")))
	require.Equal(t, http.StatusOK, f.post(Sensors, form("data", record("v1")), ""))
	f.send(Sensors, form("data", `{"type":"track_signup","event":"$SignUp","distinct_id":"ann","original_id":"v1"}`))
	require.Equal(t, []string{"page_view ann /x 2025-03-01 10:00:00.000", "page_view v2 /x 2025-03-01 10:00:00.000"},
		f.rows("event, user_id, page, time", "events ORDER BY seq"))
}

func TestAMixedBatchKeepsItsGoodEvents(t *testing.T) {
	f := setUp(t)
	f.send(PostHog, `{"api_key":"KEY","batch":[7, {"event":"a"}, {"distinct_id":"ann"}, {"event":"good","distinct_id":"ann","properties":[]},
		{"event":"a","distinct_id":"ann","timestamp":"soon"}, {"event":"a","distinct_id":"ann","timestamp":"1970-01-01T00:00:00Z"}]}`)
	require.Equal(t, []string{"good"}, f.rows("event", "events"))
	require.Equal(t, []string{
		"1 the event has no name", "2 the event names no user", "3 the event has no name",
		"5 the time is unreadable", "6 the time is before 1980",
	}, f.rows("line, reason", "open_rejects WHERE name = 'live: posthog' ORDER BY line"))
}

func TestOtherCompressions(t *testing.T) {
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, err := writer.Write([]byte("{}"))
	require.NoError(t, errors.Join(err, writer.Close()))
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for encoding, packed := range map[string][]byte{"deflate": deflated.Bytes(), "zstd": encoder.EncodeAll([]byte("{}"), nil)} {
		plain, err := (&allowance{total: new(atomic.Int64)}).inflate(packed, encoding)
		require.NoError(t, err)
		require.Equal(t, "{}", string(plain))
	}
}

func FuzzNoBodyBreaksAProtocol(f *testing.F) {
	f.Add(`{"event":"$identify","distinct_id":"a","offset":1e99,"properties":{"$set":{"a":{"":1}},"$unset":[null],"$anon_distinct_id":[]}}`)
	f.Add(`{"batch":[{"type":"page","userId":1,"timestamp":"2025-03-01","context":{"page":{"url":"/%"}},"properties":{"value":"1e9"}}],"sentAt":0}`)
	f.Add(`[{"type":"profile_unset","distinct_id":"a","time":1740823200000,"properties":null}]`)
	project := &store.Project{Location: time.UTC, Store: &store.Store{Server: &clickhouse.Server{}}}
	f.Fuzz(func(t *testing.T, body string) {
		in, err := newIntake(project)
		require.NoError(t, err)
		for _, protocol := range append([]*Protocol{Lines}, protocols...) {
			in.read(&request{protocol: protocol.name, received: time.Now(), body: []byte(body)})
		}
		for _, reject := range in.rejected {
			require.False(t, strings.HasPrefix(reject.Reason, "a fault in Footfall"), reject.Reason)
		}
	})
}

func TestLimitsOfAnSDKsEvent(t *testing.T) {
	f := setUp(t)
	event := func(properties string) string {
		return `{"event":"a","distinct_id":"ann","properties":{` + properties + `}}`
	}
	f.send(PostHog, `{"api_key":"KEY","batch":[`+strings.Join([]string{
		event(`"deep":` + strings.Repeat("[", 296) + strings.Repeat("]", 296)),
		event(strings.Repeat(`"a":1,`, 500) + `"$set":{"b":1}`),
		event(`"` + strings.Repeat("k", 1001) + `":1`),
		event(`"a":"` + "\xff" + `"`),
		event(`"$browser":"` + strings.Repeat("b", maxField+1) + `"`),
	}, ",")+`]}`)
	require.Equal(t, []string{"1"}, f.rows("count()", "events"))
	require.Equal(t, []string{
		"2 the event has more than 500 properties", "3 a key is longer than 1,000 bytes", "4 a property is not UTF-8 text",
		"5 the browser is not UTF-8 text of at most 8 KiB",
	}, f.rows("line, reason", "open_rejects ORDER BY line"))
}

func TestAnEmptyTraitIsRemoved(t *testing.T) {
	f := setUp(t)
	f.send(PostHog, `{"api_key":"KEY","batch":[
		{"event":"a","distinct_id":"ann","$set":{"plan":"pro"}}, {"event":"$set","distinct_id":"ann","$set":{"plan":null}},
		{"event":"a","distinct_id":"bob","$set":{"plan":"pro"}}, {"event":"$set","distinct_id":"bob","properties":{"$unset":["plan"]}},
		{"event":"a","distinct_id":"cy","$set":{"plan":"\u0070ro"},"properties":{"note":"\u0078yz"}}]}`)
	require.Equal(t, []string{"ann ", "bob ", "cy pro"}, f.rows("user_id, "+plan, "events ORDER BY seq"))
}
