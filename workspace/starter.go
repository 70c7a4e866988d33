package workspace

import "strconv"

// starterTiles need only a user, a time and an event's name, which every source has.
var starterTiles = []Tile{
	{"Daily active users", "active", "", Full, "summary"},
	{"Retention of new users", "retention", "periods=14&compare=none", Half, "chart"},
	{"Weekly lifecycle", "lifecycle", "days=90&interval=week", Half, "chart"},
	{"Events over time", "trends", "by=event", TwoThirds, "chart"},
	{"Top events", "trends", "by=event&interval=none&sort=-value", Third, "ranking"},
	{"Monthly active users", "active", "days=90&window=30&compare=none", Half, "chart"},
	{"Days active", "stickiness", "", Half, "chart"},
}

func starter() Workspace {
	dashboard := &Dashboard{Named: Named{ID: "health", Name: "Product health", Preset: true}}
	w := Workspace{Dashboards: []*Dashboard{dashboard}}
	for i, tile := range starterTiles {
		id := "health-" + strconv.Itoa(i+1)
		w.Reports = append(w.Reports, &Saved{
			Named: Named{ID: id, Name: tile.Name, Preset: true}, Report: tile.Report, Query: tile.Query,
		})
		dashboard.Panels = append(dashboard.Panels, &Panel{Saved: id, Width: tile.Width, Show: tile.Show})
	}
	return w
}
