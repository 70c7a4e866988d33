package calendar

import "time"

// Clock turns times into local days and hours. It remembers the span in which the zone's offset
// holds, because looking that up for every event is slow.
type Clock struct {
	location            *time.Location
	from, until, offset int64
}

// NewClock returns the clock of a time zone.
func NewClock(location *time.Location) Clock { return Clock{location: location} }

// Read returns the local day and hour of a moment.
func (c *Clock) Read(t time.Time) (Day, uint8) {
	second := t.Unix()
	if second < c.from || second >= c.until {
		local := t.In(c.location)
		_, offset := local.Zone()
		from, until := local.ZoneBounds()
		c.from, c.until, c.offset = from.Unix(), until.Unix(), int64(offset)
		if until.IsZero() {
			c.until = 1 << 62
		}
	}
	second += c.offset
	return Day(second / SecondsPerDay), uint8(second % SecondsPerDay / 3600)
}
