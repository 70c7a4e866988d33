package format_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/format"
)

func lines(all ...string) string {
	return strings.NewReplacer("\n\t\t\t", "").Replace(strings.Join(all, "\n")) + "\n"
}

const crawler = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"

var vendorExamples = []example{
	{name: "posthog", format: "posthog", text: lines(
		`{"uuid":"1","event":"$pageview","distinct_id":"v","timestamp":"2025-03-01 10:00:00.5","properties":
			{"$current_url":"https://a.example/x","$session_id":"s","$geoip_country_code":"NO","$geoip_latitude":1}}`,
		`{"uuid":"2","event":"$identify","distinct_id":"ann","timestamp":"2025-03-01T10:01:00Z",
			"properties":"{\"$anon_distinct_id\":\"v\"}","set":"{\"plan\":\"pro\"}"}`,
		`{"uuid":"3","event":"Application Installed","distinct_id":"ann","timestamp":"2025-03-01T10:02:00Z",
			"properties":{"$os":"Linux","$os_version":"6.1","$is_server":true}}`,
		`{"uuid":"4","event":"$pageview","distinct_id":"b","timestamp":"2025-03-01T10:03:00Z",
			"properties":{"$raw_user_agent":"`+crawler+`"}}`,
		`{"uuid":"5","event":"a","distinct_id":"b","timestamp":null,"properties":{}}`,
		`{"uuid":"6","event":"a","distinct_id":"b","timestamp":"2025-03-01T10:03:00Z","properties":"{\"a\":"}`),
		want: []string{
			"10:00:00.5 event=page_view page=/x user=v session=s id=1 platform=web country=NO",
			"10:01:00 user=ann identifies v [{plan pro}]", "10:02:00 event=install user=ann id=3", "bots",
			"the time is missing", `the line is not one whole JSON object (properties: "{\"a\":")`,
		}},
	{name: "posthog's table", format: "posthog", text: lines(
		`uuid,event,properties,timestamp,distinct_id`,
		`1,buy,"{""price"":2,""note"":""a\""b""}",2025-03-01 10:00:00+00:00,ann`),
		want: []string{`10:00:00 event=buy user=ann id=1 value=2000000 price:2 note:a"b`}},
	{name: "posthog's list of events", format: "posthog", text: lines(
		`*.uuid,*.event,*.properties.$current_url,*.properties.cart.size,*.timestamp,*.distinct_id,event`,
		`1,$pageview,https://a.example/x,2,2025-03-01 10:00:00+00:00,ann,$pageview`),
		want: []string{"10:00:00 event=page_view page=/x user=ann id=1 platform=web cart.size:2"}},
	{name: "a map makes a plain file of it", format: "jsonl", options: format.Options{Map: map[string]string{"id": "uuid"}},
		text: lines(`{"uuid":"1","event":"$pageview","distinct_id":"v","timestamp":"2025-03-01T10:00:00Z","properties":{}}`),
		want: []string{"10:00:00 event=$pageview user=v id=1"}},
	{name: "segment", format: "segment", text: lines(
		`{"type":"screen","messageId":"1","anonymousId":"v","name":"Home","timestamp":"2025-03-01T10:00:00Z",
			"sentAt":"2025-03-01T11:00:00Z","context":{"os":{"name":"iOS"},"userAgent":"Feeds/1.0 CFNetwork/1 Darwin/23"}}`,
		`{"type":"identify","messageId":"2","anonymousId":"v","userId":"ann","receivedAt":"2025-03-01T10:01:00Z",
			"traits":{"plan":"pro"}}`),
		want: []string{
			"10:00:00 event=page_view page=Home id=1 platform=ios os=iOS", "10:01:00 user=ann id=2 identifies v [{plan pro}]",
		}},
	{name: "segment's warehouse", format: "segment", text: lines(
		`id,user_id,anonymous_id,received_at,timestamp,event,event_text,context_page_path,context_locale,path,plan`,
		`1,ann,v,2025-03-01 11:00:00,2025-03-01 10:00:00 UTC,signed_up,Signed Up,/join,en,,pro`,
		`2,NULL,v,2025-03-01 11:00:00,2025-03-01 10:01:00,,,/a,en,/a,`,
		`3,ann,v,2025-03-01 11:00:00,2025-03-01 10:02:00,,,/a,en,,pro`),
		want: []string{
			"10:00:00 event=Signed Up page=/join user=ann id=1 plan:pro", "10:01:00 event=page_view page=/a id=2 path:/a",
			"10:02:00 user=ann id=3 identifies v [{plan pro}]",
		}},
	{name: "sensors", format: "sensors", text: lines(
		`{"type":"track","event":"$AppViewScreen","distinct_id":"d","time":1740823200000,"lib":{},
			"properties":{"$os":"Android","$url":"com.shop.CartActivity"}}`,
		`{"type":"track_id_bind","event":"$BindID","distinct_id":"ann","time":1740823200000,"lib":{},"properties":{},
			"identities":{"$identity_login_id":"ann","$identity_android_id":"d"}}`),
		want: []string{
			"10:00:00 event=page_view page=com.shop.CartActivity user=d platform=android os=Android",
			"10:00:00 user=ann identifies  []", "10:00:00 user=ann identifies d []",
		}},
}

func TestVendorsExports(t *testing.T) {
	for _, example := range vendorExamples {
		t.Run(example.name, func(t *testing.T) {
			name, got := readAll(t, example.text, example.options)
			assert.Equal(t, example.format, name)
			assert.Equal(t, example.want, got)
		})
	}
}
