package report

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"footfall/calendar"
	"footfall/query"
)

// Kind is a parameter's type. It decides validation, the OpenAPI schema and the control on the page.
type Kind string

// The kinds of parameter.
const (
	TextParam     Kind = "text"
	IntegerParam  Kind = "integer"
	BooleanParam  Kind = "boolean"
	ChoiceParam   Kind = "choice"
	DateParam     Kind = "date"
	DurationParam Kind = "duration" // 90s, 30m, 1h, 7d, 2w or 7 days
	EventParam    Kind = "event"    // an event's name
	PageParam     Kind = "page"
	FieldParam    Kind = "field"
	FieldsParam   Kind = "fields" // up to Max names, with commas between
	UnitParam     Kind = "unit"   // a field, or visit
	FilterParam   Kind = "filter" // field:op:value
	SegmentParam  Kind = "segment"
)

// Param declares one parameter of a report.
type Param struct {
	Name, Label, Help string
	Kind              Kind
	Default           string
	Choices           []string
	// Min and Max bound an integer.
	Min, Max int
	Repeated bool
	// AnyOf marks the filters of which one must hold.
	AnyOf bool
	// Either lets one value name several events, with bars between.
	Either bool
	// Pattern marks text that picks pages, with * as a wildcard.
	Pattern bool
	// Sequel marks a numbered parameter that is like the first of its kind, so that lists of parameters leave it out.
	Sequel bool
}

// Limits on a request.
const (
	DefaultLimit   = 10_000
	MaxLimit       = 250_000
	maxRepeats     = 100
	maxValueLength = 10_000
)

// The parameters that reports share.
var (
	RangeParams = []Param{
		{Name: "from", Label: "From", Kind: DateParam, Help: "First day, in the project's time zone."},
		{Name: "to", Label: "To", Kind: DateParam,
			Help: "Last day. By default the last day with data, but no later than today."},
		{Name: "days", Label: "Days", Kind: IntegerParam, Default: "30", Min: 1, Max: query.MaxDays,
			Help: "Length of the range that ends at to."},
		{Name: "range", Label: "Range", Kind: ChoiceParam, Choices: query.RangeNames,
			Help: "A week, month or quarter of the calendar, in place of days. from and to override it."},
	}
	FilterBy = Param{
		Name: "filter", Label: "Filter", Kind: FilterParam, Repeated: true,
		Help: "field:op:value, with op one of " + strings.Join(query.OperatorNames(), ", ") +
			". A property is prop.NAME. All filters must hold.",
	}
	BreakDown = Param{Name: "by", Label: "Break down", Kind: FieldsParam, Max: 6,
		Help: "Fields to break down by, with commas between."}
	Compare = Param{
		Name: "compare", Label: "Compare", Kind: ChoiceParam, Default: "none",
		Choices: []string{"none", "previous", "rows"},
		Help: "previous adds the same report for the period before, over the same elapsed time. " +
			"With rows, a download has its rows below the range's own.",
	}
	// Against is a parameter of every report that compares.
	Against = Param{
		Name: "against", Label: "Compare with", Kind: ChoiceParam,
		Choices: []string{string(query.PeriodBefore), string(query.SameWeekdays), string(query.YearBefore)},
		Help: "The earlier days: the period before, the same weekdays before, or a year before. " +
			"They are cut off where this range's data ends.",
	}
	// Everyone is a parameter of every report that takes filters.
	Everyone = Param{
		Name: "everyone", Label: "Everyone", Kind: BooleanParam, Default: "false",
		Help: "Include the segment that the project leaves out by default.",
	}
	pagingParams = []Param{
		{Name: "sort", Label: "Sort", Kind: TextParam,
			Help: "Column to sort by, with - in front for descending order."},
		{Name: "limit", Label: "Rows", Kind: IntegerParam, Default: strconv.Itoa(DefaultLimit), Min: 1, Max: MaxLimit,
			Help: "Most rows to return."},
		{Name: "offset", Label: "Offset", Kind: IntegerParam, Default: "0", Max: 1 << 40, Help: "Rows to skip."},
	}
)

// AnyParam names the any-of group beside a parameter of filters: any for filter, and any2 for filter2.
func AnyParam(filter string) string { return strings.Replace(filter, "filter", "any", 1) }

func anyOf(filter Param) Param {
	return Param{
		Name: AnyParam(filter.Name), Label: "Any of", Kind: FilterParam, Repeated: true, AnyOf: true,
		Sequel: filter.Sequel, Help: "field:op:value, as for the filters beside it. At least one of these must hold.",
	}
}

// IntervalParam declares the interval parameter with a default.
func IntervalParam(usual query.Interval) Param {
	return Param{
		Name: "interval", Label: "Interval", Kind: ChoiceParam, Default: string(usual),
		Choices: []string{"day", "week", "month", "none"},
		Help:    "Length of a period. The range widens to whole periods; none makes it one period.",
	}
}

// Shared returns a report's own parameters after those for range, filters, breakdown and comparison.
func Shared(own ...Param) []Param {
	return slices.Concat(RangeParams, []Param{FilterBy, BreakDown, Compare}, own)
}

// validate returns the values without the empty ones, which forms send for controls left blank.
func (r *Report) validate(values url.Values) (url.Values, error) {
	given := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		param, known := r.Param(name)
		if !known {
			return nil, query.Invalid(name, "unknown parameter; %s takes %s", r.Name, r.paramNames())
		}
		for _, value := range values[name] {
			if value == "" {
				continue
			}
			if err := param.check(value); err != nil {
				return nil, query.Invalid(name, "%v", err)
			}
			given.Add(name, value)
		}
		if count := len(given[name]); count > maxRepeats {
			return nil, query.Invalid(name, "given more than %d times", maxRepeats)
		} else if count > 1 && !param.Repeated && param.Kind != FieldsParam {
			return nil, query.Invalid(name, "given more than once")
		}
	}
	return given, nil
}

func (r *Report) paramNames() string {
	var names []string
	for _, param := range r.Params {
		if !param.Sequel {
			names = append(names, param.Name)
		}
	}
	return strings.Join(names, ", ")
}

func (p Param) check(value string) (err error) {
	if len(value) > maxValueLength || !utf8.ValidString(value) {
		return query.Problemf("must be UTF-8 text of at most %d bytes", maxValueLength)
	}
	switch p.Kind {
	case IntegerParam:
		if number, err := strconv.Atoi(value); err != nil || number < p.Min || number > p.Max {
			return query.Problemf("%q is not a whole number from %d to %d", value, p.Min, p.Max)
		}
	case BooleanParam:
		if _, err := strconv.ParseBool(value); err != nil {
			return query.Problemf("%q is not true or false", value)
		}
	case ChoiceParam:
		if !slices.Contains(p.Choices, value) {
			return query.Problemf("%q is not one of %s", value, strings.Join(p.Choices, ", "))
		}
	case DateParam:
		if _, err := calendar.ParseDay(value); err != nil {
			return query.Problemf("%q is not a date like 2025-03-01, between 1980 and 2099", value)
		}
	case DurationParam:
		_, err = parseDuration(value)
	}
	return err
}
