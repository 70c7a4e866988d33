package etl

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"footfall/etl/overlap"
)

// Overlap says that a file was refused, because only the user can say how it relates to an earlier one.
type Overlap struct {
	// Other names the earlier file, which Edited says had the same name.
	Other  string
	Edited bool
	// Revised says that the file tells some of its events differently. Otherwise their equal rows may be chance.
	Revised bool
	Equal   int64
	// Replacements are what Options.Replace would remove.
	Replacements []Replacement
}

// Replacement says which events of an earlier file give way.
type Replacement struct {
	Name string
	// Staying counts its other events, where the new file is only an export of part of its time.
	Events, Staying int64
	First, Last     time.Time
}

func newReplacement(r overlap.Replacement, zone *time.Location) Replacement {
	first, last := time.UnixMilli(r.First).In(zone), time.UnixMilli(r.Last).In(zone)
	return Replacement{shortName(r.Name), r.Events, r.Staying, first, last}
}

func (r Replacement) String() string {
	text := fmt.Sprintf("the events that %s brought from %s to %s (%s)", r.Name,
		r.First.Format(time.DateTime), r.Last.Format(time.DateTime), humanize.Comma(r.Events))
	if r.Staying > 0 {
		text += ", but not its other " + humanize.Comma(r.Staying)
	}
	return text
}

func newOverlap(c overlap.Conflict, zone *time.Location) Overlap {
	o := Overlap{Other: shortName(c.Other), Edited: c.Edited, Revised: c.Revised, Equal: c.Equal}
	for _, r := range c.Replacements {
		o.Replacements = append(o.Replacements, newReplacement(r, zone))
	}
	return o
}

func (o Overlap) Error() string {
	cause := fmt.Sprintf("%s of its rows are also in %s, and may be the same events or equal by chance",
		humanize.Comma(o.Equal), o.Other)
	if o.Revised && o.Edited {
		cause = "it was changed after it was loaded"
	} else if o.Revised {
		cause = "it looks like a changed copy of " + o.Other
	}
	effect := "count equal rows once"
	if len(o.Replacements) > 0 {
		var parts []string
		for _, r := range o.Replacements {
			parts = append(parts, r.String())
		}
		effect = "remove " + strings.Join(parts, " and ")
	}
	return cause + ". Nothing of it was kept.\nAdd --replace to " + effect + ", or --append to count every row of both"
}
