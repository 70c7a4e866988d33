//go:build browser

package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"math/rand/v2"

	"github.com/chromedp/chromedp/kb"

	"footfall/query"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

const openEditor = "[data-filter-editor][open] "

// pickField opens an editor and chooses the first field that some text finds.
func pickField(b *servertest.Browser, editor, field string) {
	b.Click(editor + " > summary")
	b.Type(openEditor+"[data-step=field] input", field+kb.Enter)
	b.Until(fmt.Sprintf(`document.querySelector(%q)`, openEditor+"[data-step=value]:not([hidden])"))
}

func choose(b *servertest.Browser, menu, value string) {
	servertest.Eval[bool](b, fmt.Sprintf(`{
		const menu = document.querySelector(%q);
		menu.value = %q;
		["input", "change"].every(type => menu.dispatchEvent(new Event(type, {bubbles: true})));
	}`, menu, value))
}

func operatorsIn(b *servertest.Browser, menu string) string {
	return servertest.Eval[string](b, fmt.Sprintf(`[...document.querySelector(%q).options].map(o => o.value).join(" ")`, menu))
}

func TestBrowserOffersOperatorsByType(t *testing.T) {
	b := servertest.Start(t, fourUsers()...).Browser()
	b.Open("/p/{project}/trends?event=look")
	b.Click("[data-filter-editor] > summary")
	b.Until(`document.querySelector("[data-step=field] .type")`)
	assert.Equal(t, []string{"Number", "List", "Time"}, b.Texts("[data-step=field] .type"))
	assert.Regexp(t, `^price (5|20\.0|100|1e3) Number$`, b.Texts("[data-step=field] .item")[0], "the event's own properties lead")
	b.Screenshot("filter-fields")
	b.Click("[data-filter-editor] > summary")

	pickField(b, "[data-filter-editor]", "price")
	assert.Equal(t, "eq ne in not_in gt gte lt lte between set unset", operatorsIn(b, openEditor+"select"))
	choose(b, openEditor+"select", "between")
	b.Type(openEditor+".bounds > input", "20")
	b.Type(openEditor+".bounds label input", "100")
	b.Screenshot("filter-between")
	b.CheckAccessibility()
	b.Follow(openEditor + ".primary")
	assert.Equal(t, "event=look&filter=prop.price:between:20,100", b.Query())
	assert.Equal(t, []string{"price is between 20 and 100"}, b.Texts("[data-param=filter] .pill"))
	assert.Equal(t, "2", b.Texts(".figures .value")[0])

	b.Open("/p/{project}/trends")
	pickField(b, "[data-filter-editor]", "city")
	assert.Equal(t, "eq ne in not_in contains not_contains starts_with matches not_matches set unset", operatorsIn(b, openEditor+"select"))
	b.Click(openEditor + "[data-back]")
	b.Type(openEditor+"[data-step=field] input", "renews"+kb.Enter)
	b.Until(`document.querySelector(".bounds:not([hidden]) > [type=date]")`)
	choose(b, openEditor+"select", "gte")
	choose(b, openEditor+".bounds > input", "2025-08-01")
	b.Follow(openEditor + ".primary")
	assert.Equal(t, []string{"renews is on or after Aug 1, 2025"}, b.Texts(".pill"))
	assert.Equal(t, "3", b.Texts(".figures .value")[0])
}

func TestBrowserBuildsListsAndAnyOfGroups(t *testing.T) {
	b := servertest.Start(t, fourUsers()...).Browser()
	b.Open("/p/{project}/active")
	pickField(b, "[data-filter-editor]", "city")
	choose(b, openEditor+"select", "in")
	b.Click(openEditor + `.item[value="Washington, D.C."]`)
	b.Type(openEditor+".search input", "Paris, Rome"+kb.Enter)
	b.Click(openEditor + `.chip[value=Rome]`)
	b.Screenshot("filter-list")
	b.CheckAccessibility()
	b.Follow(openEditor + ".primary")
	assert.Equal(t, `filter=city:in:Washington\,+D.C.,Paris`, b.Query())
	assert.Equal(t, []string{"City is one of “Washington, D.C.”, Paris"}, b.Texts(".pill"))
	assert.Equal(t, "2", b.Texts(".figures .value")[0])

	pickField(b, ".alternative", "os")
	b.Follow(openEditor + ".item[value=android]")
	assert.Equal(t, []string{"Any of City is one of “Washington, D.C.”, Paris or OS is android or"}, b.Texts(".any-of"))
	assert.Equal(t, "3", b.Texts(".figures .value")[0])
	pickField(b, "[data-filter-editor]", "price")
	choose(b, openEditor+"select", "lte")
	b.Navigating(func() { b.Type(openEditor+".search input", "20"+kb.Enter) })
	assert.Equal(t, "2", b.Texts(".figures .value")[0])
	b.Screenshot("filter-group")
	b.CheckAccessibility()
	b.Click("[data-toggle-theme]")
	b.Resize(375, 700)
	b.Click(".alternative > summary")
	b.Until(`document.querySelector(".alternative .type")`)
	b.Screenshot("filter-group-phone")
	b.CheckAccessibility()

	b.Follow(".any-of .pill a")
	assert.Equal(t, "filter=prop.price:lte:20&filter=os:eq:android", b.Query(), "a group of one is a plain filter")
}

