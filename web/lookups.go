package web

import (
	"context"
	"net/url"
	"slices"

	"footfall/lookups"
	"footfall/query"
	"footfall/report"
	"footfall/store/lookup"
	"footfall/usage"
)

const shownLookupRows = 10

// LookupPath is the page of a lookup table, within the project.
func LookupPath(name string) string { return WithQuery("/lookups/entry", url.Values{"name": {name}}) }

// Lookup is a lookup table as pages show it.
type Lookup struct {
	lookups.Described
	URL, Source string
	// Found is the share of events with a key that find a row, and Note says when there is none.
	Found   Figure
	Note    string
	Figures []Figure
	Fields  []LookupField
	Uses    []Option
	// Sample has the first rows, on the table's own page.
	Sample *Grid
}

// LookupField is a column of a Lookup.
type LookupField struct{ Name, Column, Type, TrendURL string }

// LookupOf words a table's description.
func (p *Page) LookupOf(d lookups.Described) Lookup {
	l := Lookup{Described: d, URL: p.ProjectURL(LookupPath(d.Name)), Source: p.T("Group calls of SDKs")}
	if !d.FromGroups() {
		l.Source = p.T("File, loaded %s", p.Moment(d.Loaded().In(p.Project.Location)))
	}
	l.Found, l.Note = p.foundRows(d)
	l.Figures = []Figure{{Label: p.T("Rows"), Value: p.Count(d.Rows)}, {Label: p.T("Joins on"), Value: d.On}, l.Found}
	for _, column := range d.Columns {
		field := LookupField{Name: d.FieldName(column), Column: column.Name, Type: p.typeLabel(column.Type)}
		question := url.Values{"by": {query.JoinValues([]string{field.Name})}}
		if field.TrendURL = WithQuery(p.ProjectURL("/trends"), question); d.OfOrders {
			field.TrendURL = WithQuery(p.ProjectURL("/products"), question)
		}
		l.Fields = append(l.Fields, field)
	}
	return l
}

func (p *Page) foundRows(d lookups.Described) (found Figure, note string) {
	m := d.Matches
	found = Figure{Label: p.T("Found a row"), Value: "–",
		Help: p.T("Of those with a value in the joined field, in the 30 days up to the latest data.")}
	switch {
	case d.Problem != nil:
		return found, p.T("The field %s no longer exists. Load the table again to join it on another.", d.On)
	case m.Keyed == 0:
		return found, p.T("Nothing in the last 30 days has a value in %s.", d.On)
	case d.OfOrders:
		found.Detail = p.T("%[1]s of %[2]s order lines", p.Count(m.Found), p.Count(m.Keyed))
	default:
		found.Detail = p.T("%[1]s of %[2]s events", p.Count(m.Found), p.Count(m.Keyed))
	}
	found.Value = p.Format(report.Rate, float64(m.Found)/float64(m.Keyed))
	return found, ""
}

// Lookups describes all tables, or with their first rows those with a name.
func (d Dictionary) Lookups(ctx context.Context, name string) (all []Lookup, _ error) {
	tables, err := lookups.List(ctx, d.Project, d.Now, name)
	for _, table := range tables {
		l := d.LookupOf(table)
		for _, field := range l.Fields {
			for _, use := range d.UsesOf(usage.Property, field.Name) {
				if !slices.Contains(l.Uses, use) {
					l.Uses = append(l.Uses, use)
				}
			}
		}
		if name != "" && err == nil {
			l.Sample = d.lookupGrid(table.Header())
			err = table.Each(ctx, d.Project, shownLookupRows, func(cells []string) error {
				l.Sample.addTexts(cells)
				return nil
			})
		}
		all = append(all, l)
	}
	return all, err
}

func (p *Page) lookupGrid(header []string) *Grid {
	grid := &Grid{Label: p.T("The first rows")}
	for _, name := range header {
		grid.Head = append(grid.Head, Heading{Label: name})
	}
	return grid
}

func (g *Grid) addTexts(texts []string) {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i] = Cell{Text: text, Title: text}
	}
	g.Rows = append(g.Rows, cells)
}

// lookupEntries lists the columns of lookup tables among the dictionary's properties.
func (d Dictionary) lookupEntries(ctx context.Context) (entries []Entry, _ error) {
	tables, err := lookup.All(ctx, d.Project)
	for _, table := range tables {
		for i, column := range table.Columns {
			name := table.FieldName(column)
			entry := Entry{
				Name: name, Title: name, URL: d.ProjectURL(LookupPath(table.Name)), Type: d.typeLabel(column.Type),
				Description: d.T("From a lookup table, joined on %s", table.On), Uses: d.UsesOf(usage.Property, name),
			}
			if err == nil && !table.FromGroups() { // the values of groups would be read anew after every event
				entry.Examples, err = table.Values(ctx, d.Project, i+1, 3)
			}
			entries = append(entries, entry)
		}
	}
	return entries, err
}
