package report

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"footfall/query"
)

const day = 24 * time.Hour

var (
	durationPattern = regexp.MustCompile(`^(\d+) *(s|m|h|d|w|(?:sec|second|min|minute|hour|day|week)s?)$`)
	durationUnits   = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
)

// parseDuration reads a count and a unit, which may be a letter or a word: 7d or 7 days.
func parseDuration(text string) (time.Duration, error) {
	if parts := durationPattern.FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		count, err := strconv.Atoi(parts[1])
		if unit := durationUnits[parts[2][0]]; err == nil && count > 0 && time.Duration(count) <= query.MaxDays*day/unit {
			return time.Duration(count) * unit, nil
		}
	}
	return 0, query.Problemf("%q is not a duration like 90s, 30m, 1h, 7d or 2w, of at most %d days", text, query.MaxDays)
}
