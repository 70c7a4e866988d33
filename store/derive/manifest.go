package derive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// buildsPerRun leaves room for the day in a build's number, as the partition keys expect.
const buildsPerRun = 1 << 16

// RunNumber identifies one run of a derivation that builds days.
type RunNumber uint64

// Build is the number under which the run stores a day.
func (r RunNumber) Build(day calendar.Day) uint64 { return uint64(r)*buildsPerRun + uint64(day) }

// BuildSQL is Build for the column day.
func (r RunNumber) BuildSQL() string { return fmt.Sprintf("toUInt64(%d + toUInt16(day))", r.Build(0)) }

// Series is a set of tables that are built by day and published together.
type Series struct {
	// Manifests names the table whose newest row is the Manifest. Its columns are run, through, published and builds,
	// and then any of the series' own.
	Manifests string
	// Tables is the flag that its tables are declared with.
	Tables schema.Flag
}

// Manifest says which rows of a series are current. They stay for as long as a report may take,
// whatever is published meanwhile.
type Manifest struct {
	Run RunNumber
	// Through is the number of the last change to events that the builds reflect.
	Through uint64
	// Changes are those since.
	store.Changes
	Builds map[calendar.Day]uint64
}

// Read returns the newest manifest, and scans the series' own columns into targets.
func (s Series) Read(ctx context.Context, p *store.Project, targets ...any) (Manifest, error) {
	m := Manifest{Builds: map[calendar.Day]uint64{}}
	var builds []uint64
	err := p.DB.Scan(ctx, "SELECT * EXCEPT published FROM "+s.Manifests+" ORDER BY run DESC LIMIT 1", nil,
		append([]any{(*uint64)(&m.Run), &m.Through, &builds}, targets...)...)
	if err != nil {
		return m, err
	}
	for _, build := range builds {
		m.Builds[calendar.Day(build%buildsPerRun)] = build
	}
	m.Changes, err = s.readChanges(ctx, p, m.Through)
	return m, err
}

// changesRead holds what readChanges last returned, by database and series. Hours of batches may follow a manifest.
var changesRead sync.Map

func (s Series) readChanges(ctx context.Context, p *store.Project, through uint64) (store.Changes, error) {
	key, known := p.DB.Name()+"."+s.Manifests, store.Changes{Since: through, Latest: through}
	if last, found := changesRead.Load(key); found && last.(store.Changes).Since == through {
		known = last.(store.Changes)
	}
	changes, err := p.ReadMoreChanges(ctx, known)
	if err == nil {
		changesRead.Store(key, changes)
	}
	return changes, err
}

// Publish makes a manifest the newest, with values for the series' own columns.
func (s Series) Publish(ctx context.Context, p *store.Project, m Manifest, values ...any) error {
	var builds []uint64
	for _, day := range m.Days() {
		builds = append(builds, m.Builds[day])
	}
	return p.DB.Insert(ctx, s.Manifests, append([]any{uint64(m.Run), m.Through, time.Now(), builds}, values...))
}

// Days lists the days that have a build, in order.
func (m Manifest) Days() []calendar.Day { return slices.Sorted(maps.Keys(m.Builds)) }

// NextRun follows the clock, so that the number of an interrupted run never comes again.
func (m Manifest) NextRun() RunNumber { return max(m.Run+1, RunNumber(time.Now().UnixMilli())) }

// Current is the condition for the published rows of a range of days.
func (m Manifest) Current(from, to calendar.Day) string {
	builds := []uint64{0}
	for day, build := range m.Builds {
		if from <= day && day <= to {
			builds = append(builds, build)
		}
	}
	slices.Sort(builds)
	days, last := "day BETWEEN "+from.SQL()+" AND "+to.SQL(), len(builds)-1
	if last > 0 && builds[last]-builds[1] == uint64(last-1) { // one run built them all, and a range is quicker than a set
		return fmt.Sprintf("%s AND build BETWEEN %d AND %d", days, builds[1], builds[last])
	}
	return days + " AND build IN " + clickhouse.NumberList(builds)
}

// Complete returns two conditions that together give each event of a range of days once: built for the current rows,
// except on some outdated days, and rest for the events of those days and of later batches. rest is empty if there
// are none.
func (m Manifest) Complete(current string, outdated []calendar.Day, from, to calendar.Day) (built, rest string) {
	var conditions []string
	if days := daysIn(outdated, from, to); days != "" {
		current, conditions = current+" AND NOT "+days, append(conditions, days)
	}
	added := slices.DeleteFunc(slices.Clone(m.Added), func(day calendar.Day) bool { return slices.Contains(outdated, day) })
	if days := daysIn(added, from, to); days != "" {
		conditions = append(conditions, fmt.Sprint(days, " AND batch > ", m.Through))
	}
	if conditions == nil {
		return current, ""
	}
	return current, "(" + strings.Join(conditions, " OR ") + ")"
}

// daysIn is the condition for those of some days that lie in a range, and empty if none does.
func daysIn(days []calendar.Day, from, to calendar.Day) string {
	days = slices.DeleteFunc(slices.Clone(days), func(day calendar.Day) bool { return day < from || to < day })
	if len(days) == 0 {
		return ""
	}
	return "day IN " + clickhouse.NumberList(days)
}
