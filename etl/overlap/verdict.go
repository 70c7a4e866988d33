package overlap

import (
	"math"

	"footfall/etl/format"
)

// verdict says what the equal rows of two sources are.
type verdict int

const (
	// separate sources hold different events, even where their rows are equal.
	separate verdict = iota
	// overlapping sources hold the same events where their rows are equal.
	overlapping
	// revised says that the later source tells some of the earlier one's events differently.
	revised
	// unclear sources share too many rows for chance, and too few for one to hold the other.
	unclear
)

// seamMillis is how far a log may be out of order, so that it reaches into the time of its successor.
const seamMillis = 60_000

func (e *evidence) verdict() verdict {
	related := e.equal > 0 && (e.contained() || e.hasFraction || e.isJoint() || !e.couldBeChance())
	switch {
	case e.later.Appended:
		return separate
	case e.withID > 0 && e.earlier.Format == format.OrderExport && e.later.Format == format.OrderExport:
		return overlapping // orders change, and package shop picks the state that counts
	case e.copied, e.identified() && (e.changed() > 0 || !e.isSeam() && e.edited()):
		return revised
	case e.identified():
		return overlapping
	case e.isSeam():
		if related && !e.couldBeRotation() {
			return overlapping
		}
		return separate
	case related && e.edited() || !related && e.retold():
		return revised
	case !related:
		return separate
	case e.contained() || e.hasSeconds:
		return overlapping
	}
	return unclear
}

// identified reports whether ids say which events are the same. A counter needs the user and the time to agree too,
// which alike rows do.
func (e *evidence) identified() bool { return 2*e.withID > e.alike }

func (e *evidence) smaller() int64 { return min(e.rows[0], e.rows[1]) }

// changed counts the actions that both sources have, but with other details.
func (e *evidence) changed() int64 { return e.alike - e.equal }

// contained reports whether one source has all the rows that the other has in their common time.
func (e *evidence) contained() bool {
	return e.equal == e.smaller() || e.innerEqual > 1 && e.innerEqual == min(e.innerRows[0], e.innerRows[1])
}

// isSeam reports whether one source ends about where the other begins.
func (e *evidence) isSeam() bool {
	return e.common.Last-e.common.First < seamMillis && 2*e.alike < min(e.earlier.Events, e.later.Events) &&
		e.earlier.Period != e.later.Period
}

// couldBeRotation reports whether a log may have been rotated between equal lines.
func (e *evidence) couldBeRotation() bool {
	switch {
	case e.later.isExport():
		return false
	case e.hasFraction:
		return e.equal == 1 && e.sameName()
	}
	return e.equal <= 2 && (e.common.First == e.common.Last || !e.contained())
}

// isJoint reports whether the equal rows stand together at an end of both files, as where one was cut into pieces.
func (e *evidence) isJoint() bool {
	for side, src := range []*source{e.earlier, e.later} {
		row, at := src.Size/max(src.Events, 1), e.offsets[side]
		if at.Last-at.First > 2*e.equal*row || at.First > 3*row && at.Last < src.Size-3*row {
			return false
		}
	}
	return e.hasSeconds && e.equal > 1
}

// fewEnoughForChance allows for double clicks that reached two servers, and for more where times are coarse.
func (e *evidence) fewEnoughForChance() bool {
	return e.equal <= 1 || e.equal <= 3 && 10*e.equal <= e.smaller() || 50*e.equal <= e.smaller() ||
		!e.hasSeconds && 4*e.equal <= e.smaller()
}

func (e *evidence) needsTwins() bool {
	return !e.contained() && !e.hasFraction && !e.fewEnoughForChance()
}

// couldBeChance expects a row of another part of a table to be in a source as often as the source's own rows are
// there a second time, which is the estimate of Good and Turing.
func (e *evidence) couldBeChance() bool {
	if e.fewEnoughForChance() {
		return true
	}
	expected := e.twinShare * float64(e.smaller())
	return float64(e.equal) <= 1.25*expected+2*math.Sqrt(expected) && (!e.hasSeconds || 4*e.equal <= e.smaller())
}

// edited reports whether, of two sources that share events, the later one changes or drops some.
func (e *evidence) edited() bool {
	dropsRows := e.innerRows[0] > e.innerEqual || e.common == e.earlier.Period && e.rows[0] > e.equal
	if e.sameName() && (e.changed() > 0 || dropsRows) {
		return true
	}
	mostlyChanges := e.changed() > 0 && 2*e.changed() >= e.smaller()-e.equal
	nearlyTheSame := !e.contained() && 10*e.equal >= 9*max(e.earlier.Events, e.later.Events)
	return mostlyChanges || nearlyTheSame
}

// retold reports whether two sources have the same actions though hardly a row is equal, as when a column
// was added or converted. With coarse times, that is usual for parts of one table.
func (e *evidence) retold() bool {
	if e.sameName() && e.later.isExport() {
		return e.changed() > 0 && 3*e.alike >= 2*e.smaller()
	}
	return e.changed() > 0 && e.alike > 1 && 10*e.alike >= 9*e.smaller() &&
		(e.hasSeconds || e.earlier.Columns != e.later.Columns)
}

// edge records an overlap. A later source with all the events of the earlier one also stands for its rejected lines.
func (e *evidence) edge() edge {
	found := edge{Earlier: e.earlier.ID, Later: e.later.ID}
	if e.equal == e.rows[0] && e.common == e.earlier.Period {
		found.Covered = e.earlier.Size
	}
	return found
}
