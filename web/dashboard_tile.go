package web

import (
	"cmp"
	"maps"
	"slices"

	"footfall/query"
	"footfall/workspace"
)

var (
	widthLabels = map[workspace.Width]string{
		workspace.Third: "A third", workspace.Half: "Half", workspace.TwoThirds: "Two thirds",
		workspace.Full: "Full width",
	}
	showLabels = map[string]string{
		"summary": "Figures and chart", "chart": "Chart", "figures": "Figures", "table": "Table", "ranking": "Ranking",
	}
)

// Tile is a panel's frame.
type Tile struct {
	*workspace.Panel
	Title, URL, Source string
	Shows              []Pair
}

// Widths lists the widths that a panel can have.
func (d *Dashboard) Widths() (widths []Pair) {
	for _, width := range workspace.Widths {
		widths = append(widths, Pair{string(width), d.T(widthLabels[width])})
	}
	return widths
}

// CopyName suggests a name for the copy of a saved thing, short enough to be stored.
func (p *Page) CopyName(original workspace.Named) string {
	const kept = 190
	name := []rune(p.NameOf(original))
	return p.T("%s (copy)", string(name[:min(len(name), kept)]))
}

func (p *Page) cardTile(panel *workspace.Panel) Tile {
	return Tile{Panel: panel, Title: cmp.Or(panel.Card.Title, p.T("Text"))}
}

func (d *Dashboard) tile(panel *workspace.Panel, saved *workspace.Saved, panels string) Tile {
	tile := Tile{
		Panel: &workspace.Panel{Saved: saved.ID, Width: panel.Width, Show: d.Site.views.showOf(panel, saved)},
		Title: d.NameOf(saved.Named), Source: panels + saved.ID,
	}
	if d.IsShared {
		return tile
	}
	tile.Source, tile.URL = WithQuery(tile.Source, d.Values), WithQuery(d.Here+"/open/"+saved.ID, d.Values)
	for _, show := range d.Site.views.Shows(saved) {
		tile.Shows = append(tile.Shows, Pair{
			show, d.T(cmp.Or(showLabels[show], d.Site.views[saved.Report].ChoiceLabel("show", show))),
		})
	}
	return tile
}

// Shows lists the ways in which a panel can draw a saved report, the usual one first.
func (views Views) Shows(saved *workspace.Saved) (shows []string) {
	view := views[saved.Report]
	if view.Figures != nil && view.Chart != nil {
		shows = append(shows, "summary")
	}
	if view.Chart != nil {
		shows = append(shows, "chart")
	}
	shows = append(shows, "table")
	if view.Figures != nil {
		shows = append(shows, "figures")
	}
	// A ranking has one row for each name, which a table over several periods does not.
	if values := saved.Values(); values.Get("by") != "" && values.Get("interval") == string(query.Whole) {
		shows = append(shows, "ranking")
	}
	return append(shows, slices.DeleteFunc(slices.Sorted(maps.Keys(view.Panels)),
		func(show string) bool { return slices.Contains(shows, show) })...)
}

// showOf falls back on the usual way if the report has been changed so that the chosen one no longer fits.
func (views Views) showOf(panel *workspace.Panel, saved *workspace.Saved) string {
	shows := views.Shows(saved)
	return shows[max(slices.Index(shows, panel.Show), 0)]
}
