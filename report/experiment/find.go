package experiment

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// vendor is an exposure event, with the properties that may name the experiment and the variant, the best first.
type vendor struct {
	event           string
	names, variants []string
}

var vendors = []vendor{
	{"$feature_flag_called", []string{"$feature_flag"}, []string{"$feature_flag_response"}}, // PostHog
	{"$experiment_started", []string{"Experiment name"}, []string{"Variant name"}},          // Mixpanel
	{"$exposure", []string{"flag_key"}, []string{"variant"}},                                // Amplitude, as sent
	{ // Amplitude, as exported or sent by older SDKs
		"[Experiment] Exposure",
		[]string{"[Experiment] Flag Key", "flag_key", "key"}, []string{"[Experiment] Variant", "variant"},
	},
	{ // Segment
		"Experiment Viewed", []string{"experiment_name", "experimentName", "experiment_id", "experimentId"},
		[]string{"variation_name", "variationName", "variation_id", "variationId", "variant"},
	},
}

// idleValues are what a flag with variants answers to those outside the experiment.
var idleValues = []string{"false", "off"}

// Found is an experiment in the exposure events of a vendor.
type Found struct {
	Name     string
	Variants []string
	// First and Last are the days between which at least two variants were seen.
	First, Last calendar.Day

	exposures []exposure
	idle      []string
	seen      map[string]daysSeen
}

type daysSeen struct{ first, last calendar.Day }

// Experiments has those with a variant called control first, since a plain flag seldom is one, and then the latest.
type Experiments []*Found

// Named returns an experiment, or nil.
func (all Experiments) Named(name string) *Found {
	if i := slices.IndexFunc(all, func(f *Found) bool { return f.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all Experiments) names() string {
	const most = 20
	var names []string
	for _, found := range all[:min(len(all), most)] {
		names = append(names, found.Name)
	}
	return strings.Join(names, ", ")
}

// List finds a project's experiments, whatever the request's parameters.
func List(ctx context.Context, request report.Request) (Experiments, error) {
	request.Values = nil
	return report.Ask(ctx, &report.Report{}, request, func(ctx context.Context, q *report.Query) (Experiments, error) {
		return find(ctx, q.Plan)
	})
}

func find(ctx context.Context, p *plan.Plan) (all Experiments, err error) {
	if p, err = p.CountedBy(ctx, ""); err != nil {
		return nil, err
	}
	byName := map[string]*Found{}
	for _, v := range vendors {
		if err := v.read(ctx, p.Filtered(nil).AllTime(), byName); err != nil {
			return nil, err
		}
	}
	for _, found := range byName {
		if found.settle() {
			all = append(all, found)
		}
	}
	hasControl := func(f *Found) int64 { return report.OneIf(slices.ContainsFunc(f.Variants, isCalledControl)) }
	slices.SortFunc(all, func(a, b *Found) int {
		return cmp.Or(cmp.Compare(hasControl(b), hasControl(a)), cmp.Compare(b.Last, a.Last),
			cmp.Compare(b.First, a.First), cmp.Compare(a.Name, b.Name))
	})
	return all, nil
}

// read adds the vendor's experiments, of which strangers get only what they may see.
func (v vendor) read(ctx context.Context, p *plan.Plan, byName map[string]*Found) error {
	by, err := p.CarriedBy(ctx, v.event, v.names, v.variants)
	if err != nil || by == nil {
		return err
	}
	events, err := p.Select(ctx, v.event)
	if err != nil {
		return err
	}
	seen, err := readVariants(ctx, p.GroupedBy(by...), events)
	if err != nil {
		return err
	}
	names, err := report.Disclosed(ctx, p, by, slices.Collect(maps.Keys(seen)))
	for _, name := range names {
		found := cmp.Or(byName[name], &Found{Name: name, seen: map[string]daysSeen{}})
		byName[name], found.exposures = found, append(found.exposures, exposure{events.Where(query.Is(by[0], name)), by[1]})
		for variant, days := range seen[name] {
			known := cmp.Or(found.seen[variant], days)
			found.seen[variant] = daysSeen{min(known.first, days.first), max(known.last, days.last)}
		}
	}
	return err
}

// readVariants takes a plan that is broken down by experiment and variant.
func readVariants(ctx context.Context, p *plan.Plan, events query.EventSelector) (map[string]map[string]daysSeen, error) {
	seen := map[string]map[string]daysSeen{}
	sql := p.SQL(`
		SELECT CAST(by0 AS String), CAST(by1 AS String), min(day), max(day) FROM ($rows)
		GROUP BY by0, by1 HAVING by0 != '' AND by1 != '' ORDER BY count() DESC, by0, by1 LIMIT 10000`,
		plan.Parts{"rows": p.Events(plan.EachEvent, events, "day")})
	return seen, p.Each(ctx, sql, func(row clickhouse.Row) error {
		var name, variant string
		var first, last time.Time
		err := row.Scan(&name, &variant, &first, &last)
		if seen[name] == nil {
			seen[name] = map[string]daysSeen{}
		}
		seen[name][variant] = daysSeen{calendar.DayOf(first), calendar.DayOf(last)}
		return err
	})
}

// settle works out the variants and the days, and reports whether there is anything to compare.
func (f *Found) settle() bool {
	f.Variants = slices.Sorted(maps.Keys(f.seen))
	active := slices.DeleteFunc(slices.Clone(f.Variants), func(v string) bool { return slices.Contains(idleValues, v) })
	if len(active) >= 2 {
		f.Variants, f.idle = active, idleValues
	}
	if len(f.Variants) < 2 || len(f.Variants) > MaxVariants {
		return false
	}
	var firsts, lasts []calendar.Day
	for _, variant := range f.Variants {
		firsts, lasts = append(firsts, f.seen[variant].first), append(lasts, f.seen[variant].last)
	}
	slices.Sort(firsts)
	slices.Sort(lasts)
	f.First, f.Last = firsts[1], max(firsts[1], lasts[len(lasts)-2])
	return true
}
