package alert

import (
	"context"
	"math"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/store"
)

const (
	// The usual is the median of the same weekday in the weeks before, so that one odd week does not move it.
	usualWeeks  = 4
	fewestWeeks = 3
	// catchUpDays bounds the days that are judged after the server was down.
	catchUpDays = 7
)

// verdict is an alert's new state, and the messages that lead to it.
type verdict struct {
	state    State
	messages []*Message
}

func (a *Alert) judgeDays(ctx context.Context, p *store.Project, now time.Time) (verdict, error) {
	v := verdict{state: a.State}
	extent, err := plan.ReadExtent(ctx, p)
	if err != nil || extent.Empty() {
		return v, err
	}
	last, err := a.Rule.lastComplete(ctx, p, now)
	if err != nil {
		return v, err
	}
	first := last
	if a.State.Checked {
		first -= catchUpDays - 1
	}
	for day := max(first, a.State.Reading.Day+1, extent.First); day <= last; day++ {
		reading, err := a.Rule.read(ctx, p, day, extent.First, now)
		if err != nil {
			return v, err
		}
		if v.state = (State{Checked: true, Firing: a.Rule.fires(reading), Reading: reading}); v.state.Firing {
			v.messages = append(v.messages, a.message(Fired, reading, now))
		}
	}
	v.state.Checked = v.state.Reading.Day != 0
	return v, nil
}

func (r Rule) read(
	ctx context.Context, p *store.Project, day, firstDay calendar.Day, now time.Time,
) (reading Reading, err error) {
	reading.Day = day
	if reading.Value, err = r.figureOn(ctx, p, day, now); err != nil || !r.Kind.Relative() {
		return reading, err
	}
	var earlier []float64
	for before := day - 7; before >= max(firstDay, day-7*usualWeeks); before -= 7 {
		value, err := r.figureOn(ctx, p, before, now)
		if err != nil {
			return reading, err
		} else if value != nil {
			earlier = append(earlier, *value)
		}
	}
	if slices.Sort(earlier); len(earlier) >= fewestWeeks {
		reading.Usual = new((earlier[(len(earlier)-1)/2] + earlier[len(earlier)/2]) / 2)
	}
	return reading, nil
}

func (r Rule) fires(reading Reading) bool {
	switch {
	case reading.Value == nil:
		return false
	case r.Kind == Below:
		return *reading.Value < r.Threshold
	case r.Kind == Above:
		return *reading.Value > r.Threshold
	case reading.Usual == nil:
		return false
	}
	const rounding = 1e-9 // lets a rate that is exactly at the limit count, as a whole number does
	change := *reading.Value - *reading.Usual
	far := 100*math.Abs(change) >= float64(r.Percent)*math.Abs(*reading.Usual)*(1-rounding)
	return far && (change < 0 && r.Kind != Rise || change > 0 && r.Kind != Fall)
}

func (a *Alert) judgeSilence(ctx context.Context, p *store.Project, now time.Time) (verdict, error) {
	limit := now.Add(-time.Duration(a.Rule.Hours) * time.Hour)
	heard, err := lastHeard(ctx, p, a.Rule.Source, limit, now)
	switch {
	case err != nil:
		return verdict{state: a.State}, err
	case !heard.IsZero() && a.State.Firing:
		return verdict{State{Checked: true}, []*Message{a.message(Recovered, Reading{LastHeard: heard}, now)}}, nil
	case !heard.IsZero():
		return verdict{state: State{Checked: true}}, nil
	case a.State.Firing:
		return verdict{state: State{Checked: true, Firing: true, Reading: a.State.Reading}}, nil
	}
	heard, err = lastHeard(ctx, p, a.Rule.Source, time.Unix(0, 0), now)
	if err != nil || heard.IsZero() && a.Created.After(limit) {
		return verdict{state: a.State}, err // a source that has never spoken gets its full time
	}
	reading := Reading{LastHeard: heard}
	return verdict{
		State{Checked: true, Firing: true, Reading: reading}, []*Message{a.message(Fired, reading, now)},
	}, nil
}
