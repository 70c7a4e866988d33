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
	{name: "mixpanel", format: "mixpanel", text: lines(
		`{"event":"$mp_web_page_view","properties":{"time":1740823200,"distinct_id":"$device:d","$device_id":"d",
			"$current_url":"https://a.example/x","$referrer":"$direct","mp_country_code":"NO","mp_processing_time_ms":1}}`,
		`{"event":"$identify","properties":{"time":1740823260000,"$identified_id":"ann","$anon_id":"d"}}`,
		`{"event":"$ae_iap","properties":{"time":1740823320,"distinct_id":"other","$distinct_id_before_identity":"ann",
			"$user_id":"ann","$device_id":"d","$ae_iap_price":"1.10","$ae_iap_quantity":3,"$ae_iap_name":"gem"}}`,
		`{"event":"$ae_first_open","properties":{"time":1740823380,"distinct_id":"e","$os":"iOS","$duration":1.5}}`),
		want: []string{
			"10:00:00 event=page_view page=/x user=d platform=web country=NO mp_country_code:NO",
			"10:01:00 user=ann identifies d []",
			"10:02:00 event=$ae_iap item=gem user=ann value=3300000 $ae_iap_price:1.10 $ae_iap_quantity:3 quantity:3",
			"10:02:00 user=ann identifies other []", "10:03:00 event=install user=e platform=ios os=iOS duration=1500",
		}},
	{name: "mixpanel's list of events", format: "mixpanel", text: lines(
		`Event Name,Time,Distinct ID,Operating System,plan`, `Signed Up,1740823200.25,ann,Windows,pro`),
		want: []string{"10:00:00.25 event=Signed Up user=ann os=Windows plan:pro"}},
	{name: "mixpanel's profiles", format: "mixpanel", text: lines(
		`{"$distinct_id":"ann","$properties":{"$last_seen":"2025-03-01T10:00:00","$name":"Ann","$os":"iOS","plan":"pro",
			"$transactions":[{"$amount":-5}]}}`,
		`{"page":0,"results":[{"$distinct_id":"bob","$properties":{"$last_seen":"2025-03-01T10:01:00","plan":"free"}},
			{"$distinct_id":"$device:d","$properties":{"$last_seen":"2025-03-01T10:02:00"}}]}`),
		want: []string{
			"10:00:00 user=ann identifies ann [{name Ann} {plan pro}]", "10:00:00 event=$transaction user=ann value=-5000000",
			"10:01:00 user=bob identifies bob [{plan free}]", "10:02:00 user=d identifies d []",
		}},
	{name: "mixpanel's table of profiles", format: "mixpanel", text: lines(
		`$distinct_id,$email,$last_seen,plan`, `ann,ann@a.example,2025-03-01T10:00:00,`),
		want: []string{"10:00:00 user=ann identifies ann [{email ann@a.example}]"}},
	{name: "amplitude", format: "amplitude", text: lines(
		`{"uuid":"u1","amplitude_id":1,"event_id":1,"user_id":null,"device_id":"d","session_id":-1,"platform":"Web",
			"os_name":"Chrome","os_version":"130","device_family":"Mac","event_time":"2025-03-01 10:00:00.123000",
			"event_type":"[Amplitude] Page Viewed","event_properties":{"[Amplitude] Page URL":"https://a.example/x"}}`,
		`{"uuid":"u2","amplitude_id":1,"event_id":1,"user_id":"ann","device_id":"e","session_id":17,"platform":"iOS",
			"os_name":"ios","version_name":"2.0","event_time":"2025-03-01 10:01:00","event_type":"revenue_amount",
			"groups":{"company":["acme"]},"event_properties":{"$price":2.5,"$quantity":2,"$revenueType":"refund"}}`),
		want: []string{
			"10:00:00.123 event=page_view page=/x id=u1 platform=web os=mac os x browser=Chrome " +
				"[Amplitude] Page URL:https://a.example/x",
			"10:01:00 event=revenue_amount user=ann session=17 id=u2 platform=ios os=ios version=2.0 value=-5000000 " +
				"$price:2.5 $revenueType:refund group.company:acme quantity:2",
		}},
	{name: "amplitude's table", format: "amplitude", text: lines(
		`EVENT_ID,UUID,USER_ID,DEVICE_ID,EVENT_TIME,EVENT_TYPE,EVENT_PROPERTIES,USER_PROPERTIES`,
		`1,u1,,d,2025-03-01 10:00:00,open,"{""a"":1}",{}`, `2,u2,ann,d,2025-03-01 10:01:00,$identify,{},"{""plan"":""pro""}"`),
		want: []string{"10:00:00 event=open id=u1 a:1", "10:01:00 user=ann identifies d [{plan pro}]"}},
	{name: "amplitude's table in words", format: "amplitude", text: lines(
		`Amplitude ID,User ID,Device ID,Event ID,Session ID,Event Time,Event Type,Event Properties,`+
			`Library,Shelf,Shelf.row`,
		`7,ann,d,1,-1,2025-03-01 10:00:00,[Amplitude] Page Viewed,"{""[Amplitude] Page Path"":""/a""}",ts,,`,
		`8,,e,1,17,2025-03-01 10:01:00,revenue_amount,"{""$revenue"":3}",ts,top,2`),
		want: []string{"10:00:00 event=page_view page=/a user=ann [Amplitude] Page Path:/a",
			"10:01:00 event=revenue_amount session=17 value=3000000 Shelf:top Shelf.row:2 $revenue:3"}},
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
