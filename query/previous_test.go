package query_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
)

func day(t *testing.T, text string) calendar.Day {
	parsed, err := calendar.ParseDay(text)
	require.NoError(t, err)
	return parsed
}

// spanOf reads "INTERVAL FROM TO HORIZON" or "INTERVAL NAME HORIZON". The clock shows noon of 15 June 2025.
func spanOf(t *testing.T, text string) query.Span {
	words := strings.Fields(text)
	span := query.Span{
		Interval: query.Interval(words[0]), WeekStart: time.Monday, Horizon: day(t, words[len(words)-1]),
		Now: time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC),
	}
	if len(words) == 3 {
		return span.Named(words[1])
	}
	span.From, span.To = day(t, words[1]), day(t, words[2])
	span.Months = query.WholeMonths(span.From, span.To)
	return span
}

func describe(span query.Span) string {
	if span.Until.IsZero() {
		return fmt.Sprint(span.From, " ", span.To)
	}
	return fmt.Sprint(span.From, " ", span.To, " until ", span.Until.Format("01-02 15h"))
}

func TestPreviousSpans(t *testing.T) {
	for _, test := range [][3]string{
		{"day 2025-06-09 2025-06-09 2025-06-10", "", "2025-06-08 2025-06-08"},
		{"day 2025-06-09 2025-06-09 2025-06-10", "weekdays", "2025-06-02 2025-06-02"},
		{"day 2025-05-12 2025-06-10 2025-06-10", "weekdays", "2025-04-07 2025-05-06"},
		{"day 2025-06-09 2025-06-15 2025-06-15", "year", "2024-06-10 2024-06-16 until 06-16 12h"},
		{"week 2025-06-09 2025-06-15 2025-06-10", "weekdays", "2025-06-02 2025-06-08 until 06-04 00h"},
		{"none 2024-12-01 2024-12-31 2025-06-10", "", "2024-10-31 2024-11-30"},
		{"none 2024-12-01 2024-12-31 2025-06-10", "weekdays", "2024-11-01 2024-11-30"},
		{"day 2024-11-01 2024-11-30 2025-06-10", "period", "2024-10-01 2024-10-31"},
		{"month 2025-02-01 2025-02-28 2025-06-10", "year", "2024-02-01 2024-02-29"},
		{"month 2025-03-01 2025-03-31 2025-03-30", "weekdays", "2025-02-01 2025-02-28 until 03-01 00h"},
		{"month 2025-03-01 2025-04-30 2025-04-01", "weekdays", "2025-01-01 2025-02-28 until 02-02 00h"},
		{"day this_month 2025-06-10", "weekdays", "2025-04-27 2025-05-06"},
		{"day this_week 2025-06-10", "", "2025-06-02 2025-06-03"},
		{"none this_quarter 2025-05-10", "weekdays", "2025-01-01 2025-02-10"},
	} {
		assert.Equal(t, test[2], describe(spanOf(t, test[0]).Previous(query.Against(test[1]), true)), test)
	}
	explicit := spanOf(t, "week 2025-06-02 2025-06-08 2025-06-03")
	assert.Equal(t, "2025-05-26 2025-06-01", describe(explicit.Previous(query.Adjacent, false)))
}

func TestNamedRanges(t *testing.T) {
	for text, want := range map[string]string{
		"this_week 2025-06-10": "2025-06-09 2025-06-10", "last_week 2025-06-10": "2025-06-02 2025-06-08",
		"last_week 2025-06-08": "2025-06-02 2025-06-08", "this_week 2025-06-08": "2025-06-09 2025-06-09",
		"last_week 2025-06-15": "2025-06-02 2025-06-08", "last_month 2025-05-31": "2025-05-01 2025-05-31",
		"this_month 2025-06-10": "2025-06-01 2025-06-10", "this_quarter 2025-06-10": "2025-04-01 2025-06-10",
		"last_quarter 2025-02-10": "2024-10-01 2024-12-31",
	} {
		assert.Equal(t, want, describe(spanOf(t, "day "+text)), text)
	}
}
