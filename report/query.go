package report

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/segments"
)

// Query is a validated request, with its zone and clock. Reports see nothing else.
type Query struct {
	Project *store.Project
	Now     time.Time
	Today   calendar.Day
	// Horizon is the day of the latest event or order, today at most.
	Horizon calendar.Day
	Span
	Filters []Filter
	By      []Field

	// cutoff ends an earlier period at the point that the running one has reached.
	cutoff time.Time
	// hasKnownUsers spares most projects a subquery.
	hasKnownUsers bool
	// built says which days the derived tables can answer for.
	built *derive.SessionManifest

	segments    segments.List
	memberships []membership
	// leftOut names the segment that the last of the memberships keeps out by default.
	leftOut string

	report *Report
	values url.Values
	fields FieldSet
	bound  *[]string
}

// NewQuery validates a request.
func (r *Report) NewQuery(ctx context.Context, request Request) (*Query, error) {
	values, err := r.validate(request.Values)
	if err != nil {
		return nil, err
	}
	now := cmp.Or(request.Now, time.Now()).In(request.Project.Location)
	q := &Query{
		Project: request.Project, Now: now, Today: calendar.DayOf(now),
		report: r, values: values, fields: r.FieldsFor(values), bound: new([]string),
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		q.built, err = derive.PublishedSessions(ctx, q.Project)
		return err
	})
	if err := cmp.Or(q.readExtent(ctx), q.readSegments(ctx), reading.Wait()); err != nil {
		return nil, err
	}
	if err := q.readFilters(); err != nil {
		return nil, err
	}
	if param, _ := r.Param("by"); param.Kind == FieldsParam {
		if q.By, err = q.FieldsOf("by"); err != nil {
			return nil, err
		}
	}
	return q, q.readSpan()
}

// Given reports whether the request names a parameter.
func (q *Query) Given(name string) bool { return q.values.Has(name) }

// Text returns a parameter's value or its default.
func (q *Query) Text(name string) string {
	param, _ := q.report.Param(name)
	return cmp.Or(q.values.Get(name), param.Default)
}

// List returns the values of a repeated parameter.
func (q *Query) List(name string) []string { return q.values[name] }

// Int returns an integer parameter.
func (q *Query) Int(name string) int {
	number, _ := strconv.Atoi(q.Text(name))
	return number
}

// Bool returns a boolean parameter.
func (q *Query) Bool(name string) bool {
	truth, _ := strconv.ParseBool(q.Text(name))
	return truth
}

// Duration returns a duration parameter.
func (q *Query) Duration(name string) time.Duration {
	duration, _ := parseDuration(q.Text(name))
	return duration
}

// FieldsOf returns the fields that a parameter names. The name "none" stands for no field.
func (q *Query) FieldsOf(name string) (fields []Field, err error) {
	names := cmp.Or(strings.Join(q.values[name], ","), q.Text(name))
	if names == "" || names == "none" {
		return nil, nil
	}
	for fieldName := range strings.SplitSeq(names, ",") {
		field, err := q.field(name, strings.TrimSpace(fieldName))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(fields, func(f Field) bool { return f.Name == field.Name }) {
			return nil, Invalid(name, "names %s twice", field.Name)
		}
		fields = append(fields, field)
	}
	if param, _ := q.report.Param(name); len(fields) > max(param.Max, 1) {
		return nil, Invalid(name, "takes at most %d, not %d fields", max(param.Max, 1), len(fields))
	}
	return fields, nil
}

// With returns a copy of the query that a report may change, for one part of its answer.
func (q *Query) With(change func(*Query)) *Query {
	changed := *q
	change(&changed)
	return &changed
}

func (q *Query) readSpan() error {
	q.Span = Span{To: q.Horizon, Interval: Interval(cmp.Or(q.Text("interval"), string(Whole))), WeekStart: q.Project.WeekStart}
	if q.Given("to") {
		q.To, _ = calendar.ParseDay(q.Text("to"))
	}
	q.From = q.To - calendar.Day(max(q.Int("days"), 1)) + 1
	if q.Given("from") {
		if q.Given("days") {
			return Invalid("days", "cannot be given together with from")
		}
		q.From, _ = calendar.ParseDay(q.Text("from"))
	}
	if q.From > q.To && !q.Given("to") {
		q.To = q.From
	}
	if q.From > q.To {
		return Invalid("from", "%s is after to, %s", q.From, q.To)
	}
	if q.To-q.From >= MaxDays {
		return Invalid("from", "the range is longer than %d days", MaxDays)
	}
	q.Span = q.widened()
	return nil
}

// previous returns the query for as many periods before, cut off where this one's data ends.
func (q *Query) previous() *Query {
	return q.With(func(before *Query) {
		before.Span = q.before()
		switch {
		case q.From <= q.Today && q.Today <= q.To:
			year, month, day := (before.From + q.Today - q.From).Time().Date()
			before.cutoff = time.Date(year, month, day, q.Now.Hour(), q.Now.Minute(), q.Now.Second(), q.Now.Nanosecond(), q.Now.Location())
		case q.From <= q.Horizon && q.Horizon < q.To && !q.Given("to"):
			before.cutoff = (before.From + q.Horizon - q.From + 1).Start(q.Now.Location())
		}
	})
}
