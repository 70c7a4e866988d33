package server

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/calendar"
	"footfall/etl"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/web"
)

// The page is for editors, since it shows the server's paths and raw lines.
func init() {
	web.AddToMenu(web.MenuEntry{Section: web.ProjectSection, Position: 10, Title: "Data", Path: "/data", Icon: "upload"})
	Register(
		Route{Method: http.MethodGet, Path: "/p/:project/data", Access: Editor, Handle: showData},
		Route{Method: http.MethodPost, Path: "/p/:project/data/loads/:number/undo", Access: Editor, Handle: undoLoad},
	)
}

type dataPage struct {
	etl.Status
	Figures                 []web.Figure
	Watched                 []string
	EventsChart, LinesChart *web.Chart
	Location                *time.Location
}

func showData(c *Call) error {
	page, now := c.Page(), c.Server.Now().In(c.Project.Location)
	status, err := etl.ReadStatus(c.Ctx(), c.Project, now)
	if err != nil {
		return err
	}
	data := dataPage{Status: status, Location: c.Project.Location, Figures: dataFigures(page, status)}
	for _, source := range c.Store.Config.Sources {
		if etl.ProjectOf(source) == c.Project.Name {
			data.Watched = append(data.Watched, source.Path)
		}
	}
	data.EventsChart = dailyBars(page, page.T("Events"), status.EventsPerDay, calendar.DayOf(status.LatestEvent.In(c.Project.Location)))
	data.LinesChart = dailyBars(page, page.T("Lines"), status.LinesPerDay, calendar.DayOf(now))
	return c.Show(http.StatusOK, "Data", "data", data)
}

func dataFigures(page *web.Page, status etl.Status) []web.Figure {
	age := func(label, help string, moment time.Time) web.Figure {
		return web.Figure{Label: label, Help: help, Value: ago(page, moment), Detail: page.Moment(moment.In(page.Project.Location))}
	}
	figures := []web.Figure{{Label: page.T("Events stored"), Value: page.Count(status.Events)}}
	if status.Events > 0 {
		figures = append(figures, age(page.T("Latest event"), page.T("When the newest event happened."), status.LatestEvent))
	}
	if len(status.Sources) > 0 {
		figures = append(figures, age(page.T("Last read"), page.T("When a file last brought a new line."), status.Sources[0].Read))
	}
	rejected := web.Figure{Label: page.T("Rejected lines"), Help: page.T("Lines that could not be read, and count in no report."), Value: "0"}
	if len(status.Reasons) > 0 {
		rejected.Value, rejected.URL = page.Count(status.Reasons[0].AllCount), "#rejects"
	}
	return append(figures, rejected)
}

func ago(page *web.Page, moment time.Time) string {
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

func dailyBars(page *web.Page, name string, counts []etl.DayCount, last calendar.Day) *web.Chart {
	totals := map[calendar.Day]int64{}
	for _, count := range counts {
		totals[calendar.DayOf(count.Day)] += count.Count
	}
	meta := report.Meta{Interval: report.Daily}
	var ticks, titles []string
	var bars []opts.BarData
	for day := last - etl.StatusDays + 1; day <= last; day++ {
		ticks, titles = append(ticks, page.Tick(meta, day)), append(titles, page.Period(meta, day))
		bars = append(bars, opts.BarData{Value: totals[day]})
	}
	colour := charts.WithItemStyleOpts(opts.ItemStyle{Color: web.Colour(0)})
	chart := web.NewChart(page.T("%s over time", name), report.Integer, charts.NewBar().SetXAxis(ticks).AddSeries(name, bars, colour))
	chart.Titles, chart.Class = titles, "short"
	return chart
}

func undoLoad(c *Call) error {
	number, _ := strconv.ParseUint(c.Param("number"), 10, 64)
	if _, err := etl.Unload(c.Ctx(), c.Project, number); errors.Is(err, catalog.ErrNotFound) {
		return Refuse(http.StatusNotFound, "There is no such load. It may have been undone already.")
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/data")
}
