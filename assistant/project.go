package assistant

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/query/plan"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/segments"
	"footfall/workspace"
)

// The room for each list in a description of the project.
const (
	longListBytes  = 8 << 10
	shortListBytes = 3 << 10
	mostCarriers   = 5
)

// lists narrows the lists of one result to some words, and notes which of them are cut.
type lists struct {
	words []string
	cut   cuts
}

func listed[T any](l *lists, name string, all []T, room int) []T {
	all = slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		text, _ := encode(item)
		text = strings.ToLower(text)
		occurs := func(word string) bool { return strings.Contains(text, word) }
		return len(l.words) > 0 && !slices.ContainsFunc(l.words, occurs)
	})
	shown := fitting(all, room)
	if shown < len(all) {
		l.cut.add("%s has only the first %d of %d. describe_project with search finds the others.",
			name, shown, len(all))
	}
	return all[:shown]
}

func (l *lists) table(name string, room int, rows [][]any, columns ...string) table {
	return table{columns, append([][]any{}, listed(l, name, rows, room)...)}
}

// about joins the remarks that are not empty.
func (l *lists) about(remarks ...string) string {
	return l.cut.text(strings.Join(slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }), "; "))
}

func remark(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func (l *lists) fields(offers []plan.Offer) table {
	var rows [][]any
	for _, offer := range offers {
		events := strings.Join(offer.Events[:min(len(offer.Events), mostCarriers)], ", ")
		if len(offer.Events) > mostCarriers {
			events += " and others"
		}
		rows = append(rows, []any{
			offer.Name, offer.Type, l.about(offer.Description, remark("such as", offer.Example), remark("on", events)),
		})
	}
	return l.table("fields", longListBytes, rows, "name", "type", "about")
}

// describeProject gives in one call all the names that a question may need.
func describeProject(ctx context.Context, c call, values url.Values) (any, error) {
	l := &lists{words: strings.Fields(strings.ToLower(values.Get("search")))}
	d := object{
		"project": c.Project.Name, "timezone": c.Project.Timezone, "week_start": c.Project.WeekStart.String(),
		"today": c.Today(), "link": c.link("/dictionary", nil),
	}
	for _, describe := range []func(context.Context, call, *lists, object) error{
		describeData, describeSegments, describeWorkspace,
	} {
		if err := describe(ctx, c, l, d); err != nil {
			return nil, err
		}
	}
	put(d, "units", c.Project.Units)
	if c.Project.DefaultUnit != "" {
		d["usual_unit"] = c.Project.DefaultUnit
	}
	put(d, "cut", l.cut)
	return d, nil
}

// put leaves an empty list out.
func put[T any](d object, name string, list []T) {
	if len(list) > 0 {
		d[name] = list
	}
}

func describeData(ctx context.Context, c call, l *lists, d object) error {
	trends := reports.Find("trends")
	state, err := c.NewState(ctx, trends, nil)
	if err != nil {
		return err
	}
	if d["data"] = "none yet"; !state.Extent.Empty() {
		d["data"] = object{"from": state.Extent.First, "to": state.Extent.Last, "has_orders": state.Extent.HasOrders}
	}
	events, err := report.StoredEvents(ctx, c.ask(nil))
	if err != nil {
		return err
	}
	var rows [][]any
	for _, event := range events {
		if note := state.EventNames[event.Name]; !note.Hidden {
			rows = append(rows, []any{
				event.Name, event.Recent, event.Last,
				l.about(note.Label, note.Description, remark("merged into", note.MergedInto)),
			})
		}
	}
	d["events"] = l.table("events", longListBytes, rows, "name", "last_30_days", "last_seen", "about")
	offers, err := trends.SuggestFields(ctx, c.ask(nil))
	d["fields"] = l.fields(offers)
	put(d, "custom_events", listed(l, "custom_events", state.Defined.CustomEvents, shortListBytes))
	put(d, "saved_metrics", listed(l, "saved_metrics", state.Defined.Metrics, shortListBytes))
	return err
}

func describeSegments(ctx context.Context, c call, l *lists, d object) error {
	type entry struct {
		Name    string         `json:"name"`
		Rule    *segments.Rule `json:"rule,omitempty"`
		Unit    string         `json:"unit,omitempty"`
		LeftOut bool           `json:"left_out_by_default,omitempty"`
	}
	all, err := segments.Of(c.Project).All(ctx)
	var entries []entry
	for _, segment := range all {
		leftOut := segment.ID == c.Project.LeftOut
		entries = append(entries, entry{segment.Name, segment.Rule, segment.UnitField(), leftOut})
	}
	put(d, "segments", listed(l, "segments", entries, shortListBytes))
	return err
}

func describeWorkspace(ctx context.Context, c call, l *lists, d object) error {
	w, err := workspace.Read(ctx, c.Project)
	if err != nil {
		return err
	}
	var dashboards, saved, noted [][]any
	for _, dashboard := range w.Dashboards {
		dashboards = append(dashboards, []any{dashboard.ID, dashboard.Name})
	}
	for _, s := range w.Reports {
		saved = append(saved, []any{s.ID, s.Name, s.Report})
	}
	d["dashboards"] = l.table("dashboards", shortListBytes, dashboards, "id", "name")
	d["saved_reports"] = l.table("saved_reports", shortListBytes, saved, "id", "name", "report")
	notes, err := workspace.Notes(ctx, c.Project)
	for _, note := range slices.Backward(notes) {
		noted = append(noted, []any{note.Day, note.Text})
	}
	put(d, "notes", listed(l, "notes", noted, shortListBytes))
	return err
}
