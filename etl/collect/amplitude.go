package collect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
)

// Amplitude is the protocol of Amplitude's HTTP V2 and batch APIs.
var Amplitude = &Protocol{
	name: "amplitude", vendor: format.Amplitude, list: "events", key: amplitudeKey,
	answer: func(r *http.Request, items []jsontree.Tree) []byte {
		return fmt.Appendf(nil, `{"code":200,"events_ingested":%d,"payload_size_bytes":%d,"server_upload_time":%d}`,
			len(items), max(r.ContentLength, 0), time.Now().UnixMilli())
	},
	clock: func(r *request, document, _ jsontree.Tree, stamp time.Time) time.Time {
		return r.notFarAhead(r.correct(stamp, document.Text("client_upload_time")))
	},
}

// The protocols of Amplitude's forms, which change users and groups.
var (
	AmplitudeIdentify      = amplitudeForm("identify")
	AmplitudeGroupIdentify = amplitudeForm("groupidentify")
)

func amplitudeForm(kind string) *Protocol {
	return &Protocol{
		name: "amplitude/" + kind, vendor: format.Amplitude, list: "events", unwrap: unwrapIdentification,
		key: amplitudeKey, answer: always("success"),
	}
}

// unwrapIdentification gives a form the shape of a batch.
func unwrapIdentification(sent *http.Request, r *request, _ *allowance) error {
	form := formOf(sent, r)
	list := strings.TrimSpace(form.Get("identification"))
	if !isJSON([]byte(list)) {
		return refuse(http.StatusBadRequest, "the request holds no form with api_key and identification")
	}
	if list[0] == '{' {
		list = "[" + list + "]"
	}
	key, err := json.Marshal(form.Get("api_key"))
	r.body = fmt.Appendf(nil, `{"api_key":%s,"events":%s}`, key, list)
	return err
}

func amplitudeKey(_ *http.Request, document jsontree.Tree, _ []jsontree.Tree) string {
	return document.Text("api_key")
}
