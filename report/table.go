package report

import (
	"net/url"
	"slices"
	"time"

	"footfall/calendar"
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
	// Key marks the columns that together say what a row is about.
	Key bool `json:"key,omitempty"`
}

// The columns that reports over periods share.
var (
	PeriodColumn   = Column{Name: "period", Label: "Period", Type: Date, Key: true}
	CompleteColumn = Column{Name: "complete", Label: "Complete", Type: Boolean, Help: "False while the period is still running."}
)

// Table is a report's result.
type Table struct {
	Columns []Column
	Rows    [][]any
	Meta    Meta
	// Previous is the same report for the period before, if a comparison was asked for.
	Previous *Table
	// Report and Asked are the question, which with the days and the cut-off in Meta gives this table again.
	Report *Report
	Asked  url.Values

	paged bool
}

// Meta says what a table covers.
type Meta struct {
	Report   string       `json:"report"`
	Project  string       `json:"project"`
	Timezone string       `json:"timezone"`
	From     calendar.Day `json:"from"`
	To       calendar.Day `json:"to"`
	Interval Interval     `json:"interval"`
	Horizon  calendar.Day `json:"horizon"`
	// Until is where a comparison was cut off, to cover the same elapsed time.
	Until time.Time `json:"until,omitzero"`
	// AsOf is set when the numbers lag behind the events.
	AsOf time.Time `json:"as_of,omitzero"`
	// Truncated says that more rows follow, from NextOffset.
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"next_offset,omitempty"`
	// LeftOut names the segment that the project's default has kept out of the numbers.
	LeftOut string `json:"left_out,omitempty"`
	// Notes are sentences that a reader of the numbers should see.
	Notes []string `json:"notes,omitempty"`
	// Extra holds what only this report has to say, such as a histogram.
	Extra map[string]any `json:"extra,omitempty"`
}

func (m *Meta) describe(r *Report, q *Query) {
	m.Report, m.Project, m.Timezone = r.Name, q.Project.Name, q.Project.Timezone
	m.From, m.To, m.Interval, m.Horizon, m.Until = q.From, q.To, q.Interval, q.Horizon, q.cutoff
	m.LeftOut = q.leftOut
}

// Columns puts the breakdown's columns between those that come before and after it.
func (q *Query) Columns(before []Column, after ...Column) []Column {
	columns := slices.Clone(before)
	for _, field := range q.By {
		column := field.Column()
		// JSON rows are objects, so by=value must not collide with a measure called value.
		if slices.ContainsFunc(slices.Concat(before, after), func(c Column) bool { return c.Name == column.Name }) {
			column.Name = "by_" + column.Name
		}
		columns = append(columns, column)
	}
	return append(columns, after...)
}

// Index returns the position of a column, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}
