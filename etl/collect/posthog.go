package collect

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
)

// PostHog is the capture protocol of posthog-js and the older server and mobile SDKs.
var PostHog = &Protocol{
	name: "posthog", vendor: format.PostHog, unwrap: unwrapPostHog, key: postHogKey, clock: postHogClock,
	answer: always(`{"status":"Ok"}`),
}

// PostHogV1 differs in answering for each event.
var PostHogV1 = &Protocol{name: PostHog.name, unwrap: unwrapPostHog, key: postHogKey, answer: postHogResults}

// Batch is for the route that PostHog and Amplitude share, where the body tells them apart.
var Batch = &Protocol{name: PostHog.name, unwrap: unwrapPostHog}

func batchProtocol(document jsontree.Tree) *Protocol {
	if Amplitude.batch(document).Is(jsontree.Array) && document.Get("event") == nil {
		return Amplitude
	}
	return PostHog
}

func unwrapPostHog(sent *http.Request, r *request, memory *allowance) error {
	query := sent.URL.Query()
	r.setSentAt(cmp.Or(sent.Header.Get("PostHog-Request-Timestamp"), query.Get("sent_at"), query.Get("_")))
	if isJSON(r.body) {
		return nil
	}
	return r.unwrapData(formOf(sent, r).Get("data"), memory)
}

func postHogKey(r *http.Request, document jsontree.Tree, items []jsontree.Tree) string {
	key := bearerKey(r)
	for _, holder := range append([]jsontree.Tree{document}, items[:min(len(items), 1)]...) {
		key = cmp.Or(key, holder.Text("api_key"), holder.Text("token"), holder.Text("properties", "token"))
	}
	return key
}

func postHogResults(_ *http.Request, items []jsontree.Tree) []byte {
	results := map[string]json.RawMessage{}
	for _, item := range items {
		results[item.Text("uuid")] = json.RawMessage(`{"result":"ok"}`)
	}
	answer, _ := json.Marshal(map[string]any{"results": results})
	return answer
}

func postHogClock(r *request, document, item jsontree.Tree, stamp time.Time) time.Time {
	if offset := item.Text("offset"); offset != "" {
		millis, _ := strconv.ParseFloat(offset, 64)
		return r.received.Add(-time.Duration(max(millis, 0)) * time.Millisecond)
	}
	if !document.True("historical_migration") {
		stamp = r.correct(stamp,
			cmp.Or(document.Text("sent_at"), item.Text("sent_at"), r.sentAt, document.Text("created_at")))
	}
	return r.notFarAhead(stamp)
}
