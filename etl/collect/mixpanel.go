package collect

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
)

// Mixpanel is the protocol of Mixpanel's routes for events, profiles and groups.
var Mixpanel = &Protocol{
	name: "mixpanel", vendor: format.Mixpanel, unwrap: unwrapMixpanel, key: mixpanelKey, answer: answerMixpanel,
	clock: func(r *request, _, _ jsontree.Tree, stamp time.Time) time.Time {
		return r.notFarAhead(r.correct(stamp, r.sentAt))
	},
}

// betweenLines cannot match inside one JSON value, where a comma stands between objects and no string has a line end.
var betweenLines = regexp.MustCompile(`}\s*\n\s*{`)

func unwrapMixpanel(sent *http.Request, r *request, memory *allowance) error {
	query := sent.URL.Query()
	if r.setSentAt(query.Get("_")); query.Get("ip") == "0" { // the SDK is set to keep the address private
		r.ip = ""
	}
	if !isJSON(r.body) {
		return r.unwrapData(formOf(sent, r).Get("data"), memory)
	}
	if r.body = bytes.TrimSpace(r.body); r.body[0] == '{' { // an import may be JSON lines
		r.body = fmt.Appendf(nil, "[%s]", betweenLines.ReplaceAll(r.body, []byte("},{")))
	}
	return nil
}

// mixpanelKey looks wherever Mixpanel has a token or a secret, since a caller may have changed only one of them.
func mixpanelKey(r *http.Request, _ jsontree.Tree, items []jsontree.Tree) string {
	user, password, _ := r.BasicAuth()
	keys := []string{user, password, bearerKey(r), r.URL.Query().Get("api_key"), r.URL.Query().Get("token")}
	for _, item := range items[:min(len(items), 1)] {
		keys = append(keys, cmp.Or(item.Text("properties", "token"), item.Text("$token")))
	}
	for _, key := range keys {
		if strings.HasPrefix(key, "ffw_") {
			return key
		}
	}
	return cmp.Or(keys...)
}

func answerMixpanel(r *http.Request, items []jsontree.Tree) []byte {
	switch query := r.URL.Query(); {
	case query.Get("img") == "1":
		return nil
	case query.Get("verbose") == "1":
		return []byte(`{"status":1,"error":null}`)
	case strings.Contains(r.URL.Path, "/import") && !query.Has("verbose"):
		return fmt.Appendf(nil, `{"code":200,"num_records_imported":%d,"status":"OK"}`, len(items))
	}
	return []byte("1")
}
