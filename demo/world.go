package demo

import "math/rand/v2"

// Everything here is invented: the shop, its brands and its customers.

// weighted is a choice that is drawn in proportion to its weight.
type weighted[T any] struct {
	value  T
	weight float64
}

func draw[T any](random *rand.Rand, choices []weighted[T]) T {
	total := 0.0
	for _, choice := range choices {
		total += choice.weight
	}
	left := random.Float64() * total
	for _, choice := range choices {
		if left -= choice.weight; left < 0 {
			return choice.value
		}
	}
	return choices[0].value
}

// channel is a way of finding the app. Its quality scales both coming back and buying.
type channel struct {
	name    string
	quality float64
}

var channels = []weighted[channel]{
	{channel{"organic", 1.15}, 34}, {channel{"app_store", 1}, 24}, {channel{"paid_search", 0.8}, 17},
	{channel{"social_ads", 0.5}, 12}, {channel{"referral", 1.5}, 8}, {channel{"newsletter", 1.3}, 5},
}

var campaignChannel = channel{"video_campaign", 0.4}

// The story's dates, in days from the first.
const (
	Days          = 90
	campaignStart = 52
	campaignDays  = 8
	// The last release breaks checkout on Android.
	brokenVersion = "3.10.0"
	brokenOS      = "android"
)

type release struct {
	version string
	day     int
}

var releases = []release{{"3.6.2", -60}, {"3.7.0", 9}, {"3.8.0", 33}, {"3.9.0", 58}, {brokenVersion, 81}}

type device struct{ platform, os, osVersion, brand, model, browser string }

var devices = []weighted[device]{
	{device{"ios", "ios", "18.4", "Apple", "iPhone 16", ""}, 17},
	{device{"ios", "ios", "18.1", "Apple", "iPhone 15", ""}, 14},
	{device{"ios", "ios", "17.6", "Apple", "iPhone 13", ""}, 8},
	{device{"android", "android", "15", "Samsung", "Galaxy S24", ""}, 15},
	{device{"android", "android", "14", "Samsung", "Galaxy A54", ""}, 10},
	{device{"android", "android", "15", "Google", "Pixel 9", ""}, 11},
	{device{"android", "android", "13", "Motorola", "Moto G", ""}, 6},
	{device{"web", "windows", "11", "", "", "Chrome"}, 9},
	{device{"web", "windows", "11", "", "", "Edge"}, 3},
	{device{"web", "macos", "15", "Apple", "Mac", "Safari"}, 5},
	{device{"web", "linux", "", "", "", "Firefox"}, 2},
}

type place struct{ country, region, city string }

var places = []weighted[place]{
	{place{"US", "California", "Los Angeles"}, 13}, {place{"US", "California", "San Francisco"}, 11},
	{place{"US", "New York", "New York"}, 15}, {place{"US", "Washington", "Seattle"}, 12},
	{place{"US", "Colorado", "Denver"}, 11}, {place{"US", "Texas", "Austin"}, 8},
	{place{"US", "Oregon", "Portland"}, 7}, {place{"US", "Illinois", "Chicago"}, 7},
	{place{"US", "Massachusetts", "Boston"}, 5}, {place{"US", "Utah", "Salt Lake City"}, 4},
	{place{"CA", "British Columbia", "Vancouver"}, 5}, {place{"CA", "Ontario", "Toronto"}, 4},
}

type product struct {
	name, brand, department, shelf string
	cents                          int
}

var products = []weighted[product]{
	{product{"Ridge 2 Tent", "Fernhollow", "Camping", "Tents", 28900}, 6},
	{product{"Basecamp 4 Tent", "Fernhollow", "Camping", "Tents", 41900}, 3},
	{product{"Cloudline Sleeping Bag", "Fernhollow", "Camping", "Sleep", 17900}, 5},
	{product{"Featherpad Mat", "Tarnwick", "Camping", "Sleep", 8900}, 6},
	{product{"Pocket Stove", "Embermoss", "Camping", "Kitchen", 4900}, 9},
	{product{"Titanium Mug", "Embermoss", "Camping", "Kitchen", 2400}, 12},
	{product{"Trail Coffee Press", "Embermoss", "Camping", "Kitchen", 3450}, 8},
	{product{"Stormshell Jacket", "Northquill", "Clothing", "Jackets", 21900}, 10},
	{product{"Down Vest", "Northquill", "Clothing", "Jackets", 12900}, 6},
	{product{"Merino Base Layer", "Northquill", "Clothing", "Layers", 6900}, 11},
	{product{"Wool Hiking Socks", "Tarnwick", "Clothing", "Layers", 1850}, 16},
	{product{"Scree Trail Shoes", "Gravelark", "Footwear", "Shoes", 13500}, 10},
	{product{"Summit Boots", "Gravelark", "Footwear", "Boots", 22900}, 5},
	{product{"Daypack 22", "Tarnwick", "Packs", "Daypacks", 7900}, 9},
	{product{"Traverse 55 Pack", "Tarnwick", "Packs", "Backpacks", 19900}, 4},
	{product{"Beacon Headlamp", "Lumenfell", "Gear", "Lighting", 3900}, 10},
	{product{"Camp Lantern", "Lumenfell", "Gear", "Lighting", 4400}, 5},
	{product{"Filter Bottle", "Lumenfell", "Gear", "Water", 3200}, 8},
}

// hours is the daily rhythm: a lunch break and a long evening.
var hours = func() (choices []weighted[int]) {
	for hour, weight := range []float64{3, 2, 1, 1, 1, 2, 4, 7, 9, 9, 9, 11, 14, 13, 10, 9, 10, 12, 15, 18, 20, 18, 12, 6} {
		choices = append(choices, weighted[int]{hour, weight})
	}
	return choices
}()

// weekdays is the weekly rhythm, from Sunday.
var weekdays = [7]float64{1.25, 0.95, 0.88, 0.9, 0.95, 1, 1.2}

// leave ends a visit.
const leave = ""

// nextPages is where people go from each page. Adding to the cart and paying are decided in visit.
var nextPages = map[string][]weighted[string]{
	"home":        {{"search", 24}, {"good_list", 28}, {"good_detail", 17}, {"offers", 6}, {"orders", 4}, {leave, 21}},
	"search":      {{"good_list", 58}, {"good_detail", 20}, {"search", 8}, {leave, 14}},
	"good_list":   {{"good_detail", 64}, {"search", 8}, {"home", 6}, {leave, 22}},
	"good_detail": {{"good_detail", 22}, {"reviews", 12}, {"good_list", 16}, {"home", 6}, {leave, 44}},
	"reviews":     {{"good_detail", 55}, {"good_list", 10}, {leave, 35}},
	"offers":      {{"good_list", 45}, {"good_detail", 25}, {leave, 30}},
	"orders":      {{"home", 25}, {"help", 15}, {leave, 60}},
	"help":        {{"home", 20}, {leave, 80}},
	"cart":        {{"checkout", 60}, {"good_list", 14}, {leave, 26}},
	"thank_you":   {{"orders", 22}, {"home", 12}, {leave, 66}},
}

var entryPages = []weighted[string]{{"home", 76}, {"good_detail", 14}, {"offers", 6}, {"orders", 4}}

var everydayErrors = []weighted[string]{{"Request timed out", 5}, {"Image could not be decoded", 3}, {"Session expired", 2}}
