package overlap

import (
	"math"
	"path/filepath"
	"regexp"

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

// half and nearlyAll are the two shares by which files are judged alike.
func half[T int | int64](part, whole T) bool      { return part > 0 && 2*part >= whole }
func nearlyAll[T int | int64](part, whole T) bool { return part > 0 && 10*part >= 9*whole }

func (e *evidence) verdict() verdict {
	switch related := e.related(); {
	case e.later.Appended:
		return separate
	case e.withID > 0 && e.earlier.Format == format.OrderExport && e.later.Format == format.OrderExport:
		return overlapping // orders change, and package shop picks the state that counts
	case e.copied, e.identified() && (e.changed() > 0 || !e.isSeam() && e.edited()):
		return revised
	case e.identified():
		return overlapping
	case e.couldBeRotation():
		return e.atRotation()
	case !e.isSeam() && (related && e.edited() || !related && e.retold()):
		return revised
	case !related:
		return separate
	case e.isSeam() || e.contained() || e.hasSeconds:
		return overlapping
	}
	return unclear
}

// related reports whether the equal rows are more than a coincidence. One row at a joint may be half of a pair that
// the cut has parted.
func (e *evidence) related() bool {
	joint := e.hasSeconds && e.isJoint() && (e.equal > 1 || !e.hasTwins())
	return e.equal > 0 && (e.contained() || e.hasFraction || joint || !e.couldBeChance())
}

// identified reports whether ids say which events are the same. A counter needs the user and the time to agree too,
// which alike rows do.
func (e *evidence) identified() bool { return half(e.withID, e.alike) }

func (e *evidence) smaller() int64 { return min(e.rows[0], e.rows[1]) }

// changed counts the actions that both sources have, but with other details.
func (e *evidence) changed() int64 { return e.alike - e.equal }

// contained reports whether one source has all the rows that the other has in their common time.
func (e *evidence) contained() bool {
	return e.equal == e.smaller() || e.innerEqual > 1 && e.innerEqual == min(e.innerRows[0], e.innerRows[1])
}

// isSeam reports whether one source ends about where the other begins.
func (e *evidence) isSeam() bool {
	return e.common.length() <= seamMillis && !half(e.alike, min(e.earlier.Events, e.later.Events)) &&
		e.earlier.Period != e.later.Period
}

// couldBeRotation reports whether a log may have been rotated between equal lines.
func (e *evidence) couldBeRotation() bool {
	switch {
	case !e.isSeam() || e.later.isExport():
		return false
	case e.hasFraction:
		return e.equal == 1 && e.sameName()
	}
	return e.equal <= 2 && (e.common.length() == 1 || !e.contained())
}

// atRotation tells a log that was cut between equal lines from pieces that both have the line at the cut.
func (e *evidence) atRotation() verdict {
	switch {
	case e.rotated || !e.isJoint():
		return separate
	case e.hasTwins():
		return unclear
	}
	return overlapping
}

var rotationMarks = regexp.MustCompile(`[-._]\d[\dT:]*|\.(gz|zst|bz2)$`)

// namedAsRotations is true of access.log, access.log.2.gz and access-2025-03-01.log.
func (p pair) namedAsRotations() bool {
	stem := func(s *source) string { return rotationMarks.ReplaceAllString(filepath.Base(s.Name), "") }
	return stem(p.earlier) == stem(p.later)
}

// isJoint reports whether the equal rows stand together, and end one file and begin the other.
func (e *evidence) isJoint() bool {
	for side, src := range []*source{e.earlier, e.later} {
		if !half(e.equal*(src.Size/max(src.Events, 1)), e.offsets[side].length()) {
			return false
		}
	}
	leads := func(a, b int) bool {
		return e.offsets[a].Last == e.ends[a].Last && e.offsets[b].First == e.ends[b].First
	}
	return leads(0, 1) || leads(1, 0)
}

// fewEnoughForChance allows for double clicks that reached two servers, and for more where times are coarse.
func (e *evidence) fewEnoughForChance() bool {
	return e.equal <= 1+e.smaller()/40 || !e.hasSeconds && e.atMostAQuarter()
}

func (e *evidence) atMostAQuarter() bool { return 4*e.equal <= e.smaller() }

func (e *evidence) hasTwins() bool { return e.twinShare != [2]float64{} }

func (e *evidence) needsTwins() bool {
	if e.couldBeRotation() {
		return !e.rotated && e.isJoint()
	}
	return !e.contained() && !e.hasFraction && (!e.fewEnoughForChance() || e.equal == 1 && e.isJoint())
}

// couldBeChance expects a row of another part of a table to be in a source as often as the source's own rows are
// there a second time, which is the estimate of Good and Turing.
func (e *evidence) couldBeChance() bool {
	if e.fewEnoughForChance() {
		return true
	}
	larger := 0
	if e.rows[1] > e.rows[0] {
		larger = 1
	}
	expected := e.twinShare[larger] * float64(e.smaller())
	return float64(e.equal) <= 1.25*expected+2*math.Sqrt(expected) && (!e.hasSeconds || e.atMostAQuarter())
}

// edited reports whether, of two sources that share events, the later one changes or drops some.
func (e *evidence) edited() bool {
	dropsRows := e.innerRows[0] > e.innerEqual || e.common == e.earlier.Period && e.rows[0] > e.equal
	if e.sameName() && (e.changed() > 0 || dropsRows) {
		return true
	}
	mostlyChanges := half(e.changed(), e.smaller()-e.equal)
	nearlyTheSame := !e.contained() && nearlyAll(e.equal, max(e.earlier.Events, e.later.Events))
	return mostlyChanges || nearlyTheSame
}

// retold reports whether two sources have the same actions though hardly a row is equal, as when a column
// was added or converted. With coarse times, that is usual for parts of one table.
func (e *evidence) retold() bool {
	if e.sameName() && e.later.isExport() {
		return e.changed() > 0 && half(e.alike, e.smaller())
	}
	return e.changed() > 0 && e.alike > 1 && nearlyAll(e.alike, e.smaller()) &&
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
