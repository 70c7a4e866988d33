package web

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"footfall/calendar"
	"footfall/report"
	"footfall/store"
)

func TestFormat(t *testing.T) {
	for want, got := range map[string]string{
		"1,234,567":                 English.Format(report.Integer, int64(1234567)),
		"-0.50":                     English.Format(report.Money, decimal.RequireFromString("-0.5")),
		"12,345,678,901,234,567.89": English.Format(report.Money, decimal.RequireFromString("12345678901234567.89")),
		"0.0123":                    English.Format(report.Number, 0.01234),
		"14.7%":                     English.Format(report.Rate, 1157.0/7846),
		"1m 00s":                    English.Format(report.Seconds, 59.7),
		"1小时01分":                    Chinese.Format(report.Seconds, int64(3660)),
		"(not set)":                 English.Format(report.Text, ""),
		"–":                         English.Format(report.Rate, nil),
	} {
		assert.Equal(t, want, got)
	}
}

func TestChangeKnowsGoodFromBad(t *testing.T) {
	assert.Equal(t, &Change{Text: "50.0%", Title: "Previous period: 4", Direction: "down", Tone: "bad"},
		English.ChangeOf(report.Column{Type: report.Integer}, int64(2), int64(4)))
	assert.Equal(t, &Change{Text: "25.0 pt", Title: "Previous period: 50.0%", Direction: "down", Tone: "good"},
		English.ChangeOf(report.Column{Name: "bounce_rate", Type: report.Rate}, 0.25, 0.5))
	assert.Nil(t, English.ChangeOf(report.Column{Type: report.Integer}, int64(2), int64(0)))
}

func TestALongTailFoldsIntoOtherWithoutLoss(t *testing.T) {
	day := calendar.Day(20000)
	table := &report.Table{
		Columns: []report.Column{report.PeriodColumn, {Name: "city", Type: report.Text, Key: true}, {Name: "users", Type: report.Integer}},
		Meta:    report.Meta{From: day, To: day + 1, Interval: report.Daily},
	}
	for n := 1; n <= 1000; n++ {
		table.Rows = append(table.Rows, []any{day, fmt.Sprint("city", n), int64(n)})
	}
	page := &Page{Locale: English, Now: (day + 5).Time(), Project: &store.Project{Location: time.UTC}}
	r := &Result{Page: page, Report: report.Find("active"), Table: table}
	series := r.Fold(r.SeriesOf(table, "users"), true)
	assert.Len(t, series, paletteSize)
	assert.Equal(t, "city1000", series[0].Name)
	assert.Equal(t, "Other (993)", series[7].Name)
	assert.Equal(t, []any{993.0 * 994 / 2, 0.0}, series[7].Values)
}

func TestAPanicInAPartIsAnError(t *testing.T) {
	assert.ErrorContains(t, Together(t.Context(), func(context.Context) error { panic("oops") }), "oops")
}
