package web

import (
	"cmp"
	"html/template"
)

// Icons maps a name to a stroked path on a 16 by 16 grid. A report's icon has its name. Add to it from init.
var Icons = map[string]string{
	"overview":  "M2.5 2.5h4.5v6h-4.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 11h4.5v2.5h-4.5z",
	"active":    "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
	"retention": "M2.5 2.5h11v3.7h-3.6v3.6h-3.7v3.7h-3.7zM2.5 6.2h7.4M6.2 2.5v7.3",
	"cube":      "M8 1.8l5.5 3v6.4l-5.5 3-5.5-3v-6.4zM2.5 4.8l5.5 3 5.5-3M8 7.8v6.4",
	"users":     "M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM2.8 13.8c.4-2.6 2.4-3.8 5.2-3.8s4.8 1.2 5.2 3.8",
	"trends":    "M1.8 12l4-4.5 3 2.5 5.4-6M10.5 4h3.7v3.7",
	"report":    "M3.5 13.5v-5M8 13.5v-11M12.5 13.5v-7.5",
	"table":     "M2 3h12v10h-12zM2 6.5h12M6.5 6.5v6.5",
	"code":      "M5.5 4.5l-3.5 3.5 3.5 3.5M10.5 4.5l3.5 3.5-3.5 3.5",
	"calendar":  "M2.5 3.5h11v10h-11zM2.5 6.8h11M5.5 2v2.5M10.5 2v2.5",
	"filter":    "M2 4h12M4.5 8h7M6.8 12h2.4",
	"funnel":    "M2 3h12l-4.5 5.5v4.5l-3-1.5v-3z",
	"split":     "M2 8h4l3-4h5M6 8l3 4h5",
	"compare":   "M2.5 5.5h11l-3-3M13.5 10.5h-11l3 3",
	"download":  "M8 2.5v8M4.8 7.5l3.2 3.2 3.2-3.2M2.5 13.5h11",
	"upload":    "M8 10.7v-8M4.8 5.7l3.2-3.2 3.2 3.2M2.5 13.5h11",
	"clock":     "M8 2a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM8 4.8v3.4l2.2 1.4",
	"info":      "M8 2a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM8 7.5v3.3M8 5.2v.1",
	"theme":     "M13.3 9.6a5.7 5.7 0 1 1-6.9-6.9 4.9 4.9 0 0 0 6.9 6.9z",
	"settings":  "M2 5h6M12 5h2M2 11h2M8 11h6M10 3.2v3.6M6 9.2v3.6",
	"copy":      "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
	"menu":      "M2.5 4h11M2.5 8h11M2.5 12h11",
	"down":      "M4.5 6.5l3.5 3.5 3.5-3.5",
	"left":      "M9.8 4l-4 4 4 4",
	"right":     "M6.2 4l4 4-4 4",
	"plus":      "M8 3.5v9M3.5 8h9",
	"close":     "M4.5 4.5l7 7M11.5 4.5l-7 7",
	"check":     "M3.2 8.5l3.2 3.2 6.4-7",
}

func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="` + cmp.Or(Icons[name], Icons["report"]) + `"/></svg>`)
}
