package i18n

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"footfall/report"
)

func TestFormat(t *testing.T) {
	for want, got := range map[string]string{
		"1,234,567":                 English.Format(report.Integer, int64(1234567)),
		"-0.50":                     English.Format(report.Money, decimal.RequireFromString("-0.5")),
		"12,345,678,901,234,567.89": English.Format(report.Money, decimal.RequireFromString("12345678901234567.89")),
		"0.0123":                    English.Format(report.Number, 0.01234),
		"14.7%":                     English.Format(report.Rate, 1157.0/7846),
		"0.012%":                    English.Format(report.Rate, 0.00012),
		"0.042s":                    English.Format(report.Seconds, 0.0421),
		"-2m 05s":                   English.Format(report.Seconds, -125.0),
		"1m 00s":                    English.Format(report.Seconds, 59.7),
		"1小时01分":                    Chinese.Format(report.Seconds, int64(3660)),
		"1 day":                     English.Length("1d"),
		"90 分钟":                     Chinese.Length("90m"),
		"1dd":                       English.Length("1dd"),
		"(not set)":                 English.Format(report.Text, ""),
		"–":                         English.Format(report.Rate, nil),
	} {
		assert.Equal(t, want, got)
	}
}

func TestTranslationsTakeTheSameArguments(t *testing.T) {
	verb := regexp.MustCompile(`%(?:\[\d\])?[\d.]*([sdqvf])`)
	for message, chinese := range Chinese.Messages() {
		var args []any
		for _, match := range verb.FindAllStringSubmatch(message, -1) {
			args = append(args, map[string]any{"s": "x", "q": "x", "v": "x", "d": 1, "f": 1.0}[match[1]])
		}
		if args != nil && !strings.Contains(fmt.Sprintf(message, args...), "%!") {
			assert.NotContains(t, fmt.Sprintf(chinese, args...), "%!", message)
		}
	}
}
