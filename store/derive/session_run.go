package derive

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ClickHouse/ch-go"
	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/stream"
)

// eventsPerPass bounds the memory of a run, which takes about 80 bytes an event.
const eventsPerPass = 1_500_000

const isNeededSQL = "(day, user) IN needs"

// sessionRun builds the sessions, the users' hours and the sums that a plan calls for.
type sessionRun struct {
	plan  *sessionPlan
	clock calendar.Clock
	// builds has the number under which the user at hand is stored on each day, or 0 for a day that is only read.
	// Like lastDays it is indexed by day, which is much quicker than a map.
	builds   []uint64
	lastDays []calendar.Day
	// formerSums holds what the patched users had added to the published sums.
	sums, formerSums hourTotals
}

// runSessions stores what the manifest's changes call for, and notes it there.
func runSessions(ctx context.Context, p *store.Project, m *SessionManifest, most uint64) error {
	if m.EditedAfter(m.Latest) {
		return errEdited
	}
	plan, err := planSessions(ctx, p, m, maxUserDays)
	if err != nil {
		return err
	}
	count, err := plan.countEvents(ctx)
	if err != nil {
		return err
	}
	if count > most {
		return errTooMuch
	}
	for _, day := range m.Changed {
		if _, built := m.Builds[day]; !built && !plan.whole[day] { // its patches amend a build without rows
			m.Builds[day] = (m.Run - 1).Build(day)
		}
	}
	r := newSessionRun(plan)
	if err := r.build(ctx, count); err != nil {
		return err
	}
	// Every change is in the journal before it begins.
	later, err := p.ReadChanges(ctx, m.Latest)
	if err != nil {
		return err
	}
	if later.EditedAfter(m.Latest) {
		return errEdited
	}
	return r.finish(ctx)
}

func newSessionRun(plan *sessionPlan) *sessionRun {
	r := &sessionRun{
		plan: plan, clock: calendar.NewClock(plan.project.Location),
		builds: make([]uint64, buildsPerRun), lastDays: make([]calendar.Day, buildsPerRun),
		sums: hourTotals{days: map[hourSumsKey]*daySums{}}, formerSums: hourTotals{days: map[hourSumsKey]*daySums{}},
	}
	for day := range plan.whole {
		r.builds[day] = plan.manifest.Run.Build(day)
	}
	return r
}

// finished is the condition for the events that the run reflects.
func (p *sessionPlan) finished() string { return fmt.Sprint("batch <= ", p.manifest.Latest) }

// countEvents says how many events a run holds over all its passes.
func (p *sessionPlan) countEvents(ctx context.Context) (count uint64, err error) {
	if len(p.needs) > 0 {
		count, err = countEvents(ctx, p.project, p.withNeeds(ch.Query{Body: isNeededSQL}))
	}
	if err != nil || len(p.whole) == 0 {
		return 2 * count, err
	}
	whole, err := countEvents(ctx, p.project, ch.Query{Body: p.whole.sql()})
	return 2*count + whole, err
}

// queries select the events of a range of users.
func (p *sessionPlan) queries(users stream.Users) (queries []ch.Query) {
	if len(p.whole) > 0 {
		condition := p.finished() + " AND " + p.whole.sql() + " AND " + users.SQL()
		queries = append(queries, ch.Query{Body: sessionEventsSQL("false", "events", condition)})
	}
	if len(p.needs) > 0 {
		queries = append(queries, p.patchedEvents(users))
	}
	return queries
}

// build takes one range of users at a time, and stores its sessions while it reads the next.
func (r *sessionRun) build(ctx context.Context, events uint64) error {
	db := r.plan.project.DB
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(2)
	spawn := func(task func() error) { work.Go(func() error { return stream.Safely(task) }) }
	spawn(func() error {
		var timelines stream.Timelines[sessionFacts]
		for _, users := range stream.UserRanges(events, eventsPerPass) {
			timelines.Reset(users)
			texts := newSessionTexts()
			for _, query := range r.plan.queries(users) {
				if err := readSessionEvents(ctx, db, query, texts, &timelines); err != nil {
					return err
				}
			}
			rows, hours := r.cut(&timelines, texts)
			spawn(func() error { return cmp.Or(rows.insert(ctx, db), hours.insert(ctx, db)) })
		}
		return nil
	})
	return work.Wait()
}

// finish stores the list of patches and the sums, and enters the run's days into the manifest.
func (r *sessionRun) finish(ctx context.Context) error {
	m := r.plan.manifest
	patches, err := r.insertPatches(ctx)
	if err != nil {
		return err
	}
	added, err := r.insertHourSums(ctx)
	if err != nil {
		return err
	}
	for day := range r.plan.whole {
		m.Builds[day], m.days[day] = m.Run.Build(day), builtDay{last: max(day, r.lastDays[day]), events: added[day]}
	}
	for day, count := range patches {
		built := m.days[day]
		m.days[day] = builtDay{max(built.last, r.lastDays[day]), built.events + added[day], built.patches + count}
	}
	m.Through = m.Latest
	return nil
}
