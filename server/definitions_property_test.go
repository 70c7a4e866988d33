package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// twins makes the same random events twice: as they were sent, and as if the sender had applied the definitions. There
// the computed Source is the browser and the computed Size the property size.
func twins(seed uint64, engaged string) (sent, applied []schema.Event) {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1500 {
		plan, cart := pick("free", "pro", "team"), random.IntN(200)
		e := schema.Event{
			Time: storetest.At("2025-06-01 00:00:00").Add(time.Duration(random.IntN(12)*24*60+random.IntN(180)) * time.Minute),
			User: fmt.Sprint("u", random.IntN(60)), Channel: pick("cpc", "ads", "seo", "email", ""), OS: pick("ios", "android"),
			Name: pick("view", "view", "page_view", "signup", "Signed Up", "purchase"), Value: int64(cart) * 1e6, HasValue: true,
			Props: []schema.Prop{{Name: pick("plan", "Plan"), Value: plan}, {Name: "cart", Value: fmt.Sprint(cart)}},
		}
		if e.Name == "page_view" {
			e.Page = pick("/", "/pricing")
		}
		sent = append(sent, e)

		e.Props = []schema.Prop{{Name: "plan", Value: plan}, {Name: "size", Value: []string{"small", "large"}[cart/100]}}
		if e.Browser = e.Channel; e.Channel == "cpc" || e.Channel == "ads" {
			e.Browser = "paid"
		}
		if e.Name == "Signed Up" {
			e.Name = "signup"
		}
		if engaged != "" && (e.Name == "view" && plan == "pro" || e.Name == "signup" && (e.OS == "ios" || cart < 50)) {
			e.Name = engaged
		}
		applied = append(applied, e)
	}
	return sent, applied
}

func TestDefinitionsGiveTheNumbersOfEventsThatWereSentThatWay(t *testing.T) {
	t.Parallel()
	sent, merged := twins(7, "")
	_, renamed := twins(7, "Engaged")
	s := servertest.Start(t, sent...)
	define(t, s,
		"/events", `{"name":"Signed Up","merged_into":"signup"}`, "/properties", `{"name":"prop.Plan","merged_into":"prop.plan"}`,
		"/custom-events", `{"name":"Engaged","parts":[{"events":["view"],"filters":["prop.plan:eq:pro"]},
			{"events":["signup"],"any":["os:eq:ios","prop.cart:lt:50"]}]}`,
		"/computed-properties", `{"name":"Source","fallback":"channel","groups":[{"name":"paid","filters":["channel:in:cpc,ads"]}]}`,
		"/computed-properties", `{"name":"Size","otherwise":"large","groups":[{"name":"small","filters":["prop.cart:lt:100"]}]}`)

	written := strings.NewReplacer("computed.Source", "browser", "computed.Size", "prop.size")
	compare := func(twin *servertest.Server, questions ...string) {
		for _, question := range questions {
			rows := func(s *servertest.Server, question string) []string {
				name, parameters, _ := strings.Cut(question, "?")
				csv := s.Get("/api/v1/projects/{project}/reports/" + name + ".csv?from=2025-06-02&to=2025-06-11&" + parameters)
				return slices.Sorted(slices.Values(strings.Split(written.Replace(strings.TrimSpace(csv)), "\n")[1:]))
			}
			want := rows(twin, written.Replace(question))
			require.NotEmpty(t, want, question)
			assert.Equal(t, want, rows(s, question), question)
		}
	}
	compare(servertest.Start(t, merged...),
		"trends?by=event", "trends?by=event&measure=users&interval=week", "trends?event=signup&by=prop.plan&first=true",
		"trends?filter=event:ne:signup&by=computed.Source,computed.Size", "trends?filter=event:contains:sign",
		"trends?measure=distinct&field=event", "trends?measure=users&any=computed.Size:eq:small&any=prop.plan:eq:team",
		"active?by=computed.Source", "active?filter=computed.Size:eq:large", "active?filter=computed.Source:ne:paid&interval=week",
		"retention?start=signup&return=signup&by=computed.Source", "lifecycle?filter=computed.Source:eq:paid",
		"funnel?step=view&step=signup&window=3d&by=computed.Size&hold=prop.plan",
		"funnel?step=page_view&step=purchase&exclude=signup&window=7d&by=computed.Source",
		"paths?over=events&depth=3", "paths?over=events&start=signup&filter=computed.Source:eq:paid",
		"visits?by=computed.Source", "visits?filter=event:eq:signup", "stickiness?filter=prop.plan:eq:pro",
		"orders?by=computed.Source", "orders?filter=computed.Source:eq:paid&interval=day",
		"repurchase?by=computed.Source", "revenue?filter=computed.Source:eq:paid")
	compare(servertest.Start(t, renamed...),
		"trends?event=Engaged&event=page_view&measure=sum&by=os", "trends?event=Engaged&measure=users&by=times&interval=none",
		"trends?event=Engaged&first=true&event2=purchase&formula=A/B", "trends?filter=event:not_in:Engaged,page_view",
		"active?filter=event:eq:Engaged", "visits?filter=event:eq:Engaged", "visits?filter=event:ne:Engaged",
		"retention?start=Engaged&return=purchase", "retention?kind=active&return=Engaged&by=computed.Source",
		"funnel?step=Engaged&step=page_view|Engaged&step=purchase&window=7d", "funnel?step=page_view&step=purchase&exclude=Engaged&window=7d",
		"paths?over=events&start=Engaged&depth=2", "trends?segment=event:eq:Engaged&segment=computed.Source:eq:paid&measure=users")
}
