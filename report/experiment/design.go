package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/trends"
)

// design is a request, read.
type design struct {
	*report.Query
	exposures []exposure
	// idle lists the values that stand for no variant.
	idle  []string
	goals []goal
	notes []string
	// rolls says that the range follows the data, and has passed the experiment's first day.
	rolls bool
	// The range begins at start and ends before end. All four are in milliseconds, and window may be zero.
	start, end, window, lookback int64
}

// exposure is one kind of event with which units join.
type exposure struct {
	events  query.EventSelector
	variant query.Field
}

type goal struct {
	*query.Metric
	// column names the goal, and says how its means are shown.
	column report.Column
}

func parse(ctx context.Context, q *report.Query) (*design, error) {
	p := q.Plan
	d := &design{
		Query: q, start: p.From.Start(p.Project.Location).UnixMilli(), end: p.End().UnixMilli(),
		window: q.Duration("window").Milliseconds(), lookback: q.Duration("lookback").Milliseconds(),
	}
	if err := d.readExposures(ctx); err != nil {
		return nil, err
	}
	return d, d.readGoals(ctx)
}

func (d *design) readExposures(ctx context.Context) error {
	variant := d.Fields("variant")
	switch {
	case d.Given("experiment") && (d.Given("exposure") || len(variant) > 0):
		return query.Invalid("experiment", "cannot be given together with %s", "exposure, variant")
	case variant.HasList():
		return query.Invalid("variant", "%s is a list, and a user can have only one variant", variant[0].Name)
	case len(variant) > 0:
		d.exposures = []exposure{{d.Events("exposure"), variant[0]}}
		return nil
	case d.Given("exposure"):
		return query.Invalid("variant", "needs the field that names the variant")
	}
	all, err := find(ctx, d.Plan)
	if err != nil {
		return err
	} else if len(all) == 0 {
		return query.Invalid("experiment", "no experiment was found; name its exposure and its variant")
	}
	found := all.Named(d.Text("experiment"))
	if found == nil {
		return query.Invalid("experiment", "needs one of %s, or else an exposure and a variant", all.names())
	}
	d.exposures, d.rolls = found.exposures, !d.Given("from") && !d.Given("to") && found.First < d.Plan.From
	d.idle = slices.DeleteFunc(slices.Clone(found.idle), func(value string) bool { return value == d.Text("control") })
	return nil
}

func (d *design) readGoals(ctx context.Context) error {
	figures, err := trends.Figures(ctx, d.Query)
	if err != nil {
		return err
	}
	for place, figure := range figures {
		if figure.Metric == nil || !slices.Contains(Measures, figure.Metric.Measure.Name) {
			return query.Invalid(trends.Numbered("saved", place), "a goal counts users or events, or is a sum")
		}
		column := report.Column{
			Label: cmp.Or(figure.Name, d.goalName(figure.Metric, place)), Type: report.Number,
			Shown: figure.Format, Measure: &figure.Metric.Measure,
		}
		if slices.ContainsFunc(d.goals, func(g goal) bool { return g.column.Label == column.Label }) {
			column.Label += fmt.Sprintf(" (%s)", query.Letter(place))
		}
		if figure.Format == query.AsMoney {
			if column.Currency, err = d.currencyOf(ctx, figure); err != nil {
				return err
			}
		}
		d.goals = append(d.goals, goal{figure.Metric, column})
	}
	return nil
}

// goalName leaves out the filters, since strangers see a row's keys and a filter may name somebody.
func (d *design) goalName(metric *query.Metric, place int) string {
	var events []string
	for _, event := range d.List(trends.Numbered("event", place)) {
		events = append(events, query.Unescape(event))
	}
	name := cmp.Or(strings.Join(events, " or "), "any event")
	switch metric.Measure.Aggregate {
	case query.Count:
		return name + ": events"
	case query.Sum:
		return name + ": sum of " + metric.Field.Name
	}
	return name
}

// currencyOf is empty, with a note, where the amounts have several.
func (d *design) currencyOf(ctx context.Context, figure query.Figure) (string, error) {
	shop, err := d.Plan.Project.Shop(ctx)
	if err != nil {
		return "", err
	}
	currencies, err := trends.Currencies(ctx, d.Plan.Filtered(nil), shop, figure)
	if len(currencies) == 1 {
		return currencies[0], err
	}
	d.notes = []string{report.MixedCurrencies}
	return "", err
}
