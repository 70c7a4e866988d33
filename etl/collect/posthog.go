package collect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// PostHog is the capture protocol of posthog-js and the older server and mobile SDKs.
var PostHog = &Protocol{
	name: "posthog", unwrap: unwrapPostHog, key: postHogKey, answer: always(`{"status":"Ok"}`), read: readPostHog,
}

// PostHogV1 differs in answering for each event.
var PostHogV1 = &Protocol{name: PostHog.name, unwrap: unwrapPostHog, key: postHogKey, answer: postHogResults}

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

func postHogKey(r *http.Request, document jsontree.Tree, items []jsontree.Tree) string {
	key := bearerKey(r)
	for _, holder := range append([]jsontree.Tree{document}, items[:min(len(items), 1)]...) {
		key = cmp.Or(key, holder.Text("api_key"), holder.Text("token"), holder.Text("properties", "token"))
	}
	return key
}

func postHogResults(items []jsontree.Tree) []byte {
	results := map[string]json.RawMessage{}
	for _, item := range items {
		results[item.Text("uuid")] = json.RawMessage(`{"result":"ok"}`)
	}
	answer, _ := json.Marshal(map[string]any{"results": results})
	return answer
}

var postHogProperties = format.Properties(map[string]string{
	"$session_id": "session", "$os": "os", "$os_name": "os", "$os_version": "os_version", "$browser": "browser",
	"$app_version": "version", "$device_manufacturer": "device_brand", "$device_model": "device_model",
	"$screen_name": "page", "$current_url": "url", "$referrer": "referrer", "$ip": "ip", "$raw_user_agent": "user_agent",
}, isPostHogInternal)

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

func readPostHog(in *intake, document, item jsontree.Tree) (err error) {
	e, properties := in.event, item.Get("properties")
	if e.Time, err = postHogTime(in, document, item); err != nil {
		return err
	}
	e.User = cmp.Or(item.Text("distinct_id"), item.Text("$distinct_id"), properties.Text("distinct_id"))
	// Only the browser SDK tells a known id from an anonymous one. Any other may yet be linked.
	if !properties.True("$is_identified") {
		e.Anonymous = e.User
	}
	in.readObjects(format.Traits, properties.Get("$set"), item.Get("$set"))
	in.readObjects(format.TraitsOnce, properties.Get("$set_once"), item.Get("$set_once"))
	if names := properties.Get("$unset"); names.Is(jsontree.Array) {
		for name := range names.All() {
			e.Traits = append(e.Traits, schema.Prop{Name: name.Text()})
		}
	}
	switch e.Name = item.Text("event"); e.Name {
	case "$identify":
		e.Anonymous = properties.Text("$anon_distinct_id")
		return in.identify()
	case "$create_alias", "$merge_dangerously":
		e.Anonymous = properties.Text("alias")
		if e.User == properties.Text("$device_id") { // a browser names the visitor first and the known id second
			e.User, e.Anonymous = e.Anonymous, e.User
		}
		return in.identify()
	case "$set", "$set_once":
		return in.identify()
	case "$groupidentify", "$snapshot", "$$heatmap":
		return nil
	case "$pageview", "$screen":
		e.Name = schema.PageView
	}
	in.readProperties(postHogProperties, properties)
	e.ID = cmp.Or(item.Text("uuid"), properties.Text("$insert_id"))
	e.Session = cmp.Or(item.Text("session_id"), e.Session)
	return in.track()
}

func postHogTime(in *intake, document, item jsontree.Tree) (time.Time, error) {
	received := in.request.received
	if offset := item.Text("offset"); offset != "" {
		millis, _ := strconv.ParseFloat(offset, 64)
		return received.Add(-time.Duration(max(millis, 0)) * time.Millisecond), nil
	}
	sentAt := cmp.Or(document.Text("sent_at"), item.Text("sent_at"), in.request.sentAt, document.Text("created_at"))
	if document.True("historical_migration") {
		sentAt = ""
	}
	at, err := in.clientTime(item.Text("timestamp"), sentAt)
	if at.Sub(received) > 23*time.Hour {
		at = received
	}
	return at, err
}
