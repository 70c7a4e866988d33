package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"

	"footfall/store"
)

// question is one report with a range, filters and a breakdown, which all three engines answer.
type question struct {
	Report   string
	From, To store.Day
	By       string
	// Field and Value are a filter on a dimension.
	Field, Value string
	// Event is a filter on the event's name.
	Event string
}

// Plain reports whether nothing is filtered or broken down.
func (q question) Plain() bool { return q.By == "" && q.Field == "" && q.Event == "" }

// standard lists the compared reports, with the least speed-up that each is meant to have.
var standard = []struct {
	question
	target float64
}{
	{question{Report: "active", From: lastDay - 29, To: lastDay}, 50},
	{question{Report: "retention", From: lastDay - 29, To: lastDay}, 25},
	{question{Report: "hourly", From: lastDay - 6, To: lastDay}, 10},
	{question{Report: "visits", From: lastDay - 29, To: lastDay, By: "channel"}, 10},
	{question{Report: "paths", From: lastDay - 29, To: lastDay}, 5},
	{question{Report: "funnel", From: lastDay - 29, To: lastDay}, 3},
	{question{Report: "cube", From: lastDay - 10, To: lastDay - 10}, 2},
}

// randomQuestion adds at least one filter or breakdown to the standard question number n.
func randomQuestion(random *rand.Rand, n int) question {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	q := standard[n%len(standard)].question
	for q.By = ""; q.Plain(); {
		q.By, q.Event = pick("", "os", "city", "channel", "version"), pick("", "", "search", "add_to_cart", "pay")
		q.Field = pick("", "os", "city", "channel", "version")
		q.Value = map[string]string{
			"os": pick(systems...), "channel": pick(channels...), "city": fmt.Sprint("city-", random.IntN(8)), "version": pick("4.3.0", "4.4.0"),
		}[q.Field]
		// The cube and hourly split by these already, a Sankey is not split, and a funnel names its events.
		if q.Report == "cube" || q.Report == "paths" || q.Report == "hourly" && q.By == "version" {
			q.By = ""
		}
		if q.Report == "funnel" {
			q.Event = ""
		}
	}
	return q
}

func (q question) values() url.Values {
	values, _ := url.ParseQuery(map[string]string{
		"retention": "periods=29", "hourly": "kpi=active_users", "funnel": "step=view_item&step=add_to_cart&step=checkout&step=pay",
	}[q.Report])
	values.Set("from", q.From.String())
	values.Set("to", q.To.String())
	values.Set("limit", "250000")
	if q.By != "" {
		values.Set("by", q.By)
	}
	if q.Field != "" {
		values.Add("filter", q.Field+":eq:"+q.Value)
	}
	if q.Event != "" {
		values.Add("filter", "event:eq:"+q.Event)
	}
	return values
}

func (q question) String() string {
	words := []string{q.Report}
	if q.By != "" {
		words = append(words, "by "+q.By)
	}
	return strings.Join(append(words, q.values()["filter"]...), " ")
}

// answer writes Footfall's rows in the shape of the rivals', which have no rows of zeros.
func (q question) answer(rows []map[string]any) (lines []string) {
	add := func(row map[string]any, columns ...string) {
		var cells []string
		for _, column := range columns {
			cell := row[column]
			if number, ok := cell.(float64); ok {
				cell = int64(number)
			} else if cell == nil {
				cell = ""
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	for _, row := range rows {
		switch q.Report {
		case "active":
			add(row, "period", q.By, "active_users")
		case "retention":
			add(row, "cohort", q.By, "period", "retained")
		case "hourly":
			for hour := range 24 {
				row["hour"] = hour
				add(row, "day", "version", q.By, "hour", fmt.Sprintf("hour%02d", hour))
			}
		case "visits":
			row["ms"] = math.Round(row["duration_seconds"].(float64) * 1000)
			add(row, q.By, "visitors", "bounces", "ms", "sessions")
		case "paths":
			add(row, "step", "source", "target", "sessions")
		case "funnel":
			add(row, q.By, "step", "users")
		case "cube":
			add(row, "os", "city", "channel", "version", "users")
		}
	}
	return canonical(lines)
}

func canonical(lines []string) []string {
	slices.Sort(lines)
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, ",0") })
}
