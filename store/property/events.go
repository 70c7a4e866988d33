package property

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

const (
	maxEventsListed = 20_000
	// RecentDays end on the latest day with events.
	RecentDays = 30
	// An event is regular if it came on regularDays of the habitDays that end on its last.
	habitDays, regularDays = 28, 7
)

// Event describes the events of one name.
type Event struct {
	Name string
	// Recent counts those of the RecentDays.
	Count, Recent int64
	First, Last   calendar.Day
	// Stopped says that it came regularly, and has since been missing for over twice its longest gap.
	Stopped bool
}

// Events describes the stored events, the most common first. Days after today do not make the others look stopped.
func (c *Catalog) Events(ctx context.Context, today calendar.Day) (events []Event, _ error) {
	type row struct {
		Name   string   `ch:"name"`
		Count  int64    `ch:"total"`
		First  uint16   `ch:"first"`
		Days   []uint16 `ch:"days"`
		Counts []uint64 `ch:"counts"`
	}
	rows, err := clickhouse.Select[row](ctx, c.project.DB, fmt.Sprintf(`
		WITH arraySlice(arrayReverseSort(groupArray((toUInt16(day), daily))), 1, %d) AS latest
		SELECT toString(event) AS name, toInt64(sum(daily)) AS total, toUInt16(min(day)) AS first,
			latest.1 AS days, latest.2 AS counts
		FROM (SELECT event, day, sum(events) AS daily FROM (%s) GROUP BY event, day)
		GROUP BY event ORDER BY total DESC, name LIMIT %d`, 2*RecentDays, c.dailyEventsSQL(), maxEventsListed))
	var horizon calendar.Day
	for _, r := range rows {
		horizon = max(horizon, min(calendar.Day(r.Days[0]), today))
	}
	for _, r := range rows {
		event := Event{Name: r.Name, Count: r.Count, First: calendar.Day(r.First), Last: calendar.Day(r.Days[0])}
		for i, day := range r.Days {
			if age := horizon - calendar.Day(day); 0 <= age && age < RecentDays {
				event.Recent += int64(r.Counts[i])
			}
		}
		event.Stopped = hasStopped(r.Days, horizon)
		events = append(events, event)
	}
	return events, err
}

func (c *Catalog) dailyEventsSQL() string {
	var selects []string
	built, rest := c.Manifest.Divide(0, lastDay)
	if built != "" {
		selects = append(selects, "SELECT event, day, events FROM event_sums WHERE "+built)
	}
	if rest != "" {
		selects = append(selects, "SELECT event, day, count() AS events FROM events WHERE "+rest+" GROUP BY event, day")
	}
	return strings.Join(selects, " UNION ALL ")
}

// hasStopped takes the days on which an event came, the latest first.
func hasStopped(days []uint16, horizon calendar.Day) bool {
	seen, longestGap := 1, 1
	for ; seen < len(days) && days[0]-days[seen] < habitDays; seen++ {
		longestGap = max(longestGap, int(days[seen-1]-days[seen]))
	}
	return seen >= regularDays && int(horizon)-int(days[0]) > 2*longestGap
}

// OfEvents describes the properties as the events with some names have them. total is the number of those events.
func (c *Catalog) OfEvents(ctx context.Context, names []string, total int64) (all []Property, _ error) {
	var constants []string
	for _, name := range names {
		constants = append(constants, fmt.Sprintf("unhex('%x')", name))
	}
	m, named := c.Manifest, " AND event IN ("+strings.Join(constants, ", ")+")"
	found, err := summarizeBuilt(ctx, c.project.DB, m.Current(0, lastDay)+named, "true")
	if err != nil {
		return nil, err
	}
	if len(m.Changed) > 0 {
		live, err := c.summarizeUnbuilt(ctx, m.unbuilt()+named, found)
		if err != nil {
			return nil, err
		}
		for _, s := range live {
			s.Among = uint64(total)
			found = append(found, s)
		}
	}
	return c.describeAll(found), nil
}

// Search is All with the properties whose names contain some text, which All leaves out for being rare.
func (c *Catalog) Search(ctx context.Context, text string) ([]Property, error) {
	all, err := c.All(ctx)
	if err != nil || text == "" || len(all) < MaxListed {
		return all, err
	}
	found, err := summarizeBuilt(ctx, c.project.DB, c.Manifest.Current(0, lastDay),
		fmt.Sprintf("positionCaseInsensitiveUTF8(name, unhex('%x')) > 0", text))
	rare := slices.DeleteFunc(c.describeAll(found), func(p Property) bool {
		return slices.ContainsFunc(all, func(listed Property) bool { return listed.Name == p.Name })
	})
	return append(all, rare...), err
}

func (c *Catalog) describeAll(summaries []summary) (all []Property) {
	for _, s := range summaries {
		all = append(all, c.describe(s))
	}
	slices.SortFunc(all, func(a, b Property) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return all[:min(len(all), MaxListed)]
}
