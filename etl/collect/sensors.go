package collect

import (
	"cmp"
	"net/http"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
)

// Sensors is the protocol of Sensors Analytics' SDKs.
var Sensors = &Protocol{
	name: "sensors", unwrap: unwrapSensors, vendor: format.Sensors, clock: sensorsClock,
	answer: func(r *http.Request, _ []jsontree.Tree) []byte {
		if r.Method == http.MethodGet {
			return nil
		}
		return []byte(`{}`)
	},
	key: func(r *http.Request, _ jsontree.Tree, _ []jsontree.Tree) string {
		return r.URL.Query().Get("token")
	},
}

func unwrapSensors(sent *http.Request, r *request, memory *allowance) (err error) {
	form := formOf(sent, r)
	if packing := form.Get("gzip"); packing == "9" || packing == "13" {
		return refuse(http.StatusBadRequest,
			"the events are encrypted (gzip=%s); turn the SDK's encryption off and use HTTPS", packing)
	}
	r.body, err = memory.decode(cmp.Or(form.Get("data_list"), form.Get("data")))
	return err
}

func sensorsClock(r *request, _, item jsontree.Tree, stamp time.Time) time.Time {
	if item.True("time_free") || item.True("properties", "$time_free") {
		return stamp
	}
	return r.correct(stamp, item.Text("_flush_time"))
}
