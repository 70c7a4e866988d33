package web

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/dictionary"
)

// MaxDefinitionRows bounds the parts of a custom event and the groups of a computed property.
const MaxDefinitionRows = 50

// Draft is a custom event or a computed property as the address of its builder holds it. The parameter row lists
// numbers, and each row has eventN, filterN, anyN and groupN. A row keeps its number when it moves.
type Draft url.Values

func (d Draft) list(name string) []string {
	return slices.DeleteFunc(slices.Clone(d[name]), func(value string) bool { return value == "" })
}

func (d Draft) get(name string) string { return url.Values(d).Get(name) }

// Named gives the draft's name and description.
func (d Draft) Named() dictionary.Named {
	return dictionary.Named{Name: d.get("title"), Description: d.get("description")}
}

// Events names those of a row.
func (d Draft) Events(row string) (events []string) {
	for _, text := range d.list("event" + row) {
		events = append(events, query.Unescape(text))
	}
	return events
}

// groups leaves out the rows that nobody has filled in.
func (d Draft) groups() (groups []dictionary.Group) {
	for _, row := range d.list("row") {
		group := dictionary.Group{Name: d.get("group" + row), Selection: dictionary.Selection{
			Events: d.Events(row), Filters: d.list("filter" + row), AnyOf: d.list("any" + row),
		}}
		if group.Name != "" || len(group.Events)+len(group.Filters)+len(group.AnyOf) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// CustomEvent reads the draft as one.
func (d Draft) CustomEvent() *dictionary.CustomEvent {
	custom := &dictionary.CustomEvent{Named: d.Named()}
	for _, group := range d.groups() {
		custom.Parts = append(custom.Parts, group.Selection)
	}
	return custom
}

// ComputedProperty reads the draft as one.
func (d Draft) ComputedProperty() *dictionary.ComputedProperty {
	return &dictionary.ComputedProperty{
		Named: d.Named(), Groups: d.groups(), Fallback: query.Unescape(d.get("fallback")), Otherwise: d.get("otherwise"),
	}
}

// DraftOf is the inverse of Draft's methods.
func DraftOf(definition dictionary.Definition) Draft {
	named := definition.Naming()
	values := Changed(nil, "name", named.Name, "title", named.Name, "description", named.Description)
	var groups []dictionary.Group
	switch defined := definition.(type) {
	case *dictionary.CustomEvent:
		for _, part := range defined.Parts {
			groups = append(groups, dictionary.Group{Selection: part})
		}
	case *dictionary.ComputedProperty:
		groups = defined.Groups
		values = Changed(values, "fallback", query.JoinValues([]string{defined.Fallback}), "otherwise", defined.Otherwise)
	}
	for i, group := range groups {
		row := strconv.Itoa(i + 1)
		values = Changed(values, "group"+row, group.Name)
		values.Add("row", row)
		values["filter"+row], values["any"+row] = group.Filters, group.AnyOf
		for _, event := range group.Events {
			values.Add("event"+row, query.Escape(event))
		}
	}
	return Draft(values)
}

// Builder is the data of the "definition-builder" template.
type Builder struct {
	*State
	Rows []BuilderRow
	// AddURL is empty once there is no room for another row.
	AddURL   string
	Fallback *Block
}

// BuilderRow is a part of a custom event or a group of a computed property.
type BuilderRow struct {
	Number, Group    string
	HasEvents        bool
	Events, Filters  *Block
	Up, Down, Remove string
}

// NewBuilder lays out the draft in the page's address. Its pickers draw on a year of events.
func (p *Page) NewBuilder(ctx context.Context) (*Builder, error) {
	s, err := p.NewState(ctx, reports.Find("trends"), nil)
	if err != nil {
		return nil, err
	}
	s.View, s.Here, s.Params, s.Values = View{}, p.Site.URL(p.Path), p.Query, url.Values{"days": {"365"}}
	b, rows, highest := &Builder{State: s}, s.List("row"), 0
	rows = rows[:min(len(rows), MaxDefinitionRows)]
	for i, row := range rows {
		number, _ := strconv.Atoi(row)
		b.Rows, highest = append(b.Rows, b.row(rows, i)), max(highest, number)
	}
	if added := strconv.Itoa(highest + 1); len(rows) < MaxDefinitionRows {
		b.AddURL = b.linkRows(append(rows, added), added)
	}
	b.Fallback = s.Controls().ForParam(report.Param{
		Name: "fallback", Label: "Keep the value of", Kind: report.FieldParam,
	})
	return b, nil
}

func (b *Builder) row(rows []string, i int) BuilderRow {
	swapped := func(at int) string {
		if at < 0 || at+1 == len(rows) {
			return ""
		}
		return b.LinkList("row", slices.Concat(rows[:at], []string{rows[at+1], rows[at]}, rows[at+2:]))
	}
	number, controls := rows[i], b.Controls()
	row := BuilderRow{
		Number: number, Group: b.Params.Get("group" + number), Up: swapped(i - 1), Down: swapped(i),
		Events: controls.ForParam(report.Param{
			Name: "event" + number, Label: "Events", Kind: report.EventParam, Repeated: true,
		}),
	}
	where := report.Param{Name: "filter" + number, Label: "Where", Kind: report.FilterParam, Repeated: true}
	row.Filters = controls.Filters(where, Draft(b.Params).Events(number))
	row.HasEvents = len(b.List("event"+number)) > 0
	if len(rows) > 1 {
		row.Remove = b.linkRows(Without(rows, i), number)
	}
	return row
}

// linkRows returns this page with other rows, and nothing left of the one with a number.
func (b *Builder) linkRows(rows []string, cleared string) string {
	lists := url.Values{"row": rows}
	for _, name := range []string{"event", "filter", "any", "group"} {
		lists[name+cleared] = nil
	}
	return b.LinkLists(lists)
}
