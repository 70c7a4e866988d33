package web

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/web/chart"
	"footfall/web/i18n"
)

func TestChangeKnowsGoodFromBad(t *testing.T) {
	english := &Page{Locale: i18n.English}
	assert.Equal(t, &Change{Text: "50.0%", Title: "Previous period: 4", Direction: "down", Tone: "bad"},
		english.ChangeOf(report.Column{Type: report.Integer}, int64(2), int64(4)))
	assert.Equal(t, &Change{Text: "25.0 pt", Title: "Previous period: 50.0%", Direction: "down", Tone: "good"},
		english.ChangeOf(report.Column{Name: "bounce_rate", Type: report.Rate}, 0.25, 0.5))
	assert.Nil(t, english.ChangeOf(report.Column{Type: report.Integer}, int64(2), int64(0)))
}

func TestALongTailFoldsIntoOtherWithoutLoss(t *testing.T) {
	day := calendar.Day(20000)
	table := &report.Table{
		Columns: []report.Column{report.PeriodColumn, {Name: "city", Type: report.Text, Key: true}, {Name: "users", Type: report.Integer}},
		Meta:    report.Meta{From: day, To: day + 1, Horizon: day + 1, Interval: query.Daily},
	}
	for n := 1; n <= 1000; n++ {
		table.Rows = append(table.Rows, []any{day, fmt.Sprint("city", n), int64(n)})
	}
	page := &Page{Locale: i18n.English, Now: (day + 5).Time(), Project: &store.Project{Location: time.UTC}}
	r := &Result{State: State{Page: page, Report: reports.Find("active")}, Table: table}
	series := chart.Fold(page.Locale, r.Charts().SeriesOf(table, "users"), true)
	assert.Len(t, series, chart.PaletteSize)
	assert.Equal(t, "city1000", series[0].Name)
	assert.Equal(t, "Other (993)", series[7].Name)
	assert.Equal(t, []any{993.0 * 994 / 2, 0.0}, series[7].Values)
}

func TestAPanicInAPartIsAnError(t *testing.T) {
	assert.ErrorContains(t, Together(t.Context(), func(context.Context) error { panic("oops") }), "oops")
}
