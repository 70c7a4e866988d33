package lookups

import (
	"context"
	"slices"
	"time"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/store/lookup"
)

// fieldSets have the fields that a table can join on: those of events, and those of order lines.
func fieldSets() []plan.FieldSet {
	return []plan.FieldSet{plan.EventFields, reports.Find("products").FieldsFor(nil)}
}

// joinedField finds the field that a table joins on, and the first set that has it.
func joinedField(ctx context.Context, p *plan.Plan, table lookup.Table) (plan.FieldSet, query.Field, error) {
	for _, set := range fieldSets() {
		if set.Has(table.On) {
			on, err := p.JoinedField(ctx, set, table)
			return set, on, err
		}
	}
	return plan.FieldSet{}, query.Field{}, query.Problemf(
		"there is no field %q to join on; a property is prop.NAME or user.NAME", table.On)
}

// Joinable lists the fields that a table could join on.
func Joinable(ctx context.Context, project *store.Project, now time.Time) ([]plan.Offer, error) {
	return report.Inspect(ctx, report.Request{Project: project, Now: now},
		func(ctx context.Context, p *plan.Plan) ([]plan.Offer, error) {
			offers, err := p.Offers(ctx, plan.EventFields)
			for _, field := range fieldSets()[1].Listed {
				if p.Extent.HasOrders && !plan.EventFields.Has(field.Name) {
					offers = append(offers, plan.Offer{Field: field})
				}
			}
			return slices.DeleteFunc(offers, func(o plan.Offer) bool { return o.Field == query.SegmentField }), err
		})
}

// Described is a table, and how it fits the 30 days up to the latest with data.
type Described struct {
	lookup.Table
	Matches plan.Matches
	// OfOrders says that the matches count order lines, and not events.
	OfOrders bool
	// Problem says why the table no longer joins.
	Problem error
}

// Describe looks at how many events find a row in a table.
func Describe(ctx context.Context, project *store.Project, now time.Time, table lookup.Table) (Described, error) {
	return report.Inspect(ctx, report.Request{Project: project, Now: now},
		func(ctx context.Context, p *plan.Plan) (d Described, _ error) {
			d.Table = table
			set, _, err := joinedField(ctx, p, table)
			if query.IsProblem(err) {
				d.Problem = err
				return d, nil
			} else if err != nil {
				return d, err
			}
			d.OfOrders = !set.Source.FromLogs()
			d.Matches, err = p.MatchesOf(ctx, set, table)
			return d, err
		})
}

// List describes the tables with a name, which are a file's and that of SDKs at most, or without one all tables.
func List(ctx context.Context, project *store.Project, now time.Time, name string) (all []Described, _ error) {
	tables, err := lookup.All(ctx, project)
	for _, table := range tables {
		if err == nil && (name == "" || name == table.Name) {
			var d Described
			d, err = Describe(ctx, project, now, table)
			all = append(all, d)
		}
	}
	return all, err
}
