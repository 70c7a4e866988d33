package trends_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/query"
	"footfall/store/schema"
)

// The history spans a day on which the clock skips an hour.
const zone, firstDay, lastDay = "America/New_York", "2025-03-06", "2025-03-12"

var location, _ = time.LoadLocation(zone)

func history(random *rand.Rand) (events []schema.Event) {
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, location)
	for n := range 900 {
		e := schema.Event{
			Time: start.Add(time.Duration(random.IntN(10*24-1))*time.Hour + time.Duration(n)*time.Second),
			User: fmt.Sprint("u", random.IntN(40)), Name: pick(random, "view", "view", "buy", "share"),
			OS: pick(random, "ios", "web"), Value: int64(random.IntN(400)) * 25e4, HasValue: random.IntN(3) > 0,
		}
		if random.IntN(20) == 0 {
			e.User = ""
		}
		for name, value := range map[string]string{
			"plan": []string{"free", "pro", ""}[n%3], "size": []string{"1", "2", "2.5", "10", "40", "-3", ""}[n%7],
		} {
			if value != "" {
				e.Props = append(e.Props, schema.Prop{Name: name, Value: value})
			}
		}
		events = append(events, e)
	}
	slices.SortFunc(events, func(a, b schema.Event) int { return a.Time.Compare(b.Time) })
	return events
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func valueOf(e schema.Event, field string) string {
	switch field {
	case "os":
		return e.OS
	case "value":
		if e.HasValue {
			return strconv.FormatFloat(float64(e.Value)/1e6, 'f', -1, 64)
		}
	}
	for _, prop := range e.Props {
		if "prop."+prop.Name == field {
			return prop.Value
		}
	}
	return ""
}

// passes knows filters like os:eq:ios, and the empty one.
func passes(e schema.Event, filter string) bool {
	field, value, _ := strings.Cut(filter, ":eq:")
	return filter == "" || valueOf(e, field) == value
}

type metric struct {
	events                 []string
	measure, field, filter string
	first                  bool
}

// chosen lists the metric's events, of all time.
func (m metric) chosen(events []schema.Event) (chosen []schema.Event) {
	seen := map[string]bool{"": true}
	for _, e := range events {
		if (m.events == nil || slices.Contains(m.events, e.Name)) && passes(e, m.filter) && (!m.first || !seen[e.User]) {
			chosen, seen[e.User] = append(chosen, e), true
		}
	}
	return chosen
}

func usersOf(events []schema.Event) map[string]int {
	users := map[string]int{}
	for _, e := range events {
		users[e.User]++
	}
	delete(users, "")
	return users
}

// of is NaN for a null.
func (m metric) of(events []schema.Event) float64 {
	var numbers []float64
	sum, values := 0.0, map[string]bool{}
	for _, e := range events {
		values[valueOf(e, m.field)] = true
		if number, err := strconv.ParseFloat(valueOf(e, m.field), 64); err == nil {
			numbers, sum = append(numbers, number), sum+number
		}
	}
	delete(values, "")
	exact := map[string]float64{
		"events": float64(len(events)), "users": float64(len(usersOf(events))), "distinct": float64(len(values)), "sum": sum,
	}
	if amount, isExact := exact[m.measure]; isExact {
		return amount
	} else if m.measure == "avg" || len(numbers) == 0 {
		return sum / float64(len(numbers))
	}
	slices.Sort(numbers)
	percent, _ := strconv.Atoi(strings.NewReplacer("min", "0", "max", "100", "p", "").Replace(m.measure))
	at, part := math.Modf(float64(percent*(len(numbers)-1)) / 100)
	return numbers[int(at)]*(1-part) + numbers[min(int(at)+1, len(numbers)-1)]*part
}

type formula struct {
	text string
	of   func(amounts []float64) float64
}

func randomFormula(random *rand.Rand, metrics, depth int) formula {
	if depth == 0 {
		if place := random.IntN(metrics + 1); place < metrics {
			return formula{query.Letter(place), func(amounts []float64) float64 { return amounts[place] }}
		}
		return formula{"2.5", func([]float64) float64 { return 2.5 }}
	}
	left, right := randomFormula(random, metrics, depth-1), randomFormula(random, metrics, random.IntN(depth))
	operator := pick(random, "+", "-", "*", "/")
	return formula{"(" + left.text + operator + right.text + ")", func(amounts []float64) float64 {
		a, b := left.of(amounts), right.of(amounts)
		if operator == "/" && math.Abs(b) < 1e-9 {
			return math.NaN()
		}
		return map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b}[operator]
	}}
}

type question struct {
	metrics                    []metric
	formulas                   []formula
	interval, by, bins, filter string
	cumulative                 bool
}

func (q question) period(moment time.Time) string {
	switch moment = moment.In(location); q.interval {
	case "hour":
		return moment.Truncate(time.Hour).Format(time.RFC3339)
	case "none":
		return firstDay
	}
	return moment.Format(time.DateOnly)
}

func (q question) group(value string) string {
	number, err := strconv.ParseFloat(value, 64)
	switch {
	case q.bins == "" || err != nil:
		return value
	case number < 2:
		return "<2"
	case number < 10:
		return "2-10"
	}
	return ">=10"
}

// rowKey is a period and a group.
type rowKey [2]string

// rowsOf gives the events behind each row of a metric.
func (q question) rowsOf(m metric, events []schema.Event) map[rowKey][]schema.Event {
	periods := map[string][]schema.Event{}
	for _, e := range m.chosen(events) {
		if day := e.Time.In(location).Format(time.DateOnly); firstDay <= day && day <= lastDay && passes(e, q.filter) {
			periods[q.period(e.Time)] = append(periods[q.period(e.Time)], e)
		}
	}
	rows, all := map[rowKey][]schema.Event{}, q.periods()
	for _, period := range slices.Sorted(maps.Keys(periods)) {
		times := usersOf(periods[period])
		for _, e := range periods[period] {
			value := valueOf(e, q.by)
			if q.by == "times" {
				value = strconv.Itoa(times[e.User])
			}
			for _, later := range all {
				if key := (rowKey{later, q.group(value)}); later == period || q.cumulative && later > period {
					rows[key] = append(rows[key], e)
				}
			}
		}
	}
	return rows
}

func (q question) periods() (periods []string) {
	for hour := time.Date(2025, 3, 6, 0, 0, 0, 0, location); hour.Day() <= 12; hour = hour.Add(time.Hour) {
		periods = append(periods, q.period(hour))
	}
	return slices.Compact(periods)
}
