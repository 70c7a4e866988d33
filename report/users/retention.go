package users

import (
	"context"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Retention follows cohorts.
var Retention = report.Report{
	Name: "retention", Title: "Retention", FollowsUsers: true,
	Summary: "Of the users who started in a period, how many came back in each period after it.",
	Params: report.Shared(report.IntervalParam(query.Daily),
		report.Param{
			Name: "kind", Label: "Cohort", Kind: report.ChoiceParam, Default: "new", Choices: []string{"new", "active"},
			Help: "With new, only a first start event ever makes a member. With active, any start event in the period does.",
		},
		report.Param{
			Name: "periods", Label: "Periods", Kind: report.IntegerParam, Default: "7", Max: 255,
			Help: "How many periods to follow each cohort.",
		},
		report.Param{
			Name: "mode", Label: "Returned", Kind: report.ChoiceParam, Default: "on", Choices: []string{"on", "on_or_after"},
			Help: "Whether a user must return in exactly that period, or in it or any later one.",
		},
		report.Param{
			Name: "start", Label: "Start event", Kind: report.EventParam, Repeated: true,
			Help: "The event that puts a user in a cohort. Any by default.",
		},
		report.Param{
			Name: "start_filter", Label: "Start filter", Kind: report.FilterParam, Repeated: true,
			Help: "field:op:value, which only the start event must match.",
		},
		report.Param{
			Name: "return", Label: "Return event", Kind: report.EventParam, Repeated: true,
			Help: "The event that counts as coming back. Any by default.",
		},
		report.Param{
			Name: "return_filter", Label: "Return filter", Kind: report.FilterParam, Repeated: true,
			Help: "field:op:value, which only the return event must match.",
		}),
	Run: retention,
	People: report.People{Counts: map[string]string{"size": "In the cohort", "retained": "Retained"},
		Find: retentionPeople},
}

var retentionColumns = []report.Column{
	{Name: "size", Label: "Users", Type: report.Integer, Help: "Users in the cohort."},
	{Name: "period", Label: "Period", Type: report.Integer, Key: true, Help: "Calendar periods since the cohort's own."},
	{Name: "retained", Label: "Retained", Type: report.Integer, Help: "Users of the cohort who came back."},
	{Name: "rate", Label: "Rate", Type: report.Rate, Help: "Retained users as a share of the cohort."},
	report.CompleteColumn,
}

// Cohorts is a parsed question about retention.
type Cohorts struct {
	Plan               *plan.Plan
	Start, Return      query.EventSelector
	Periods            int
	OnlyNew, OnOrAfter bool
	// cutOff, if set, is when the cohorts of an earlier range stop being followed.
	cutOff time.Time
}

// ParseCohorts reads the parameters of the retention report.
func ParseCohorts(q *report.Query) Cohorts {
	c := Cohorts{
		Plan: q.Plan, Periods: q.Int("periods"),
		Start:   q.Events("start").Where(q.Filters("start_filter")...),
		Return:  q.Events("return").Where(q.Filters("return_filter")...),
		OnlyNew: q.Text("kind") == "new", OnOrAfter: q.Text("mode") == "on_or_after",
	}
	if c.OnOrAfter {
		c.cutOff = c.Plan.FollowedUntil
	}
	return c
}

// followed is the span with its clock and horizon at the moment up to which returns count.
func (c Cohorts) followed() query.Span {
	span := c.Plan.Span
	if !c.cutOff.IsZero() {
		span.Now, span.Horizon = c.cutOff, min(span.Horizon, calendar.DayOf(c.cutOff.Add(-time.Nanosecond)))
	}
	return span
}

// Running is the first period whose returns are not all known.
func (c Cohorts) Running() calendar.Day { return c.followed().Running() }

// Members is SQL for the cohorts' members, in the shape of Plan.Earliest.
func (c Cohorts) Members() string {
	if c.OnlyNew {
		return c.Plan.Newcomers(c.Start)
	}
	return c.Plan.Earliest(c.Start)
}

func (c Cohorts) returns() string {
	if !c.cutOff.IsZero() {
		return c.Plan.PeriodMasksUntil(c.Return, c.followed().Horizon, c.cutOff)
	}
	last := c.Plan.Today() + 1
	if !c.OnOrAfter {
		last = min(last, c.Plan.Shift(c.Plan.To, c.Periods+1)-1)
	}
	return c.Plan.PeriodMasks(c.Return, last)
}

func retention(ctx context.Context, q *report.Query) (*report.Table, error) {
	question := ParseCohorts(q)
	cohorts, err := question.Count(ctx)
	table := &report.Table{Columns: q.Columns([]report.Column{report.CohortColumn}, retentionColumns...)}
	for _, cohort := range cohorts {
		for n, count := range cohort.Retained {
			complete := q.Plan.Shift(cohort.Start, n) < question.Running()
			table.Rows = append(table.Rows, slices.Concat([]any{cohort.Start}, cohort.Group,
				[]any{cohort.Size, int64(n), count, report.Ratio(count, cohort.Size), complete}))
		}
	}
	return table, err
}
