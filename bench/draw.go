package main

import (
	"math/rand/v2"
	"slices"

	"footfall/bench/traffic"
)

// propertyKinds lists the kinds of question about properties. Each fills in its question number n.
var propertyKinds = []struct {
	name string
	fill func(d draw, n int)
}{
	{"trends", draw.trend},
	{"active", draw.firstEventReport},
	{"funnel", draw.funnel},
	{"retention", draw.firstEventReport},
	{"visits", draw.firstEventReport},
	{"paths", draw.paths},
	{picker, draw.picker},
}

// propertyQuestions draws as many questions of every kind. Asking for more leaves the first ones as they are.
func propertyQuestions(seed uint64, each int) (questions []question) {
	for i, kind := range propertyKinds {
		random := rand.New(rand.NewPCG(seed, uint64(10+i)))
		for n := range each {
			q := question{Report: kind.name, From: lastDay - 29, To: lastDay}
			kind.fill(draw{&q, random}, n)
			questions = append(questions, q)
		}
	}
	return questions
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// draw makes the random choices of one question.
type draw struct {
	*question
	random *rand.Rand
}

// trend goes through every pair of a measure and all events, a common one or a rare one.
func (d draw) trend(n int) {
	d.Measure = []string{"events", "users", "sum", "avg", pick(d.random, "p50", "p90", "p99")}[n%5]
	d.Event = []string{"", pick(d.random, traffic.CommonEvents...), pick(d.random, traffic.RareEvents[20:]...)}[n%3]
	properties := traffic.Properties
	if d.Event != "" {
		properties = traffic.CarriedBy(d.Event)
	}
	if n%5 >= 2 {
		d.Of = d.property(properties, isNumber).Name
	}
	d.narrow(properties, properties)
}

// firstEventReport breaks down by what a page view has, since users and sessions begin with one.
func (d draw) firstEventReport(int) { d.narrow(traffic.CarriedBy("page_view"), traffic.Properties) }

func (d draw) paths(int) { d.addFilter(withTraits(traffic.Properties), "") }

func (d draw) funnel(n int) {
	if n%3 > 0 {
		d.addBreakdown(traffic.CarriedBy(funnelEvents[0]))
	}
	switch step := pick(d.random, funnelEvents...); {
	case n%3 == 1:
	case d.random.IntN(3) == 0:
		d.addFilter(withTraits(traffic.CarriedBy(funnelEvents[0])), "")
	default:
		d.addFilter(traffic.CarriedBy(step), step)
	}
}

// picker asks in turn about a property with few values, one with many, and one with many while someone types.
func (d draw) picker(n int) {
	d.By = byProperty(d.property(traffic.Properties, func(p traffic.Property) bool {
		if p.Values != nil && len(p.Values) <= maxSuggestions {
			return n%3 == 0 && p.Type != traffic.Boolean
		}
		return n%3 > 0 && p.Type == traffic.Text
	}))
	if n%3 == 2 {
		typed := []string{pick(d.random, "1", "12", "2", "07")}
		d.filters = []filter{{Property: d.By.Property, operator: "contains", operands: typed}}
	}
}

// narrow adds a breakdown, a filter, both, or two filters.
func (d draw) narrow(groups, conditions []traffic.Property) {
	shape := pick(d.random, [][2]int{{1, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 1}, {0, 2}}...)
	if shape[0] > 0 {
		d.addBreakdown(groups)
	}
	for range shape[1] {
		d.addFilter(withTraits(conditions), "")
	}
}

// addBreakdown keeps to tables that someone could read: a row for each day multiplies their length, and
// each period of a cohort does so again.
func (d draw) addBreakdown(properties []traffic.Property) {
	most := map[string]int{"trends": 3000, "active": 200, "retention": 20, "visits": 3000, "funnel": 1000}[d.Report]
	d.By = byProperty(d.property(withTraits(properties), func(p traffic.Property) bool {
		fits := p.Type != traffic.Time && (p.Type != traffic.List || d.Report == "trends")
		return fits && p.Values != nil && len(p.Values) <= most
	}))
}

func (d draw) addFilter(properties []traffic.Property, step string) {
	f := randomFilter(d.random, d.property(properties, func(p traffic.Property) bool {
		return p.Name != d.By.Name && !slices.ContainsFunc(d.filters, func(f filter) bool { return f.Name == p.Name })
	}))
	f.Step = step
	d.filters = append(d.filters, f)
}

func (d draw) property(properties []traffic.Property, fits func(traffic.Property) bool) traffic.Property {
	for {
		if p := pick(d.random, properties...); fits(p) {
			return p
		}
	}
}

func withTraits(properties []traffic.Property) []traffic.Property {
	return slices.Concat(properties, traffic.Traits)
}

func isNumber(p traffic.Property) bool { return p.Type == traffic.Whole || p.Type == traffic.Decimal }
