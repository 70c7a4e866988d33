package input

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

var shownAsDate = regexp.MustCompile(`(?i)\d[-/.]\d\d?[-/.]\d|\d年|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// typedCells reads a sheet a second time, as it is displayed. Only that tells dates and booleans from numbers.
type typedCells struct {
	displayed *excelize.Rows
	epoch     time.Time
	width     int
}

// next rewrites the stored values of the next row, and makes it as wide as the widest so far.
func (t *typedCells) next(stored []string) ([]string, error) {
	t.displayed.Next()
	displayed, err := t.displayed.Columns()
	for i, shown := range displayed[:min(len(displayed), len(stored))] {
		serial, notNumber := strconv.ParseFloat(stored[i], 64)
		if notNumber != nil || shown == stored[i] {
			continue
		}
		if shown == "TRUE" || shown == "FALSE" {
			stored[i] = strings.ToLower(shown)
		} else if serial >= 1 && serial < 100_000 && shownAsDate.MatchString(shown) {
			at := t.epoch.Add(time.Duration(serial * 24 * float64(time.Hour))).Round(time.Second)
			stored[i] = strings.TrimSuffix(at.Format(time.DateTime), " 00:00:00")
		}
	}
	t.width = max(t.width, len(stored))
	return append(stored, make([]string, t.width-len(stored))...), err
}
