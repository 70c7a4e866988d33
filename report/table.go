package report

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
)

// Type is a column's type. It decides how the cells are written.
type Type string

// The types, with what their cells hold. Any cell may be nil.
const (
	Text    Type = "text"    // string
	Date    Type = "date"    // calendar.Day
	Time    Type = "time"    // time.Time, in the project's zone
	Boolean Type = "boolean" // bool
	Integer Type = "integer" // int64
	Number  Type = "number"  // int64, float64 or decimal.Decimal
	Rate    Type = "rate"    // float64, a fraction
	Seconds Type = "seconds" // int64 or float64
	Money   Type = "money"   // decimal.Decimal
)

// Numeric reports whether the type's cells are numbers.
func (t Type) Numeric() bool { return t != Text && t != Date && t != Time && t != Boolean }

// Column describes one column of a table.
type Column struct {
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	Label string `json:"label"`
	// Help explains a measure in one sentence.
	Help string `json:"help,omitempty"`
	// Shown says how people would have a number shown, where its type leaves that open.
	Shown    query.Format `json:"format,omitempty"`
	Currency string       `json:"currency,omitempty"`
	// Measure is what a metric's column holds, and Grouping the type of a breakdown's field.
	Measure  *query.Measure `json:"-"`
	Grouping query.Type     `json:"-"`
	// Key marks the columns that together say what a row is about.
	Key bool `json:"key,omitempty"`
	// Named marks a label that holds a user's own words, which no unit changes.
	Named bool `json:"-"`
	// Grows marks text that a row's later events may change.
	Grows bool `json:"-"`
	// Shows names the fields of events whose values the cells are, with commas between, if Name does not.
	Shows string `json:"-"`

	// Where the cells are the text of numbers or versions, order is SQL to sort by, and orderAs is their type.
	order   string
	orderAs query.Type
}

var shownAs = map[query.Format]Type{query.AsPercent: Rate, query.AsMoney: Money, query.AsTime: Seconds}

// ShownType is the type in which people read the column's numbers, and type a threshold for them.
func (c Column) ShownType() Type { return cmp.Or(shownAs[c.Shown], c.Type) }

// The columns that reports share.
var (
	TimeColumn       = Column{Name: "time", Label: "Time", Type: Time}
	UserColumn       = Column{Name: "user", Label: "User", Type: Text, Key: true}
	DayColumn        = Column{Name: "day", Label: "Day", Type: Date, Key: true}
	PropertiesColumn = Column{Name: "properties", Label: "Properties", Type: Text,
		Help: "The free properties, as a JSON object."}
	CohortColumn   = Column{Name: "cohort", Label: "Cohort", Type: Date, Key: true}
	PeriodColumn   = Column{Name: "period", Label: "Period", Type: Date, Key: true}
	CompleteColumn = Column{Name: "complete", Label: "Complete", Type: Boolean,
		Help: "False while the period is still running, or reaches past the last day with data."}
)

// Other stands for the values that a report has folded together.
const Other = "(other)"

// Total is the key, in a list's Meta.Extra, of the number of rows on all pages.
const Total = "total"

// Table is a report's result.
type Table struct {
	Columns []Column
	Rows    [][]any
	Meta    Meta
	// Previous is the same report for the period before, if a comparison was asked for.
	Previous *Table
	// Sides has, for each of the segments that stand side by side, the table of the report for it alone.
	Sides []*Table
	// Report and Asked are the question, which with the days and the cut-off in Meta gives this table again.
	Report *Report
	Asked  url.Values

	paged bool
	// source has the rows of a streamed table, which are made only as they are passed on.
	source func(emit func(row []any) error) error
}

