package format_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/format"
)

// enriched is a line of Snowplow's TSV, with cells by their place.
func enriched(cells map[int]string) string {
	line := make([]string, 131)
	line[3], line[124] = "2025-03-01 10:00:09.000", "2025-03-01 10:00:00.000"
	for place, text := range cells {
		line[place] = text
	}
	return strings.Join(line, "\t")
}

func described(schema, data string) string {
	return `{"schema":"iglu:` + schema + `/jsonschema/1-0-0","data":` + data + "}"
}

func contexts(entities ...string) string {
	return described("com.snowplowanalytics.snowplow/contexts", "["+strings.Join(entities, ",")+"]")
}

func unstruct(schema, data string) string {
	return described("com.snowplowanalytics.snowplow/unstruct_event", described(schema, data))
}

const ecommerce = "com.snowplowanalytics.snowplow.ecommerce/"

var fileVendorExamples = []example{
	{name: "ga4", format: "ga4", text: lines(
		`{"event_timestamp":"1740823200000000","event_name":"page_view","user_id":null,"user_pseudo_id":"1.1",
			"event_params":[{"key":"ga_session_id","value":{"string_value":null,"int_value":"11"}},
			{"key":"page_location","value":{"string_value":"https://a.example/x?utm_medium=cpc"}}],
			"device":{"operating_system":"Macintosh","operating_system_version":"Macintosh Intel 10.15",
			"mobile_brand_name":"Google","web_info":{"browser":"Chrome"}},"geo":{"country":"Spain","city":"(not set)"},
			"traffic_source":{"source":"Google"},"platform":"WEB","items":[],"ecommerce":{"transaction_id":"(not set)"}}`,
		`{"event_timestamp":1740823200000000,"event_name":"purchase","user_id":"ann","user_pseudo_id":"1.1",
			"batch_event_index":"2","event_params":[{"key":"value","value":{"int_value":1}},
			{"key":"ga_session_number","value":{"int_value":2}}],"traffic_source":{"source":"google"},
			"user_properties":[{"key":"plan","value":{"set_timestamp_micros":"1","string_value":"pro"}},
			{"key":"first_open_time","value":{"int_value":1}}],
			"ecommerce":{"purchase_revenue":25.500000000000004,"transaction_id":"t1"},"items":[{"item_id":"pen"}]}`,
		`{"event_timestamp":1740823200000000,"event_name":"refund","user_id":"ann","event_params":[],
			"ecommerce":{"refund_value":5,"transaction_id":"t1"}}`,
		`{"event_timestamp":1740823200000000,"event_name":"screen_view","user_pseudo_id":"d","platform":"IOS",
			"event_params":[{"key":"firebase_screen_class","value":{"string_value":"Home"}}],"app_info":{"version":"2.1"},
			"session_traffic_source_last_click":{"manual_campaign":{"source":"Mail"}}}`,
		`{"event_timestamp":1740823200000000,"event_name":"first_open","user_pseudo_id":"d","event_params":[]}`,
		`{"event_timestamp":1740823200000000,"event_name":"in_app_purchase","user_pseudo_id":"d",
			"event_params":[{"key":"value","value":{"int_value":"990000"}}]}`,
		`{"event_timestamp":1740823200000000,"event_name":"page_view","user_pseudo_id":null,
			"privacy_info":{"analytics_storage":"No"}}`),
		want: []string{
			`10:00:00 event=page_view page=/x session=11 platform=web os=mac os x os_version=10.15 channel=google country=Spain browser=Chrome utm_medium:cpc`,
			`10:00:00.002 event=purchase item=pen user=ann value=25500000 value:1 ga_session_number:2 transaction_id:t1 items:[{"item_id":"pen"}]`,
			`10:00:00 event=refund user=ann value=5000000 transaction_id:t1`,
			`10:00:00 event=page_view page=Home platform=ios version=2.1 channel=mail firebase_screen_class:Home`,
			`10:00:00 event=install`,
			`10:00:00 event=in_app_purchase value=990000 value:990000`,
			`without consent`,
		}},
	{name: "ga4 as a table", format: "ga4", text: lines(
		`event_date,event_timestamp,event_name,user_pseudo_id,ga_session_id,geo.country,event_params`,
		`20250301,1740823200000000,sign_up,1.1,11,Spain,
			"{""event_params"":[{""key"":""method"",""value"":{""string_value"":""mail""}}]}"`),
		want: []string{
			`10:00:00 event=sign_up session=11 country=Spain method:mail`,
		}},
	{name: "snowplow", format: "snowplow", text: strings.Join([]string{
		enriched(map[int]string{1: "web", 5: "page_view", 6: "e1", 15: "v", 16: "2", 18: "NO", 29: "https://a.example/x",
			30: `"Big" sale`, 48: "Mail", 123: "s", 126: "page_view",
			52: contexts(described("com.acme/user", `{"plan":"pro"}`), described("org.w3/PerformanceTiming", `{"a":1}`))}),
		enriched(map[int]string{5: "struct", 12: "ann", 15: "v", 53: "video", 54: "play", 57: "2.5", 126: "event"}),
		enriched(map[int]string{5: "unstruct", 15: "v", 58: unstruct("com.acme/sign_up", `{"method":"mail"}`)}),
		enriched(map[int]string{5: "unstruct", 15: "v", 126: "snowplow_ecommerce_action",
			58: unstruct(ecommerce+"snowplow_ecommerce_action", `{"type":"transaction"}`),
			52: contexts(described(ecommerce+"product", `{"id":"a"}`), described(ecommerce+"product", `{"id":"b"}`),
				described(ecommerce+"transaction", `{"transaction_id":"t1","revenue":7}`))}),
		enriched(map[int]string{5: "transaction", 15: "v", 59: "t2", 61: "9.90", 108: "EUR"}),
		enriched(map[int]string{5: "transaction_item", 15: "v", 67: "t2", 68: "pen", 71: "3.30", 72: "3"}),
		enriched(map[int]string{5: "page_view", 15: "b", 29: "https://a.example/", 77: crawler}),
		"cut\toff\n"}, "\n"),
		want: []string{
			`10:00:00 event=page_view page=/x session=s id=e1/3cum1j9cmncdm platform=web channel=mail country=NO ` +
				`page_title:"Big" sale com_acme_user.plan:pro utm_source:Mail`,
			`10:00:00 event=play user=ann value=2500000 se_category:video`, `10:00:00 event=sign_up method:mail`,
			`10:00:00 event=purchase value=7000000 products:[{"id":"a"},{"id":"b"}] transaction_id:t1 revenue:7`,
			`10:00:00 event=purchase value=9900000 order_id:t2 currency:EUR`,
			`10:00:00 event=transaction_item item=pen value=9900000 quantity:3 order_id:t2`,
			`bots`, `the line does not have the 131 columns of an event of snowplow`,
		}},
	{name: "snowplow's JSON", format: "snowplow", text: lines(
		`{"platform":"mob","collector_tstamp":"2025-03-01T10:00:00Z","event":"unstruct","event_id":null,
			"event_name":"screen_view","unstruct_event_com_snowplowanalytics_mobile_screen_view_1":{"name":"Home"},
			"contexts_com_snowplowanalytics_snowplow_client_session_1":[{"user_id":"d","session_id":"s"}],
			"contexts_com_snowplowanalytics_snowplow_mobile_context_1_0_3":[{"osType":"ios"}]}`,
		`{"collector_tstamp":"2025-03-01T10:00:00Z","event_name":"snowplow_ecommerce_action","domain_userid":"v",
			"unstruct_event_com_snowplowanalytics_snowplow_ecommerce_snowplow_ecommerce_action_1":{"type":"refund"},
			"contexts_com_snowplowanalytics_snowplow_ecommerce_refund_1":[{"transaction_id":"t1","refund_amount":2}]}`),
		want: []string{
			`10:00:00 event=page_view page=Home session=s platform=ios os=ios`,
			`10:00:00 event=refund value=2000000 transaction_id:t1 refund_amount:2`,
		}},
	{name: "umami", format: "umami", text: lines(
		`website_id,session_id,visit_id,event_id,hostname,browser,os,country,url_path,url_query,referrer_domain,
			event_type,event_name,distinct_id,created_at`,
		`w,v,s,e1,a.example,chrome,Windows 10,DE,/#/cart,utm_source=Mail,,1,,\N,2025-03-01 10:00:00`,
		`w,v,s,e2,a.example,ios,iOS,DE,/x,,search.example,2,sign_up,ann,2025-03-01 10:01:00`),
		want: []string{
			`10:00:00 event=page_view page=/#/cart session=s id=e1 platform=web os=windows os_version=10 channel=mail country=DE browser=Chrome hostname:a.example utm_source:Mail`,
			`10:01:00 event=sign_up page=/x referrer=https://search.example user=ann session=s id=e2 platform=web os=iOS channel=search.example country=DE browser=Mobile Safari hostname:a.example`,
		}},
	{name: "umami's session data", format: "umami", text: lines(
		`website_id,session_id,data_key,string_value,number_value,date_value,data_type,distinct_id,created_at`,
		`w,v,seats,20.0000,20.0000,\N,2,ann,2025-03-01 10:00:00`),
		want: []string{
			`10:00:00 user=ann identifies v [{seats 20}]`,
		}},
}

func TestExportsOfToolsWithoutLiveCalls(t *testing.T) {
	for _, example := range fileVendorExamples {
		t.Run(example.name, func(t *testing.T) {
			name, got := readAll(t, example.text, format.Options{})
			assert.Equal(t, example.format, name)
			assert.Equal(t, example.want, got)
		})
	}
}
