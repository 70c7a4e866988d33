package experiment

import (
	"cmp"
	"context"
	"maps"
	"slices"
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

// spelling says which of a vendor's properties are the first with a value in an event.
type spelling struct{ name, variant int }

// sightings has the days of each variant of each experiment.
type sightings map[string]map[string]daysSeen

// read adds the vendor's experiments, of which strangers get only what they may see.
func (v vendor) read(ctx context.Context, p *plan.Plan, byName map[string]*Found) error {
	names, err := p.CarriedBy(ctx, v.event, v.names)
	if err != nil {
		return err
	}
	variants, err := p.CarriedBy(ctx, v.event, v.variants)
	if err != nil || names == nil || variants == nil {
		return err
	}
	events, err := p.Select(ctx, v.event)
	if err != nil {
		return err
	}
	all, err := readSightings(ctx, p.GroupedBy(slices.Concat(names, variants)...), events, len(names))
	if err != nil {
		return err
	}
	for used, seen := range all {
		name, variant, spelled := names[used.name], variants[used.variant], events
		for _, better := range slices.Concat(names[:used.name], variants[:used.variant]) {
			spelled = spelled.Where(plan.HasValue(better).Not())
		}
		shown, err := report.Disclosed(ctx, p, query.Fields{name, variant}, slices.Collect(maps.Keys(seen)))
		if err != nil {
			return err
		}
		for _, called := range shown {
			found := cmp.Or(byName[called], &Found{Name: called, seen: map[string]daysSeen{}})
			found.exposures = append(found.exposures, exposure{spelled.Where(query.Is(name, called)), variant})
			for value, days := range seen[called] {
				found.seen[value] = found.seen[value].with(days)
			}
			byName[called] = found
		}
	}
	return nil
}

// readSightings takes a plan that is broken down by some names of the experiment, and then by those of the variant.
func readSightings(ctx context.Context, p *plan.Plan, events query.EventSelector, names int) (
	map[spelling]sightings, error,
) {
	all := map[spelling]sightings{}
	sql := p.SQL(`
		SELECT min(day), max(day) $texts FROM ($rows) GROUP BY ALL ORDER BY count() DESC $texts LIMIT 10000`,
		plan.Parts{
			"rows":  p.Events(plan.EachEvent, events, "day"),
			"texts": p.EachBy(func(_ query.Field, alias string) string { return "CAST(" + alias + " AS String)" }),
		})
	return all, p.Each(ctx, sql, func(row clickhouse.Row) error {
		var first, last time.Time
		texts, targets := make([]string, len(p.By)), []any{&first, &last}
		for i := range texts {
			targets = append(targets, &texts[i])
		}
		err := row.Scan(targets...)
		name, variant := cmp.Or(texts[:names]...), cmp.Or(texts[names:]...)
		if err != nil || name == "" || variant == "" {
			return err
		}
		used := spelling{slices.Index(texts, name), slices.Index(texts[names:], variant)}
		if all[used] == nil {
			all[used] = sightings{}
		}
		if all[used][name] == nil {
			all[used][name] = map[string]daysSeen{}
		}
		all[used][name][variant] = all[used][name][variant].with(daysSeen{calendar.DayOf(first), calendar.DayOf(last)})
		return nil
	})
}
