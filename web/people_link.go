package web

import (
	"maps"
	"net/url"

	"footfall/report"
	"footfall/report/people"
)

// People makes the links from numbers to the people behind them.
type People struct{ *Page }

// People returns the maker of links to people.
func (p *Page) People() People { return People{p} }

// Of leads from a person's id to their timeline, and from a count of users or buyers to their list. For any
// other cell it is "". Tables and charts ask it about every number that they show.
func (p People) Of(cell Datum) string {
	value, column := cell.Value(), cell.Column()
	if value == nil || value == "" || value == int64(0) || cell.Table.Report == nil {
		return ""
	}
	if param := p.personParam(cell); param != "" {
		return WithQuery(p.ProjectURL("/timeline"), url.Values{param: {column.Format(value)}})
	}
	if column.Name == people.UnitColumn && cell.Table.Meta.Unit.Field != "" {
		return p.UnitURL(cell.Table.Meta.Unit.Field, column.Format(value))
	}
	if cell.Table.Report.People.Counts[column.Name] == "" {
		return ""
	}
	return p.Link(cell.Table, column.Name, cell.Keys()...)
}

// Link returns the address of the people whom a column counts in the rows that have some keys, or "".
// It fixes the table's days, so that the link opens the same people tomorrow.
func (p People) Link(table *report.Table, column string, keys ...string) string {
	if p.Project.TotalsOnly() || table == nil || table.Report == nil ||
		!table.Report.CountsPeople(table.Asked, column, keys) {
		return ""
	}
	asked := Changed(table.Asked,
		"from", table.Meta.From.String(), "to", table.Meta.To.String(), "days", "", "range", "", "compare", "",
		"sort", "", "limit", "", "offset", "",
	)
	if table.Report.Takes(report.Compare.Name) { // or else the earlier days are part of the table
		asked.Del(report.Against.Name)
	} else if name := table.Asked.Get("range"); name != "" && !table.Asked.Has("from") && !table.Asked.Has("to") {
		// They follow from the whole week, month or quarter.
		span := table.Meta.Span(p.Project, p.Now)
		asked.Set("to", (table.Meta.From + span.Named(name).Days - 1).String())
	}
	values := url.Values{
		"of": {table.Report.Name}, "query": {readable.Replace(asked.Encode())}, "count": {column}, "at": keys,
	}
	maps.Copy(values, table.Meta.CutOffs())
	return WithQuery(p.ProjectURL("/people"), values)
}

// Opening lets a figure, and its value for the period before, open the people whom a column counts.
func (p People) Opening(figure Figure, table *report.Table, column string, keys ...string) Figure {
	figure.URL, figure.DetailURL = p.Link(table, column, keys...), p.Link(table.Previous, column, keys...)
	return figure
}

// personParam says whether a cell holds the id of a user or of a buyer, as the timeline takes them.
func (p People) personParam(cell Datum) string {
	column := cell.Column()
	if param := p.Site.views[cell.Table.Report.Name].PersonColumns[column.Name]; param != "" {
		return param
	}
	if column.Name == "buyer" || column.Name == "user" && column.Key {
		return column.Name
	}
	return ""
}

// KeyIs picks the rows in which a key column has a value.
func KeyIs(column string, value any) string {
	return report.KeyFilter(report.Column{Name: column}, value)
}
