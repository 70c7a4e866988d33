package store

import (
	"fmt"
	"time"

	"footfall/calendar"
)

// MaxKeepDays is a hundred years.
const MaxKeepDays = 36500

// ErrKeepDays says that a period of keeping is out of range.
var ErrKeepDays = fmt.Errorf("events are kept for 1 to %d days, or with 0 for ever", MaxKeepDays)

// Privacy says what a project must not hold.
type Privacy struct {
	// KeepDays is how many whole days before today keep their events. 0 is all.
	KeepDays    int  `json:"keep_days,omitempty"`
	TruncateIPs bool `json:"truncate_ips,omitempty"`
	// HasErasures spares all other projects the look at the table erased.
	HasErasures bool `json:"has_erasures,omitempty"`
	// Pending is set from before a rule changes until the stored data obeys it.
	Pending bool `json:"pending,omitempty"`
}

// Check refuses a period of keeping that is out of range.
func (rules Privacy) Check() error {
	if rules.KeepDays < 0 || rules.KeepDays > MaxKeepDays {
		return ErrKeepDays
	}
	return nil
}

// FirstKept is the earliest day whose events have not expired.
func (rules Privacy) FirstKept(location *time.Location) calendar.Day {
	if rules.KeepDays <= 0 {
		return 0
	}
	return max(0, calendar.DayOf(time.Now().In(location))-calendar.Day(rules.KeepDays))
}
