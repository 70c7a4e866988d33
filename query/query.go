// Package query holds the typed pieces of a question: fields, filters, events, metrics and time.
// It knows no table, report or driver. Package plan turns these pieces into SQL.
package query

// Query is what every report is asked: when, about whom, and in which groups.
type Query struct {
	Span
	Filters Filters
	By      Fields
	// Unit is counted where a report would count users. The zero value counts those.
	Unit Unit
}

// Fields lists every field that the filters and the breakdown name.
func (q Query) Fields() Fields { return append(q.Filters.Fields(), q.By...) }
