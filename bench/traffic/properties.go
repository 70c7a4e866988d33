// Package traffic describes the names and properties of events as an SDK sends them, and writes them as JSON.
package traffic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Type is the type of a property's values.
type Type string

// The types. A List holds texts.
const (
	Text    Type = "text"
	Whole   Type = "whole"
	Decimal Type = "decimal"
	Boolean Type = "boolean"
	Time    Type = "time"
	List    Type = "list"
	Version Type = "version"
)

// Scope says for how long a property keeps its value.
type Scope int

// The scopes, from the shortest. A Trait is a user property, which only an identify call carries.
const (
	PerEvent Scope = iota
	PerSession
	PerUser
	Trait
)

// Property is a property of events or of users.
type Property struct {
	Name  string
	Type  Type
	Scope Scope
	// Values lists the values, the most common first. Numbers, times and versions ascend.
	// Without a list, every value is new.
	Values []string
	// Events names the events that carry the property. By default all do.
	Events []string
	// Missing is the percentage of those that lack it.
	Missing uint64
}

// Field is the property's name in Footfall's reports.
func (p Property) Field() string {
	if p.Scope == Trait {
		return "user." + p.Name
	}
	return "prop." + p.Name
}

// Sparse reports whether some events have no value.
func (p Property) Sparse() bool { return p.Scope == Trait || p.Events != nil || p.Missing > 0 }

// CommonEvents and RareEvents are the 200 names of events.
var (
	CommonEvents = []string{"page_view", "view_item", "add_to_cart", "checkout", "pay", "search", "click"}
	RareEvents   = numbered("feature_%03d_used", 193)
)

var (
	booleans = []string{"false", "true"}
	shopping = []string{"view_item", "add_to_cart", "checkout", "pay"}
	ordering = []string{"checkout", "pay"}
)

// Properties lists the properties of events.
var Properties = []Property{
	{Name: "plan", Type: Text, Scope: PerUser, Values: strings.Fields("free starter team business")},
	{Name: "locale", Type: Text, Scope: PerUser, Values: numbered("lang-%02d", 40)},
	{Name: "workspace", Type: Text, Scope: PerUser, Values: numbered("ws-%05d", 20_000)},
	{Name: "screen_width", Type: Whole, Scope: PerUser, Values: numbers(360, 120, 14, 0)},
	{Name: "pixel_ratio", Type: Decimal, Scope: PerUser, Values: numbers(1, 0.25, 9, 2)},
	{Name: "beta", Type: Boolean, Scope: PerUser, Values: booleans},
	{Name: "installed_at", Type: Time, Scope: PerUser, Values: times("2025-01-01", 997*time.Second, 50_000)},
	{Name: "flags", Type: List, Scope: PerUser, Values: numbered("flag-%02d", 24), Missing: 20},

	{Name: "network", Type: Text, Scope: PerSession, Values: strings.Fields("wifi 4g 5g ethernet 3g")},
	{Name: "theme", Type: Text, Scope: PerSession, Values: strings.Fields("light dark system")},
	{Name: "utm_campaign", Type: Text, Scope: PerSession, Values: numbered("campaign-%03d", 400), Missing: 60},
	{Name: "landing", Type: Text, Scope: PerSession, Values: numbered("/start/offer-%04d", 3000)},
	{Name: "sdk_version", Type: Version, Scope: PerSession, Values: versions(18)},
	{Name: "battery", Type: Whole, Scope: PerSession, Values: numbers(1, 1, 100, 0), Missing: 30},

	{Name: "section", Type: Text, Values: strings.Fields("home catalog cart account help blog offers reviews")},
	{Name: "component", Type: Text, Values: numbered("widget-%03d", 150)},
	{Name: "trace", Type: Text},
	{Name: "load_ms", Type: Whole, Values: numbers(20, 1, 8000, 0)},
	{Name: "scroll_depth", Type: Decimal, Values: numbers(0.01, 0.01, 100, 2), Missing: 10},
	{Name: "cached", Type: Boolean, Values: booleans},
	{Name: "slot", Type: Whole, Values: numbers(1, 1, 20, 0)},

	{Name: "title", Type: Text, Values: numbered("catalog page %d", 2000), Events: []string{"page_view"}},
	{Name: "category", Type: Text, Values: numbered("category-%02d", 45), Events: shopping},
	{Name: "brand", Type: Text, Values: numbered("brand-%03d", 800), Events: shopping},
	{Name: "sku", Type: Text, Values: numbered("sku-%06d", 100_000), Events: shopping},
	{Name: "unit_price", Type: Decimal, Values: numbers(0.99, 0.05, 10_000, 2), Events: shopping},
	{Name: "in_stock", Type: Boolean, Values: []string{"true", "false"}, Events: shopping},
	{Name: "tags", Type: List, Values: numbered("tag-%03d", 120), Events: shopping, Missing: 15},
	{Name: "quantity", Type: Whole, Values: numbers(1, 1, 8, 0), Events: shopping[1:]},
	{Name: "payment", Type: Text, Values: strings.Fields("card wallet invoice transfer"), Events: ordering},
	{Name: "coupon", Type: Text, Values: numbered("save-%02d", 30), Events: ordering, Missing: 70},
	{Name: "deliver_by", Type: Time, Values: times("2026-11-01", time.Hour, 700), Events: ordering},
	{Name: "term", Type: Text, Values: numbered("words %d", 50_000), Events: []string{"search"}},
	{Name: "results", Type: Whole, Values: numbers(0, 1, 500, 0), Events: []string{"search"}},
	{Name: "origin", Type: Text, Values: strings.Fields("menu toolbar shortcut link"), Events: RareEvents},
	{Name: "score", Type: Decimal, Values: numbers(0.5, 0.5, 10, 1), Events: RareEvents[:120]},
}

// Traits lists the properties of the users who sign in.
var Traits = []Property{
	{Name: "tier", Type: Text, Scope: Trait, Values: strings.Fields("bronze silver gold")},
	{Name: "industry", Type: Text, Scope: Trait, Values: numbered("industry-%02d", 60), Missing: 25},
	{Name: "seats", Type: Whole, Scope: Trait, Values: numbers(1, 1, 50, 0)},
	{Name: "newsletter", Type: Boolean, Scope: Trait, Values: booleans},
}

var carried = func() map[string][]Property {
	all := map[string][]Property{}
	for _, event := range slices.Concat(CommonEvents, RareEvents) {
		all[event] = slices.DeleteFunc(slices.Clone(Properties), func(p Property) bool {
			return p.Events != nil && !slices.Contains(p.Events, event)
		})
	}
	return all
}()

// CarriedBy lists the properties of the events with a name.
func CarriedBy(event string) []Property { return carried[event] }

func series(count int, value func(n int) string) []string {
	values := make([]string, count)
	for n := range values {
		values[n] = value(n)
	}
	return values
}

func numbered(format string, count int) []string {
	return series(count, func(n int) string { return fmt.Sprintf(format, n) })
}

func numbers(first, step float64, count, decimals int) []string {
	return series(count, func(n int) string { return strconv.FormatFloat(first+step*float64(n), 'f', decimals, 64) })
}

func times(firstDay string, step time.Duration, count int) []string {
	first, _ := time.Parse(time.DateOnly, firstDay)
	return series(count, func(n int) string { return first.Add(step * time.Duration(n)).Format(time.RFC3339) })
}

// versions run past 3.9, where their order is no longer that of text.
func versions(count int) []string {
	return series(count, func(n int) string { return fmt.Sprintf("3.%d.%d", 6+n/3, n%3) })
}
