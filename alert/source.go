package alert

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// liveSources are the names whose keys the collector writes into events.source.
var liveSources = []string{"live: api", "live: posthog", "live: segment", "live: sensors"}

// Sources lists what can go quiet in a project: the paths that are configured for it, and the ways in
// which it has collected events in the last 90 days.
func Sources(ctx context.Context, p *store.Project, now time.Time) (names []string, err error) {
	for _, source := range p.Store.Config.Sources {
		if source.Project == p.Name || source.Project == "" && p.Name == store.DefaultProject {
			names = append(names, source.Path)
		}
	}
	for _, name := range liveSources {
		heard, err := lastHeard(ctx, p, name, now.AddDate(0, 0, -90), now)
		if err != nil {
			return nil, err
		} else if !heard.IsZero() {
			names = append(names, name)
		}
	}
	return names, nil
}

// lastHeard returns when a source last brought an event, or zero if that was not after since.
func lastHeard(ctx context.Context, p *store.Project, source string, since, now time.Time) (time.Time, error) {
	condition := "1"
	if slices.Contains(liveSources, source) {
		condition = fmt.Sprint("source = ", schema.Key(source))
	} else if source != "" {
		return lastRead(ctx, p, source, since)
	}
	// An event from a clock that runs days ahead must not keep its source alive.
	var last time.Time
	err := p.DB.Scan(ctx, fmt.Sprintf(`
		SELECT max(time) FROM events WHERE day BETWEEN %s AND %s AND toUnixTimestamp64Milli(time) <= %d AND %s`,
		calendar.DayOf(since.In(p.Location)).SQL(), calendar.DayOf(now.In(p.Location)).SQL(), now.UnixMilli(), condition),
		nil, &last)
	if err != nil || !last.After(since) {
		return time.Time{}, err
	}
	return last, nil
}

// lastRead asks the loader's ledger when events were last stored from a file, folder or pattern.
func lastRead(ctx context.Context, p *store.Project, path string, since time.Time) (last time.Time, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return last, err
	}
	sql := fmt.Sprintf(`
		SELECT name, max(stored) FROM spans WHERE events > 0 AND toUnixTimestamp(stored) > %d GROUP BY name`,
		since.Unix())
	err = p.DB.Each(ctx, sql, nil, func(row clickhouse.Row) error {
		var name string
		var stored time.Time
		err := row.Scan(&name, &stored)
		if stored.After(last) && covers(path, name) {
			last = stored
		}
		return err
	})
	return last, err
}

// covers reports whether a path or pattern names a file or one of the folders above it.
func covers(pattern, file string) bool {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if matches, _ := filepath.Match(pattern, file); matches || file == pattern {
			return true
		}
	}
	return false
}
