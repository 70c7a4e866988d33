package property

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/property/layout"
	"footfall/store/schema"
)

const (
	// eventsPerPass bounds the memory of the sums, unless one day has more.
	eventsPerPass = 5_000_000
	// maxDailyValues is the number of values on one day at which a property is no longer worth summing.
	maxDailyValues = 2000
	// With more than manyColumns properties, the buffers of two writers would take too much memory.
	manyColumns = 80
)

// run is one run of the derivation.
type run struct {
	project  *store.Project
	manifest Manifest
	columns  layout.Layout
	number   derive.RunNumber
	// tooVaried names the summed properties that have passed maxDailyValues.
	tooVaried []string
	// steadySince is for the next manifest.
	steadySince map[string]uint64
}

// pass is a stretch of days that are built together.
type pass struct {
	days     []calendar.Day
	events   uint64
	overflow bool
}

// build builds the days that are due and publishes them.
func (r *run) build(ctx context.Context, wait time.Duration) error {
	days, err := r.dueDays(ctx, wait)
	if err != nil || len(days) == 0 {
		return err
	}
	passes, err := r.planPasses(ctx, days)
	if err != nil {
		return err
	}
	if err := r.deleteUnpublished(ctx); err != nil {
		return err
	}
	if err := r.judgeSteadiness(ctx, days); err != nil {
		return err
	}
	for i, pass := range passes {
		store.NoteProgress(ctx, fmt.Sprintf("sorting and summing events, part %d of %d", i+1, len(passes)))
		if err := r.buildPass(ctx, pass); err != nil {
			return err
		}
	}
	next := derive.Manifest{Run: r.number, Through: r.manifest.Latest, Builds: maps.Clone(r.manifest.Builds)}
	for _, day := range days {
		next.Builds[day] = r.number.Build(day)
	}
	return series.Publish(ctx, r.project, next, r.steadySince)
}

func (r *run) planPasses(ctx context.Context, days []calendar.Day) (passes []pass, err error) {
	sql := "SELECT day, count(), toBool(max(notEmpty(other_props))) FROM events WHERE day IN " +
		clickhouse.NumberList(days) + " GROUP BY day ORDER BY day"
	err = r.project.DB.Each(ctx, sql, nil, func(row clickhouse.Row) error {
		var date time.Time
		var events uint64
		var overflow bool
		err := row.Scan(&date, &events, &overflow)
		if len(passes) == 0 || passes[len(passes)-1].events+events > eventsPerPass {
			passes = append(passes, pass{})
		}
		last := &passes[len(passes)-1]
		*last = pass{append(last.days, calendar.DayOf(date)), last.events + events, last.overflow || overflow}
		return err
	})
	return passes, err
}

// deleteUnpublished frees the disk of what an interrupted run has left, which may be a copy of all events.
func (r *run) deleteUnpublished(ctx context.Context) error {
	found, err := r.project.DB.HasRows(ctx, "events_by_name", fmt.Sprint("build > ", r.manifest.Run.Build(lastDay)))
	if err != nil || !found {
		return err
	}
	return series.SweepBefore(ctx, r.project, 0)
}

func (r *run) buildPass(ctx context.Context, pass pass) error {
	if err := r.copyEvents(ctx, pass.days); err != nil {
		return err
	}
	rows := fmt.Sprintf("day IN %s AND build BETWEEN %d AND %d",
		clickhouse.NumberList(pass.days), r.number.Build(0), r.number.Build(lastDay))
	if err := r.project.DB.ExecAll(ctx, r.sumsSQL(rows, pass.overflow)...); err != nil {
		return err
	}
	if pass.events <= maxDailyValues || len(r.columns) == 0 {
		return nil
	}
	var tooVaried []string
	err := r.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupUniqArray(toString(name)) FROM (
			SELECT name FROM property_sums WHERE %s GROUP BY name, day HAVING uniq(value) > %d)`, rows, maxDailyValues),
		nil, &tooVaried)
	r.tooVaried = append(r.tooVaried, tooVaried...)
	return err
}

// copied lists the columns of events that events_by_name has, besides the properties.
var copied = append(strings.Fields("day event user not_new passive hour time seq page item value duration_ms"),
	schema.Dimensions...)

// IsLeftOut reports whether a column holds one of schema.Fields that events_by_name lacks.
func IsLeftOut(column string) bool {
	isField := slices.ContainsFunc(schema.Fields, func(f schema.Field) bool { return f.Column == column })
	return isField && !slices.Contains(copied, column)
}

// copyEvents leaves out later batches, which may use columns that this run does not know.
// On a cluster each shard copies its own events, since both tables are sharded alike.
func (r *run) copyEvents(ctx context.Context, days []calendar.Day) error {
	columns := strings.Join(slices.Concat(copied, r.columns.Names()), ", ")
	threads := 2
	if len(r.columns) > manyColumns {
		threads = 1
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"min_insert_block_size_bytes": 96 << 20, "min_insert_block_size_rows": r.columns.RowsPerPart(),
		"max_block_size": min(1<<16, r.columns.RowsPerPart()/4), "max_threads": threads, "max_insert_threads": threads,
	})
	return r.project.DB.Alter(ctx, "events_by_name", fmt.Sprintf(`
		INSERT INTO events_by_name (build, is_opening, session, %s)
		SELECT %s, %s AS opens, if(opens, session, 0), %[1]s FROM events
		WHERE day IN %[4]s AND batch <= %d WINDOW previous AS (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)`,
		columns, r.number.BuildSQL(), r.isOpeningSQL(), clickhouse.NumberList(days), r.manifest.Latest))
}

// sumsSQL returns the statements that fill the other tables from some rows of the copy.
func (r *run) sumsSQL(rows string, hasOverflow bool) []string {
	from := source{"events_by_name", rows}
	var sums, counts []string
	for _, c := range r.columns {
		c.Moving = false // this run has moved it
		if c.Summed {
			sums = append(sums, from.sumsSQL(c))
		} else {
			counts = append(counts, from.countsSQL(c))
		}
	}
	if sums != nil {
		summed := "SELECT day, name, event, value AS text, events FROM property_sums WHERE value != '' AND " + rows
		counts = append(counts, countsSQL(summed))
	}
	if hasOverflow {
		counts = append(counts, from.overflowCountsSQL(r.columns))
	}
	pages := "SELECT day, event, page, count() FROM events_by_name WHERE " + rows + " GROUP BY day, event, page"
	return slices.Concat(r.insertsSQL("event_sums", pages), r.insertsSQL("property_sums", sums...),
		r.insertsSQL("property_counts", counts...))
}

// insertsSQL stores the rows of selects that give all columns of a table but build.
func (r *run) insertsSQL(table string, selects ...string) (statements []string) {
	for union := range unions(selects) {
		statements = append(statements,
			fmt.Sprintf("INSERT INTO %s SELECT day, %s, * EXCEPT day FROM (%s)", table, r.number.BuildSQL(), union))
	}
	return statements
}