func TestBrowserFunnelStepsKeepBarsAndGroups(t *testing.T) {
	b := servertest.Start(t, fourUsers()...).Browser()
	b.Open("/p/{project}/funnel?step=look&filter1=os:eq:android")
	b.Click("#add-step summary")
	b.Follow(`#add-step .item[value="a|b"]`)
	pickField(b, "[data-param=filter1] .alternative", "price")
	choose(b, openEditor+"select", "gt")
	b.Navigating(func() { b.Type(openEditor+".search input", "50"+kb.Enter) })
	assert.Equal(t, `step=look&step=a\|b&any1=os:eq:android&any1=prop.price:gt:50`, b.Query())
	assert.Equal(t, []string{"100.0%", "3", "3"}, b.Texts(".figures .value")[:3])
	assert.Equal(t, []string{"look · OS is android or price is above 50", "a|b"}, b.Texts("tbody td:nth-child(2)"))

	assert.Equal(t, []string{"Conversion window 1 day"}, b.Texts("[data-param=window]"))
	b.Click("[data-param=window] summary")
	b.Type("[data-duration] input", "90")
	choose(b, "[data-duration] select", "m")
	b.Screenshot("funnel-group")
	b.CheckAccessibility()
	b.Follow("[data-duration] .primary")
	assert.Equal(t, []string{"Conversion window 90 minutes"}, b.Texts("[data-param=window]"))
	b.Follow("[data-move=down]")
	assert.Equal(t, `any2=os:eq:android&any2=prop.price:gt:50&step=a\|b&step=look&window=90m`, b.Query())
}

func TestBrowserSegmentRulesTakeRangesAndLists(t *testing.T) {
	b := servertest.Start(t, fourUsers()...).Browser()
	b.Open("/p/{project}/segments/new")
	b.Type("[name=title]", "Middling")
	b.Click(".line [data-add=where]")
	choose(b, ".line.where [name=name]", "prop.price")
	assert.Equal(t, "eq ne in not_in gt gte lt lte between set unset", operatorsIn(b, ".line.where [name=operator]"))
	choose(b, ".line.where [name=operator]", "between")
	b.Type(".line.where [name=value]", "5")
	b.Type(".line.where [name=upper]", "100")
	b.Click("[data-add=user]")
	choose(b, ".line.user [name=name]", "city")
	choose(b, ".line.user [name=operator]", "in")
	b.Type(".line.user [name=value]", "Oslo,Wash")
	b.Until(`document.querySelectorAll("#rule-suggestions option").length === 2`)
	choose(b, ".line.user [name=value]", servertest.Eval[string](b, `document.querySelector("#rule-suggestions [value*='D.C.']").value`))
	b.Until(`document.querySelector("output[aria-busy=false]")?.textContent === "People who match now: 1"`)
	b.Follow(".ending .primary")
	assert.Equal(t, []string{
		"Did any event (price is between 5 and 100) in the last 30 days and City is one of Oslo, “Washington, D.C.”",
	}, b.Texts(".sentence"))
	assert.Equal(t, "100", servertest.Eval[string](b, `document.querySelector(".line.where [name=upper]").value`))
	assert.Equal(t, []string{"1 person"}, b.Texts(".people-head h2"))
	b.Screenshot("segment-range")
	b.CheckAccessibility()
}

func TestBrowserEscapesAsTheServerDoes(t *testing.T) {
	b := servertest.Start(t).Browser()
	b.Open("/p/{project}")
	random := rand.New(rand.NewPCG(1, 2))
	var lists [][]string
	var want []string
	for range 500 {
		values := make([]string, 1+random.IntN(3))
		for i := range values {
			for range random.IntN(5) {
				values[i] += []string{`\`, `\`, ",", "|", "a", "$&"}[random.IntN(6)]
			}
		}
		lists = append(lists, values)
		want = slices.Concat(want, []string{query.JoinValues(values), query.JoinEvents(values), query.Escape(values[0])}, values)
	}
	encoded, err := json.Marshal(lists)
	require.NoError(t, err)
	assert.Equal(t, want, servertest.Eval[[]string](b, fmt.Sprintf(`
		import(document.querySelector("script[src$='escape.js']").src).then(({join, split}) => %s.flatMap(values =>
			[join(values, ","), join(values, "|"), join([values[0]], ""), ...split(join(values, ","), ",")]))`, encoded)))
}

func TestBrowserOrdersFromEventsOfferTheirProperties(t *testing.T) {
	var purchases []schema.Event
	for i, plan := range []string{"pro", "pro", "basic"} {
		purchases = append(purchases, schema.Event{
			Time: storetest.At("2025-06-14 09:00:00"), User: fmt.Sprint("u", i), Name: "purchase",
			Props: []schema.Prop{{Name: "tier", Value: plan}},
		})
	}
	b := servertest.Start(t, purchases...).Browser()
	b.Open("/p/{project}/orders?interval=none")
	b.Click("[data-picker=by] summary")
	b.Follow(`[data-picker=by] .item[value="prop.tier"]`)
	assert.Equal(t, []string{"basic", "pro"}, b.Texts("tbody td:first-child"))
	pickField(b, "[data-filter-editor]", "tier")
	b.Follow(openEditor + ".item[value=pro]")
	assert.Equal(t, []string{"2", "2"}, b.Texts(".figures .value"))
}
