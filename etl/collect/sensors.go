package collect

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Sensors is the protocol of Sensors Analytics' SDKs.
var Sensors = &Protocol{
	name: "sensors", unwrap: unwrapSensors, answer: always(`{}`), read: readSensors,
	key: func(r *http.Request, _ jsontree.Tree, _ []jsontree.Tree) string {
		return r.URL.Query().Get("token")
	},
}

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

var sensorsProperties = format.Properties(map[string]string{
	"$event_session_id": "session", "$os": "os", "$os_version": "os_version", "$browser": "browser", "$app_version": "version",
	"$manufacturer": "device_brand", "$model": "device_model", "$screen_name": "page", "$url": "url", "$referrer": "referrer",
	"$utm_source": "channel", "$country": "country", "$province": "region", "$city": "city",
	"$ip": "ip", "$user_agent": "user_agent",
}, nil)

func readSensors(in *intake, _, item jsontree.Tree) (err error) {
	e, properties, sentAt := in.event, item.Get("properties"), item.Text("_flush_time")
	if item.True("time_free") || properties.True("$time_free") {
		sentAt = ""
	}
	if e.Time, err = in.clientTime(item.Text("time"), sentAt); err != nil {
		return err
	}
	id := item.Text("distinct_id")
	e.User, e.Anonymous = item.Text("login_id"), item.Text("anonymous_id")
	if properties.True("$is_login_id") {
		e.User = cmp.Or(e.User, id)
	} else if e.User == "" {
		e.User, e.Anonymous = id, id
	}
	switch kind := item.Text("type"); kind {
	case "track":
	case "track_signup":
		e.User, e.Anonymous = id, cmp.Or(item.Text("original_id"), item.Text("anonymous_id"))
		return in.identify()
	case "profile_set":
		in.readObjects(format.Traits, properties)
		return in.identify()
	case "profile_set_once":
		in.readObjects(format.TraitsOnce, properties)
		return in.identify()
	case "profile_unset":
		for member := range properties.All() {
			e.Traits = append(e.Traits, schema.Prop{Name: member[0].Key})
		}
		return in.identify()
	case "item_set", "item_delete":
		return nil
	default:
		return fmt.Errorf("records of the type %.40q are not supported", kind)
	}
	if e.Name = item.Text("event"); e.Name == "$pageview" || e.Name == "$AppViewScreen" || e.Name == "$MPViewScreen" {
		e.Name = schema.PageView
	}
	if trackID := item.Text("_track_id"); trackID != "" { // too short to be an id by itself
		e.ID = trackID + "/" + item.Text("time") + "/" + id + "/" + e.Name
	}
	in.readProperties(sensorsProperties, properties)
	return in.track()
}
