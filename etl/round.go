package etl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/clickhouse"
)

// round is one pass over some files, through all its attempts. It ends with comparing them with the others.
type round struct {
	before Summary
	files  map[uint64]overlap.File
	opened map[uint64]file

	batches []uint64
	met     bool
	repeats int64

	// refusals holds the conflicts by path. Until the round's batches are undone, withdrawing lists their sources.
	refusals    map[string]error
	withdrawing []uint64
}

func newRound(before Summary) *round {
	return &round{
		before: before.clone(), files: map[uint64]overlap.File{}, opened: map[uint64]file{},
		refusals: map[string]error{},
	}
}

// open notes a file. Only one that was read to its end may replace another.
func (r *round) open(f *reading, replace bool) {
	r.files[f.source] = overlap.File{New: f.isNew || r.files[f.source].New, Replace: replace}
	r.opened[f.source] = f.file
}

func (r *round) add(batch outcome) {
	r.batches, r.met = append(r.batches, batch.stored.Number), r.met || batch.met
	r.repeats += int64(batch.stored.Repeats)
}

// settle lets each event of the round's files count once. After a conflict it asks for another attempt.
func (l *loader) settle(ctx context.Context) error {
	if len(l.round.files) == 0 {
		return l.releaseNumber(ctx)
	}
	load := overlap.Load{Files: l.round.files, Met: l.round.met, Following: l.cursors != nil, Announce: l.announce}
	result, err := overlap.Settle(ctx, l.project, load)
	if err != nil {
		return err
	}
	for _, conflict := range result.Conflicts {
		l.round.refusals[l.round.opened[conflict.Source].path] = newOverlap(conflict, l.project.Location)
		l.round.withdrawing = append(l.round.withdrawing, conflict.Source)
	}
	if len(result.Conflicts) > 0 {
		return errOvertaken
	}
	for _, source := range slices.Sorted(maps.Keys(result.Overlaps)) {
		l.options.Notify(fmt.Sprintf("%s shares events with %s. Each counts once.", l.round.opened[source].label(),
			nameSome(result.Overlaps[source])))
	}
	if l.options.Replace && l.summary.Replaced == 0 && len(l.round.batches) > 0 && l.cursors == nil {
		l.options.Notify("Nothing was replaced: no earlier version of the file was found.")
	}
	if result.Changed {
		return l.countHeld(ctx, result.Displaced)
	}
	return l.releaseNumber(ctx)
}

func (l *loader) announce(r overlap.Replacement) {
	l.summary.Replaced += r.Events
	l.options.Notify("Replacing " + newReplacement(r, l.project.Location).String() + ".")
}

// countHeld corrects the summary for the round's events that have been held or released since they were stored.
func (l *loader) countHeld(ctx context.Context, displaced int64) error {
	var shared, repeats int64
	err := l.project.DB.Scan(ctx, `
		SELECT toInt64(countIf(event_key = 0)), toInt64(countIf(event_key != 0)) FROM held_events
		WHERE batch IN `+clickhouse.NumberList(l.round.batches), nil, &shared, &repeats)
	if err != nil {
		return err
	}
	shared += min(displaced, max(0, l.summary.Events-shared))
	l.summary.Events -= shared + repeats - l.round.repeats
	l.summary.Shared += shared
	l.summary.Repeats += repeats - l.round.repeats
	return l.releaseNumber(ctx)
}

// withdraw undoes the round, so that the next attempt can store it without the refused files. What an interrupted
// load has left of those goes too.
func (l *loader) withdraw(ctx context.Context) error {
	r := l.round
	if len(r.withdrawing) == 0 {
		return nil
	}
	err := l.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		return withdrawSources(ctx, w, r.withdrawing, r.batches)
	})
	if err == nil {
		number := l.summary.Number
		l.summary = r.before.clone()
		l.summary.Number, r.batches, r.met, r.repeats, r.withdrawing = number, nil, false, 0, nil
		clear(r.files)
	}
	return err
}

// releaseNumber gives back the number of a load that was refused whole, which nobody has been told.
func (l *loader) releaseNumber(ctx context.Context) error {
	number := l.summary.Number
	if len(l.round.refusals) == 0 || len(l.round.batches) > 0 || number == l.round.before.Number {
		return nil
	}
	return l.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		l.summary.Number = 0
		return w.DB.Delete(ctx, "loads", fmt.Sprintf("number = %d AND number NOT IN (SELECT load FROM spans)", number))
	})
}

func nameSome(names []string) string {
	const most = 3
	var short []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		short = append(short, shortName(name))
	}
	if len(short) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(short[:most], ", "), len(short)-most)
	}
	return strings.Join(short, ", ")
}
