package chart

import (
	"fmt"
	"strings"
	"sync"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"footfall/report"
)

// countries finds a country by its codes, or by its English or Chinese name, in lower case.
var countries = sync.OnceValue(func() map[string]language.Region {
	all := map[string]language.Region{}
	for number := range 1000 {
		region, err := language.EncodeM49(number)
		if region = region.Canonicalize(); err != nil || !region.IsCountry() {
			continue
		}
		for _, name := range []string{
			region.String(), region.ISO3(), display.English.Regions().Name(region), display.Chinese.Regions().Name(region),
		} {
			all[strings.ToLower(name)] = region
		}
	}
	for name, code := range map[string]string{
		"uk": "GB", "united states of america": "US", "russian federation": "RU", "republic of korea": "KR",
		"czech republic": "CZ", "türkiye": "TR", "viet nam": "VN", "myanmar": "MM", "ivory coast": "CI",
	} {
		all[name] = language.MustParseRegion(code)
	}
	delete(all, "")
	return all
})

// WorldMap shades each country by a series' value for it, and returns how many values name no country. Values that
// spell one country in two ways are added if they add up, and else the first stands.
func WorldMap(label string, kind report.Type, values []string, series *Series, addsUp bool) (_ *Chart, unknown int) {
	var data []opts.MapData
	var titles, links []string
	places := map[language.Region]int{}
	for i, value := range values {
		region, known := countries()[strings.ToLower(strings.TrimSpace(value))]
		at, seen := places[region]
		switch {
		case series.Values[i] == nil:
		case !known || seen && !addsUp:
			unknown++
		case seen:
			data[at].Value, links[at] = report.Float(data[at].Value)+report.Float(series.Values[i]), ""
		default:
			places[region], titles, links = len(data), append(titles, region.String()), append(links, series.Links[i])
			data = append(data, opts.MapData{Name: fmt.Sprintf("%03d", region.M49()), Value: series.Values[i]})
		}
	}
	chart := newChart(label, kind, charts.NewMap().AddSeries(series.Name, data))
	chart.Titles, chart.Class = titles, "map"
	chart.linkSeries(0, &Series{Links: links})
	return chart, unknown
}
