package web

import (
	"cmp"
	"strings"

	"footfall/etl/collect"
)

// Setup is the data of the page that explains how to send events.
type Setup struct {
	// Key is empty unless it was made just now.
	Key  string
	Ways []Way
}

// Arrivals is the data of the list of the latest live events.
type Arrivals struct {
	*Page
	List []collect.Arrival
}

// Way is one way of sending events.
type Way struct {
	Title string
	Steps []SetupStep
}

// SetupStep is a sentence in English, and the code that it is about.
type SetupStep struct{ Text, Code string }

// NewSetup fills in the snippets for the page's project.
func NewSetup(page *Page, key string) Setup {
	fill := strings.NewReplacer("$HOST", page.Address, "$KEY", cmp.Or(key, "YOUR_WRITE_KEY"), "$PROJECT",
		page.Project.Name).Replace
	const sameCalls = "Change the address and the key. Every call stays as it is."
	return Setup{Key: key, Ways: []Way{
		{"Website", []SetupStep{
			{"Add this to every page. It counts page views, also in single-page apps.", fill(`<script>window.footfall ||= (...a) => (footfall.q ||= []).push(a)</script>
<script defer src="$HOST/script.js"
  data-key="$KEY"></script>`)},
			{"Send your own events, and say who has signed in or out.", `footfall("track", "cart_add", { item: "sku-1", value: 19.9 });
footfall("identify", "user-42", { plan: "pro" });
footfall("reset");`},
		}},
		{"Mixpanel", []SetupStep{
			{sameCalls, fill("mixpanel.init(\"$KEY\", {\n  api_host: \"$HOST\",\n});")},
		}},
		{"Amplitude", []SetupStep{
			{sameCalls, fill("amplitude.init(\"$KEY\", {\n  serverUrl: \"$HOST/2/httpapi\",\n  fetchRemoteConfig: false,\n});")},
		}},
		{"PostHog", []SetupStep{
			{sameCalls, fill("posthog.init(\"$KEY\", {\n  api_host: \"$HOST\",\n});")},
			{"On a server:", fill("new PostHog(\"$KEY\", {\n  host: \"$HOST\",\n});")},
		}},
		{"Twilio Segment", []SetupStep{
			{sameCalls, fill("AnalyticsBrowser.load({\n  writeKey: \"$KEY\",\n  cdnURL: \"$HOST\",\n});")},
			{"On a server:", fill("new Analytics({\n  writeKey: \"$KEY\",\n  host: \"$HOST\",\n});")},
		}},
		{
			"Sensors Analytics", []SetupStep{
				{"Use this as the server URL. Every call stays as it is.", fill("$HOST/sa?token=$KEY")},
			},
		},
		{"HTTP API", []SetupStep{{"Send one JSON object a line, with the same fields as a file.", fill(`curl $HOST/api/v1/projects/$PROJECT/events \
  -H "Authorization: Bearer $KEY" \
  --data-binary '{"user": "user-42", "event": "sign_up"}'`)}}},
	}}
}