// Meta says what a table covers.
type Meta struct {
	Report   string         `json:"report"`
	Project  string         `json:"project"`
	Timezone string         `json:"timezone"`
	From     calendar.Day   `json:"from"`
	To       calendar.Day   `json:"to"`
	Interval query.Interval `json:"interval"`
	Horizon  calendar.Day   `json:"horizon"`
	// DataUntil is set if the data breaks off within the horizon's day.
	DataUntil time.Time `json:"data_until,omitzero"`
	// Until is where a comparison was cut off, to cover the same elapsed time.
	Until time.Time `json:"until,omitzero"`
	// FollowedUntil is where a comparison stopped following its users, to give them the same time.
	FollowedUntil time.Time `json:"followed_until,omitzero"`
	// AsOf is set when the numbers lag behind the events.
	AsOf time.Time `json:"as_of,omitzero"`
	// Truncated says that more rows follow, from NextOffset.
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"next_offset,omitempty"`
	// LeftOut names the segment that the project's default has kept out of the numbers.
	LeftOut string `json:"left_out,omitempty"`
	// Segments lists those that stand side by side, with or without rows.
	Segments []SegmentMeta `json:"segments,omitempty"`
	// Unit is set where something else than users is counted.
	Unit query.UnitName `json:"unit,omitzero"`
	// Notes are sentences that a reader of the numbers should see.
	Notes []string `json:"notes,omitempty"`
	// Extra holds what only this report has to say, such as a histogram.
	Extra map[string]any `json:"extra,omitempty"`
}

// Span returns the periods that a table covers.
func (m Meta) Span(project *store.Project, now time.Time) query.Span {
	return query.Span{
		From: m.From, To: m.To, Interval: m.Interval, WeekStart: project.WeekStart, Now: now.In(project.Location),
		Horizon: m.Horizon, DataUntil: m.DataUntil,
	}
}

// LastDay is the last day that a table covers, at least in part.
func (m Meta) LastDay() calendar.Day {
	if m.Until.IsZero() {
		return m.To
	}
	return max(min(m.To, calendar.DayOf(m.Until.Add(-time.Millisecond))), m.From)
}

func (m *Meta) describe(q *Query) {
	m.noteUnknown(UnknownEvents, q.Plan.UnknownEvents)
	m.noteUnknown(UnknownProperties, q.Plan.UnknownProperties)
	m.noteUnknown(shadowedEvents, q.Plan.ShadowedEvents)
	p := q.Plan
	m.Report, m.Project, m.Timezone, m.LeftOut = q.report.Name, p.Project.Name, p.Project.Timezone, q.LeftOut
	m.From, m.To, m.Interval, m.Horizon, m.Until, m.AsOf = p.From, p.To, p.Interval, p.Horizon, p.Until, p.AsOf
	m.DataUntil, m.Unit = p.DataUntil, q.Unit()
	if q.report.FollowsUsers {
		m.FollowedUntil = p.FollowedUntil
	}
}

// CutOffs gives the parameters with which the people report cuts off as the table was.
func (m Meta) CutOffs() url.Values {
	values := url.Values{}
	for name, moment := range map[string]time.Time{"until": m.Until, "followed_until": m.FollowedUntil} {
		if !moment.IsZero() {
			values.Set(name, moment.Format(time.RFC3339Nano))
		}
	}
	return values
}

// ColumnOf is the column that shows a field. A property's values are text, since they may be of any kind.
func ColumnOf(f query.Field) Column {
	if f.IsStoredAsText() {
		return Column{Name: f.Name, Label: f.Label, Type: Text}
	}
	return Column{Name: f.Name, Label: f.Label, Type: Type(f.Type)}
}

// SortedColumnOf is ColumnOf for a list, which sorts numbers and versions by value. alias is the field's name in SQL.
func SortedColumnOf(f query.Field, alias string) Column {
	column := ColumnOf(f)
	if order := plan.OrderSQL(f, alias); order != alias {
		column.order, column.orderAs = order, f.Type
	}
	return column
}

// KeyOf is the column that says which of a field's values a row is about.
func KeyOf(f query.Field) Column {
	column := ColumnOf(f)
	column.Key = true
	return column
}

// ColumnsOf gives the columns of some fields, and their SQL with a comma in front.
func ColumnsOf(fields query.Fields) (columns []Column, sql string) {
	for _, field := range fields {
		columns, sql = append(columns, ColumnOf(field)), sql+", "+field.Source
	}
	return columns, sql
}

// Columns puts the breakdown's columns between those that come before and after it.
func (q *Query) Columns(before []Column, after ...Column) []Column {
	columns := slices.Clone(before)
	for i, field := range q.Plan.By {
		column := SortedColumnOf(field, plan.Alias(i))
		column.Key, column.Grouping = true, field.Type
		// JSON rows are objects, so by=value must not collide with a measure called value.
		if slices.ContainsFunc(slices.Concat(before, after), func(c Column) bool { return c.Name == column.Name }) {
			column.Name = "by_" + column.Name
		}
		columns = append(columns, column)
	}
	return append(columns, after...)
}

// RowsOverlap reports whether the breakdown has a list or segments, so that the rows must not be added up.
func (t *Table) RowsOverlap() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Grouping == query.List })
}

// Index returns the position of a column, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}
