package experiment

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
)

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

func (d daysSeen) with(other daysSeen) daysSeen {
	d = cmp.Or(d, other)
	return daysSeen{min(d.first, other.first), max(d.last, other.last)}
}

// RangeParams name the days of a request.
var RangeParams = []string{"from", "to", "days", "range"}

// Range has the experiment's own days. One that still runs at the last day with data has no end.
func (f *Found) Range(horizon calendar.Day) url.Values {
	const overAfter = 3 // days on which at most one variant was seen
	days := url.Values{"from": {f.First.String()}}
	if f.Last+overAfter < horizon {
		days.Set("to", f.Last.String())
	}
	return days
}

// chooseRange keeps an experiment's start. In the last 30 days, units would join anew with every day's look.
func chooseRange(ctx context.Context, p *plan.Plan, values url.Values) error {
	if !values.Has("experiment") || slices.ContainsFunc(RangeParams, values.Has) {
		return nil
	}
	all, err := find(ctx, p)
	if found := all.Named(values.Get("experiment")); found != nil {
		maps.Copy(values, found.Range(p.Horizon))
	}
	return err
}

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

// settle works out the variants and the days, and reports whether there is anything to compare.
func (f *Found) settle() bool {
	slices.SortStableFunc(f.exposures, func(a, b exposure) int { return cmp.Compare(a.variant.Name, b.variant.Name) })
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
