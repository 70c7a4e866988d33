package etl

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property"
)

// StatusDays is how many days a Status looks back: from today for lines, and from the latest event for events.
const StatusDays = 30

// Status describes what has arrived in a project.
type Status struct {
	Events      uint64
	LatestEvent time.Time
	// Sources are the files that were read last.
	Sources      []SourceStatus
	Loads        []LoadInfo
	LinesPerDay  []DayCount
	EventsPerDay []DayCount
	Reasons      []ReasonStatus
	Names        []Seen
	Properties   []Seen
}

// SourceStatus describes the files that had one name.
type SourceStatus struct {
	Name        string    `ch:"name"`
	Format      string    `ch:"last_format"`
	Lines       int64     `ch:"all_lines"`
	LatestEvent time.Time `ch:"latest_event"`
	Read        time.Time `ch:"read"`
}

// DayCount is a count on a day.
type DayCount struct {
	Day   time.Time `ch:"day"`
	Count int64     `ch:"count"`
}

// ReasonStatus counts the lines that are rejected for one reason, and shows some.
type ReasonStatus struct {
	Reason   string   `ch:"reason"`
	Count    uint64   `ch:"count"`
	Names    []string `ch:"names"`
	Lines    []int64  `ch:"lines"`
	Details  []string `ch:"details"`
	Texts    []string `ch:"texts"`
	AllCount uint64   `ch:"all_count"`
}

// Seen counts the events with a name or a property.
type Seen struct {
	Name   string    `ch:"name"`
	Count  uint64    `ch:"count"`
	Latest time.Time `ch:"latest"`
}

// ReadStatus gathers a project's status.
func ReadStatus(ctx context.Context, project *store.Project, now time.Time) (s Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, project.Store.Config.ClickHouse.QueryTimeout.Duration)
	defer cancel()
	db := project.DB
	err = db.Scan(ctx, "SELECT (SELECT count() FROM events), max(time) FROM events WHERE day = (SELECT max(day) FROM events)", nil, &s.Events, &s.LatestEvent)
	if err != nil {
		return s, err
	}
	firstDay := calendar.DayOf(s.LatestEvent.In(project.Location)) - StatusDays + 1
	recent := " WHERE day >= " + firstDay.SQL()
	queries, ctx := errgroup.WithContext(ctx)
	queries.Go(func() (err error) {
		s.Loads, err = Loads(ctx, project, 10)
		return err
	})
	queries.Go(func() (err error) {
		s.LinesPerDay, err = linesPerDay(ctx, project, now)
		return err
	})
	queries.Go(selectInto(ctx, db, &s.Sources, `
		SELECT name, toString(argMax(format, batch)) AS last_format, sum(lines) AS all_lines,
			fromUnixTimestamp64Milli(max(last_time), 'UTC') AS latest_event, max(stored) AS read
		FROM spans GROUP BY name ORDER BY max(batch) DESC, name LIMIT 20`))
	queries.Go(selectInto(ctx, db, &s.Reasons, `
		SELECT reason, count() AS count, sum(count) OVER () AS all_count,
			(groupArray(3)((name, line, detail, leftUTF8(toValidUTF8(text), 300))) AS examples).1 AS names,
			examples.2 AS lines, examples.3 AS details, examples.4 AS texts
		FROM open_rejects GROUP BY reason ORDER BY count DESC, reason LIMIT 20`))
	queries.Go(selectInto(ctx, db, &s.EventsPerDay, "SELECT day, toInt64(count()) AS count FROM events"+recent+" GROUP BY day"))
	queries.Go(selectInto(ctx, db, &s.Names, `
		SELECT toString(event) AS name, count() AS count, max(day) AS latest FROM events`+recent+`
		GROUP BY event ORDER BY count DESC, name LIMIT 200`))
	queries.Go(func() error {
		used, err := property.UsedSince(ctx, project, firstDay)
		for _, p := range used[:min(len(used), 200)] {
			s.Properties = append(s.Properties, Seen{p.Name, uint64(p.Count), p.Latest.Time()})
		}
		return err
	})
	err = queries.Wait()
	return s, err
}

func selectInto[T any](ctx context.Context, db *clickhouse.Database, rows *[]T, sql string) func() error {
	return func() (err error) {
		*rows, err = clickhouse.Select[T](ctx, db, sql)
		return err
	}
}

// linesPerDay counts by the local day of loading. Every zone's days begin on a quarter of an hour.
func linesPerDay(ctx context.Context, project *store.Project, now time.Time) ([]DayCount, error) {
	counts, err := clickhouse.Select[DayCount](ctx, project.DB, `
		SELECT toStartOfFifteenMinutes(stored) AS day, sum(lines) AS count FROM spans
		WHERE stored >= `+(calendar.DayOf(now)-StatusDays-1).SQL()+` GROUP BY day`)
	for i := range counts {
		counts[i].Day = calendar.DayOf(counts[i].Day.In(project.Location)).Time()
	}
	return counts, err
}
