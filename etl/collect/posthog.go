package collect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"footfall/store"
)

// PostHog is the capture protocol of posthog-js and the older server and mobile SDKs.
var PostHog = register(&Protocol{
	name: "posthog", unwrap: unwrapPostHog, items: batchItems, key: postHogKey, answer: always(`{"status":"Ok"}`), read: readPostHog,
})

// PostHogV1 differs in answering for each event.
var PostHogV1 = &Protocol{name: PostHog.name, unwrap: unwrapPostHog, items: batchItems, key: postHogKey, answer: postHogResults}

func unwrapPostHog(sent *http.Request, r *request, memory *allowance) (err error) {
	query := sent.URL.Query()
	r.sentAt = cmp.Or(sent.Header.Get("PostHog-Request-Timestamp"), query.Get("sent_at"), query.Get("_"))
	if r.sentAt = r.sentAt[:min(len(r.sentAt), len(time.RFC3339Nano))]; isJSON(r.body) {
		return nil
	}
	form, _ := url.ParseQuery(string(r.body))
	data := form.Get("data")
	if r.body = []byte(data); !isJSON(r.body) {
		r.body, err = memory.decode(data)
	}
	return err
}

func isJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}

func postHogKey(r *http.Request, document *fastjson.Value, items []*fastjson.Value) string {
	key := bearerKey(r)
	for _, holder := range append([]*fastjson.Value{document}, items[:min(len(items), 1)]...) {
		key = cmp.Or(key, text(holder, "api_key"), text(holder, "token"), text(holder, "properties", "token"))
	}
	return key
}

func postHogResults(items []*fastjson.Value) []byte {
	results := map[string]json.RawMessage{}
	for _, item := range items {
		results[text(item, "uuid")] = json.RawMessage(`{"result":"ok"}`)
	}
	answer, _ := json.Marshal(map[string]any{"results": results})
	return answer
}

var postHogFields = sdkFields(map[string]string{
	"$session_id": "session", "$os": "os", "$os_name": "os", "$os_version": "os_version", "$browser": "browser",
	"$app_version": "version", "$device_manufacturer": "device_brand", "$device_model": "device_model",
	"$screen_name": "page", "$current_url": "url", "$referrer": "referrer", "$ip": "ip", "$raw_user_agent": "agent",
})

// postHogInternals begin the names of properties that describe the SDK's own state, dozens to an event.
var postHogInternals = []string{
	"$set", "$unset", "$sdk_", "$session_", "$window_id", "$insert_id", "$time", "$device_id", "$user_id", "$anon_", "$is_", "$initial_",
	"$process_", "$geoip_", "$config_", "$configured_", "$lib_", "$recording_", "$replay_", "$autocapture_", "$web_vitals_allowed",
	"$web_vitals_enabled", "$exception_capture_", "$dead_clicks_", "$feature_flag_payloads", "$feature_flag_request", "$pageview_id",
}

func isPostHogInternal(name string) bool {
	if name[0] == '$' {
		for _, prefix := range postHogInternals {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
	}
	return name == "token" || name == "distinct_id"
}

func readPostHog(in *intake, document, item *fastjson.Value) (err error) {
	e, properties := &in.event, item.Get("properties")
	if e.Time, err = postHogTime(in, document, item); err != nil {
		return err
	}
	e.User = cmp.Or(text(item, "distinct_id"), text(item, "$distinct_id"), text(properties, "distinct_id"))
	// Only the browser SDK tells a known id from an anonymous one. Any other may yet be linked.
	if !properties.GetBool("$is_identified") {
		e.Anonymous = e.User
	}
	in.addTraits(&in.traits, properties.Get("$set"), item.Get("$set"))
	in.addTraits(&in.traitsOnce, properties.Get("$set_once"), item.Get("$set_once"))
	for _, name := range properties.GetArray("$unset") {
		in.traits = append(in.traits, store.Prop{Name: text(name)})
	}
	switch e.Name = text(item, "event"); e.Name {
	case "$identify":
		e.Anonymous = text(properties, "$anon_distinct_id")
		return in.identify()
	case "$create_alias", "$merge_dangerously":
		e.Anonymous = text(properties, "alias")
		if e.User == text(properties, "$device_id") { // a browser names the visitor first and the known id second
			e.User, e.Anonymous = e.Anonymous, e.User
		}
		return in.identify()
	case "$set", "$set_once":
		return in.identify()
	case "$groupidentify", "$snapshot", "$$heatmap":
		return nil
	case "$pageview", "$screen":
		e.Name = store.PageView
	}
	e.ID, e.Session = cmp.Or(text(item, "uuid"), text(properties, "$insert_id")), text(item, "session_id")
	in.addProperties(properties, postHogFields, isPostHogInternal)
	return in.track()
}

func postHogTime(in *intake, document, item *fastjson.Value) (time.Time, error) {
	received := in.request.received
	if item.Exists("offset") {
		return received.Add(-time.Duration(max(item.GetFloat64("offset"), 0)) * time.Millisecond), nil
	}
	sentAt := cmp.Or(text(document, "sent_at"), text(item, "sent_at"), in.request.sentAt, text(document, "created_at"))
	if document.GetBool("historical_migration") {
		sentAt = ""
	}
	at, err := in.clientTime(text(item, "timestamp"), sentAt)
	if at.Sub(received) > 23*time.Hour {
		at = received
	}
	return at, err
}
