package collect

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/valyala/fastjson"

	"footfall/store"
)

// Sensors is the protocol of Sensors Analytics' SDKs.
var Sensors = register(&Protocol{
	name: "sensors", unwrap: unwrapSensors, items: batchItems, answer: always(`{}`), read: readSensors,
	key: func(r *http.Request, _ *fastjson.Value, _ []*fastjson.Value) string {
		return r.URL.Query().Get("token")
	},
})

func unwrapSensors(sent *http.Request, r *request, memory *allowance) (err error) {
	form, _ := url.ParseQuery(string(r.body))
	if len(r.body) == 0 {
		form = sent.URL.Query()
	}
	if packing := form.Get("gzip"); packing == "9" || packing == "13" {
		return refuse(http.StatusBadRequest, "the events are encrypted (gzip=%s); turn the SDK's encryption off and use HTTPS", packing)
	}
	r.body, err = memory.decode(cmp.Or(form.Get("data_list"), form.Get("data")))
	return err
}

var sensorsFields = sdkFields(map[string]string{
	"$event_session_id": "session", "$os": "os", "$os_version": "os_version", "$browser": "browser", "$app_version": "version",
	"$manufacturer": "device_brand", "$model": "device_model", "$screen_name": "page", "$url": "url", "$referrer": "referrer",
	"$utm_source": "channel", "$country": "country", "$province": "region", "$city": "city", "$ip": "ip", "$user_agent": "agent",
})

func readSensors(in *intake, _, item *fastjson.Value) (err error) {
	e, properties, sentAt := &in.event, item.Get("properties"), text(item, "_flush_time")
	if item.GetBool("time_free") || properties.GetBool("$time_free") {
		sentAt = ""
	}
	if e.Time, err = in.clientTime(text(item, "time"), sentAt); err != nil {
		return err
	}
	id := text(item, "distinct_id")
	e.User, e.Anonymous = text(item, "login_id"), text(item, "anonymous_id")
	if properties.GetBool("$is_login_id") {
		e.User = cmp.Or(e.User, id)
	} else if e.User == "" {
		e.User, e.Anonymous = id, id
	}
	switch kind := text(item, "type"); kind {
	case "track":
	case "track_signup":
		e.User, e.Anonymous = id, cmp.Or(text(item, "original_id"), text(item, "anonymous_id"))
		return in.identify()
	case "profile_set":
		in.addTraits(&in.traits, properties)
		return in.identify()
	case "profile_set_once":
		in.addTraits(&in.traitsOnce, properties)
		return in.identify()
	case "profile_unset":
		properties.GetObject().Visit(func(name []byte, _ *fastjson.Value) { in.traits = append(in.traits, store.Prop{Name: string(name)}) })
		return in.identify()
	case "item_set", "item_delete":
		return nil
	default:
		return fmt.Errorf("records of the type %.40q are not supported", kind)
	}
	if e.Name = text(item, "event"); e.Name == "$pageview" || e.Name == "$AppViewScreen" || e.Name == "$MPViewScreen" {
		e.Name = store.PageView
	}
	if trackID := text(item, "_track_id"); trackID != "" { // too short to be an id by itself
		e.ID = trackID + "/" + text(item, "time") + "/" + id + "/" + e.Name
	}
	in.addProperties(properties, sensorsFields, nil)
	return in.track()
}
