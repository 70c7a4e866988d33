package value_test

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/value"
)

var spellings = map[string][]string{
	"2025-03-25T14:05:00Z": {
		"2025-03-25T14:05:00Z", "2025-03-25 22:05", "2025/3/25 22:05:00", "25.03.2025 22:05", "3/25/25 10:05\u202fPM", "20250325220500", "20250325T140500Z",
		"2025年3月25日 22:05", "25/Mar/2025:09:05:00 -0500", "Tue, 25 Mar 2025 14:05:00 GMT", "March 25th, 2025 at 10:05 pm", "Tue Mar 25 22:05:00 2025",
		"2025-03-25 15:05:00 +0100 CET", "2025-03-25 19:35:00+05:30", "2025-03-25 14:05:00 UTC", "1742911500", "1742911500000", "1742911500000000", "1742911500.0",
	},
	"2025-03-24T16:00:00Z":    {"20250325", "2025-03-25", "25-Mar-25", "25Mar2025", "2025-Mar-25", "Tuesday, 25. March 2025", "Mar. 25, 2025", "2025-03-25 12:00 AM"},
	"2025-03-25T14:05:00.25Z": {"2025-03-25 22:05:00,250", "1742911500.25", "1742911500250"},
	"":                        {"", "soon", "2025-02-30", "2025-03-25 24:30", "2025-03-25 10:00 CST", "03/04/2025", "2025-03-25 1", "10:00", "1.74E+12", "Mar 25 10:00", "25 Mars 2025", "Mar 25 25"},
}

func TestTimes(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			times := value.Times{Location: time.FixedZone("", 8*3600)}
			got, err := times.Parse(text)
			if want == "" {
				assert.Error(t, err, text)
			} else if assert.NoError(t, err, text) {
				assert.Equal(t, want, got.UTC().Format(time.RFC3339Nano), text)
			}
		}
	}
}

func TestLocalTimesKeepTheirWallClockAcrossZoneChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{"America/Sao_Paulo", "Europe/Berlin", "Australia/Lord_Howe"} {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		times := value.Times{Location: location}
		for second := int64(1483228800); second < 1546300800; second += random.Int64N(7200) {
			text := time.Unix(second, 0).In(location).Format(time.DateTime)
			got, _ := times.Parse(text)
			require.Equal(t, text, got.In(location).Format(time.DateTime))
		}
	}
}

var numbers = map[string]string{
	"12": "12", "-12,50": "-12.5", "0.125": "0.125", "1.234": "1.234", "1.234,5 €": "1234.5", "$1,234.50": "1234.5", "1 234,5": "1234.5", "1'234.5": "1234.5",
	"12,34,567.5": "1234567.5", "12,34,56": "", "R$ 5,5": "5.5", "-€1.234,50": "-1234.5", "7.5 CHF": "7.5", "12元": "12", "5.": "5", "1.200,- €": "1200", "5.–": "5", "12-": "-12", ".": "", "1e": "", "AB5": "",
	"(3.00)": "-3", "USD 4": "4", "1.5e3": "1500", "１２": "12", "0.0000005": "0.000001", "1,234": "", "1.2.3": "", "about 5": "", "1e20": "", "5%": "",
}

func TestNumbers(t *testing.T) {
	for text, want := range numbers {
		got, err := new(value.Numbers).Scaled(text, 6)
		if want == "" {
			assert.Error(t, err, text)
		} else if assert.NoError(t, err, text) {
			assert.Equal(t, want, decimal.New(got, -6).String(), text)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	for text := range numbers {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := (&value.Times{Location: time.UTC}).Parse(text)
		if want, standard := time.Parse(time.RFC3339Nano, text); standard == nil && err == nil {
			require.True(t, want.Equal(got))
		}
		if quick, err := new(value.Numbers).Scaled(text, 6); err == nil {
			exact, err := new(value.Numbers).Parse(text)
			require.NoError(t, err)
			require.Equal(t, exact.Shift(6).Round(0).IntPart(), quick)
		}
	})
}
