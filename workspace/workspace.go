// Package workspace keeps what a team makes of its reports: saved reports, dashboards, their links, and notes on dates.
package workspace

import (
	"context"
	"maps"
	"net/url"
	"strconv"

	"footfall/calendar"
	"footfall/store"
)

const maxReports = 1000

// Workspace holds a project's saved reports and dashboards.
type Workspace struct {
	Reports    []*Saved     `json:"reports"`
	Dashboards []*Dashboard `json:"dashboards"`
	Segments   SegmentIDs   `json:"segments,omitempty"`
}

func (w *Workspace) queries() (queries []*string, _ *SegmentIDs) {
	for _, saved := range w.Reports {
		queries = append(queries, &saved.Query)
	}
	for _, dashboard := range w.Dashboards {
		queries = append(queries, &dashboard.Query)
	}
	return queries, &w.Segments
}

// The starter is never stored by itself: every project has it until the first change, and none gets it twice.
var workspaces = Document[Workspace]{Kind: "workspace", Initial: starter, Queries: (*Workspace).queries}

// Read returns a project's workspace.
func Read(ctx context.Context, p *store.Project) (*Workspace, error) {
	w, err := workspaces.Read(ctx, p)
	if err != nil {
		return w, err
	}
	return w, w.markShared(ctx, p)
}

// Change stores what change makes of a project's workspace, unless it fails.
func Change(ctx context.Context, p *store.Project, change func(*Workspace) error) error {
	return workspaces.Change(ctx, p, change)
}

// Saved is a view of a report under a name.
type Saved struct {
	Named
	Report string `json:"report"`
	// Query is the query string of the report's page.
	Query string `json:"query"`
}

// Values parses the query string.
func (s *Saved) Values() url.Values {
	values, _ := url.ParseQuery(s.Query)
	return values
}

// Save adds a saved report.
func (w *Workspace) Save(name, report, query string) (*Saved, error) {
	if len(w.Reports) >= maxReports {
		return nil, Problem("A project holds at most 1,000 saved reports.")
	}
	named, err := NewNamed(name)
	if err != nil {
		return nil, err
	}
	saved := &Saved{Named: named, Report: report, Query: query}
	w.Reports = append(w.Reports, saved)
	return saved, CheckQuery(query)
}

// DeleteReport removes a saved report, and its panel from every dashboard.
func (w *Workspace) DeleteReport(id string) {
	w.Reports = Without(w.Reports, id)
	for _, dashboard := range w.Dashboards {
		dashboard.Panels = Without(dashboard.Panels, id)
	}
}

// Rolling makes a view's range end on the latest day, whenever it is opened. A range without an end does so already.
func Rolling(values url.Values) url.Values {
	rolling := maps.Clone(values)
	to, err := calendar.ParseDay(values.Get("to"))
	if err != nil {
		return rolling
	}
	rolling.Del("to")
	if from, err := calendar.ParseDay(values.Get("from")); err == nil {
		rolling.Del("from")
		rolling.Set("days", strconv.Itoa(int(to-from)+1))
	}
	return rolling
}
