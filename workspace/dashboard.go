package workspace

import (
	"cmp"
	"context"
	"slices"

	"footfall/store"
)

const (
	maxDashboards = 200
	maxPanels     = 60
)

// Width is the part of a row that a panel takes.
type Width string

// The widths.
const (
	Third     Width = "third"
	Half      Width = "half"
	TwoThirds Width = "two-thirds"
	Full      Width = "full"
)

// Widths lists the widths from narrow to wide.
var Widths = []Width{Third, Half, TwoThirds, Full}

// Dashboard is a page of saved reports and text cards.
type Dashboard struct {
	Named
	// Query holds the dates and filters with which the dashboard opens.
	Query  string   `json:"query"`
	Panels []*Panel `json:"panels"`
	// Shared says that the dashboard has a link. Read sets it.
	Shared bool `json:"-"`
}

// Panel is the place of a saved report, or of a text card, on a dashboard.
type Panel struct {
	// Saved is the id of the saved report, which stands on a dashboard once at most.
	Saved string `json:"saved,omitempty"`
	Card  *Card  `json:"card,omitempty"`
	Width Width  `json:"width"`
	// Show is the part of the report to draw, or empty for the usual one.
	Show string `json:"show,omitempty"`
}

// ID is that of the panel's saved report or card.
func (p *Panel) ID() string {
	if p.Card != nil {
		return p.Card.ID
	}
	return p.Saved
}

// Is reports whether the panel has an id.
func (p *Panel) Is(id string) bool { return p.ID() == id }

// AddDashboard adds an empty dashboard.
func (w *Workspace) AddDashboard(name string) (*Dashboard, error) {
	if len(w.Dashboards) >= maxDashboards {
		return nil, Problem("A project holds at most 200 dashboards.")
	}
	named, err := NewNamed(name)
	dashboard := &Dashboard{Named: named}
	w.Dashboards = append(w.Dashboards, dashboard)
	return dashboard, err
}

// DeleteDashboard removes a dashboard and its link. Its saved reports stay.
func DeleteDashboard(ctx context.Context, p *store.Project, id string) error {
	if err := Revoke(ctx, p, id); err != nil {
		return err
	}
	return Change(ctx, p, func(w *Workspace) error {
		w.Dashboards = Without(w.Dashboards, id)
		return nil
	})
}

// Shows reports whether a saved report is on the dashboard.
func (d *Dashboard) Shows(id string) bool {
	_, err := Find(d.Panels, id)
	return err == nil
}

// Pin puts a saved report at the end of the dashboard, unless it is there already.
func (d *Dashboard) Pin(saved *Saved, width Width, show string) error {
	if d.Shows(saved.ID) {
		return nil
	}
	return d.insert(len(d.Panels), &Panel{Saved: saved.ID, Width: width, Show: show})
}

func (d *Dashboard) insert(at int, panel *Panel) error {
	if len(d.Panels) >= maxPanels {
		return Problem("A dashboard holds at most 60 panels.")
	}
	d.Panels = slices.Insert(d.Panels, at, panel)
	return nil
}

// Arrange orders the panels by their ids. One that somebody else has pinned meanwhile comes last.
func (d *Dashboard) Arrange(ids []string) {
	place := func(panel *Panel) uint { return uint(slices.Index(ids, panel.ID())) }
	slices.SortStableFunc(d.Panels, func(a, b *Panel) int { return cmp.Compare(place(a), place(b)) })
}

// Tile is a saved report with its panel, for a dashboard that a program sets up.
type Tile struct {
	Name, Report, Query string
	Width               Width
	Show                string
}

// AddDashboard saves the tiles as reports on a new dashboard, unless the project has one of that name.
func AddDashboard(ctx context.Context, p *store.Project, name string, tiles ...Tile) error {
	return Change(ctx, p, func(w *Workspace) error {
		if slices.ContainsFunc(w.Dashboards, func(d *Dashboard) bool { return d.Name == name }) {
			return nil
		}
		dashboard, err := w.AddDashboard(name)
		for _, tile := range tiles {
			saved, failure := w.Save(tile.Name, tile.Report, tile.Query)
			if failure != nil {
				return failure
			}
			err = cmp.Or(err, dashboard.Pin(saved, cmp.Or(tile.Width, Half), tile.Show))
		}
		return err
	})
}
