package behaviour

import (
	"cmp"
	"slices"
)

// folding finds the most visited pages of one step after another. Its slices are indexed by page.
// The terminal is never folded and takes no other page's place, since it is missing from the next step.
type folding struct {
	*pathWalk
	other   uint32
	visits  []int64
	shownAs []uint32
	visited []uint32
}

func newFolding(p *pathWalk, other uint32) folding {
	return folding{pathWalk: p, other: other, visits: make([]int64, len(p.Names.Values)),
		shownAs: make([]uint32, len(p.Names.Values))}
}

func (f *folding) visit(page uint32, sessions int64) {
	if f.visits[page] == 0 && page != nowhere && page != f.terminal {
		f.visited = append(f.visited, page)
	}
	f.visits[page] += sessions
}

// fold returns what each visited page is shown as, and forgets the visits.
func (f *folding) fold() []uint32 {
	slices.SortFunc(f.visited, func(a, b uint32) int {
		if f.visits[a] != f.visits[b] {
			return cmp.Compare(f.visits[b], f.visits[a])
		}
		return f.compareNames(a, b)
	})
	top := cmp.Or(f.q.Int("top"), len(f.visited))
	for rank, page := range f.visited {
		if f.visits[page], f.shownAs[page] = 0, page; rank >= top {
			f.shownAs[page] = f.other
		}
	}
	f.visited, f.shownAs[f.terminal] = f.visited[:0], f.terminal
	return f.shownAs
}
