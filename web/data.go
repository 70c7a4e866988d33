package web

import (
	"time"

	"footfall/calendar"
	"footfall/etl"
	"footfall/query"
	"footfall/report"
	"footfall/web/chart"
)

// DataPage is the data of the page that says what has arrived.
type DataPage struct {
	etl.Status
	Shop                    ShopStatus
	Figures                 []Figure
	Watched                 []string
	EventsChart, LinesChart *chart.Chart
	Location                *time.Location
}

// NewDataPage describes a project's status, and the paths that are watched for it.
func NewDataPage(page *Page, status etl.Status, watched []string) DataPage {
	zone := page.Project.Location
	return DataPage{
		Status: status, Figures: dataFigures(page, status), Watched: watched, Location: zone,
		EventsChart: dailyBars(page, page.T("Events"), status.EventsPerDay,
			calendar.DayOf(status.LatestEvent.In(zone))),
		LinesChart: dailyBars(page, page.T("Lines"), status.LinesPerDay, page.Today()),
	}
}

func dataFigures(page *Page, status etl.Status) []Figure {
	age := func(label, help string, moment time.Time) Figure {
		return Figure{
			Label: label, Help: help, Value: ago(page, moment), Detail: page.Moment(moment.In(page.Project.Location)),
		}
	}
	figures := []Figure{{Label: page.T("Events stored"), Value: page.Count(status.Events)}}
	if status.Events > 0 {
		figures = append(figures,
			age(page.T("Latest event"), page.T("When the newest event happened."), status.LatestEvent))
	}
	if len(status.Sources) > 0 {
		figures = append(figures,
			age(page.T("Last read"), page.T("When a file last brought a new line."), status.Sources[0].Read))
	}
	rejected := Figure{
		Label: page.T("Rejected lines"), Help: page.T("Lines that could not be read, and count in no report."),
		Value: "0",
	}
	if len(status.Reasons) > 0 {
		rejected.Value, rejected.URL = page.Count(status.Reasons[0].AllCount), "#rejects"
	}
	return append(figures, rejected)
}

func ago(page *Page, moment time.Time) string {
	switch minutes := int(page.Now.Sub(moment).Minutes()); {
	case minutes < 1:
		return page.T("Just now")
	case minutes < 120:
		return page.T("%d min ago", minutes)
	case minutes < 48*60:
		return page.T("%d hours ago", minutes/60)
	case minutes < 2*365*24*60:
		return page.T("%s days ago", page.Count(minutes/60/24))
	default:
		return page.T("%s years ago", page.Count(minutes/60/24/365))
	}
}

func dailyBars(page *Page, name string, counts []etl.DayCount, last calendar.Day) *chart.Chart {
	totals := map[calendar.Day]int64{}
	for _, count := range counts {
		totals[calendar.DayOf(count.Day)] += count.Count
	}
	meta, series := report.Meta{Interval: query.Daily}, &chart.Series{Name: name, Colour: chart.Colour(0)}
	var ticks, titles []string
	for day := last - etl.StatusDays + 1; day <= last; day++ {
		ticks, titles = append(ticks, page.Tick(meta, day)), append(titles, page.Period(meta, day))
		series.Values = append(series.Values, totals[day])
	}
	bars := chart.Bars(page.T("%s over time", name), report.Integer, ticks, series)
	bars.Titles, bars.Class = titles, "short"
	return bars
}
