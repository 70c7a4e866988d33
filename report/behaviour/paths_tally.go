package behaviour

import (
	"cmp"
	"context"
	"slices"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// link is a page and the next one in the direction of the walk.
type link = stream.Pair

// linkAt is the link that leaves a path's page at a step, counted from 0.
func linkAt(path []uint32, step int) link {
	if step+1 == len(path) {
		return stream.PairOf(path[step], nowhere)
	}
	return stream.PairOf(path[step], path[step+1])
}

// mostLinksListed bounds the memory of a report, at 8 bytes a link.
const mostLinksListed = 16_000_000

// stepLinks holds one group's links at one step. Listing a link is several times quicker than counting
// it among many distinct ones, so links are counted only once the lists are full.
type stepLinks struct {
	// Full lists are set aside, since copying them into longer ones would take a third of the time.
	lists   [][]link
	open    []link
	counted map[link]int64
	// common counts the links among the pages that were met first, once a step has proved busy.
	common *[commonPages][commonPages]uint32
}

const commonPages = 256

func (s *stepLinks) list(l link) {
	if len(s.open) == cap(s.open) {
		if s.common == nil && len(s.open) > commonPages*commonPages/4 {
			s.common = new([commonPages][commonPages]uint32)
		}
		s.lists, s.open = append(s.lists, s.open), make([]link, 0, min(2*cap(s.open)+1, 1<<16))
	}
	s.open = append(s.open, l)
}

func (s *stepLinks) all(yield func(link, int64)) {
	for _, list := range append(s.lists, s.open) {
		for _, l := range list {
			yield(l, 1)
		}
	}
	for source := 0; s.common != nil && source < commonPages; source++ {
		for target, sessions := range &s.common[source] {
			if sessions > 0 {
				yield(stream.PairOf(uint32(source), uint32(target)), int64(sessions))
			}
		}
	}
	for l, sessions := range s.counted {
		yield(l, sessions)
	}
}

type flow struct {
	sessions int64
	steps    []stepLinks
}

// pathTally adds up paths by group.
type pathTally struct {
	*pathWalk
	depth, listed    int
	flows            []flow
	groups           []uint32
	sources, targets folding
}

func (t *pathTally) add(_ uint64, group uint32, path []uint32) {
	f := &plan.Grown(&t.flows, int(group)+1)[group]
	if f.sessions++; f.sessions == 1 {
		t.groups = append(t.groups, group)
	}
	for step := range min(t.steps(path), t.depth) {
		if step == len(f.steps) {
			f.steps = append(f.steps, stepLinks{counted: map[link]int64{}})
		}
		switch links, l := &f.steps[step], linkAt(path, step); {
		case links.common != nil && l.First()|l.Second() < commonPages:
			links.common[l.First()][l.Second()]++
		case t.listed < mostLinksListed:
			links.list(l)
			t.listed++
		default:
			links.counted[l]++
		}
	}
}

func paths(ctx context.Context, q *report.Query) (*report.Table, error) {
	p, err := parsePaths(ctx, q)
	if err != nil {
		return nil, err
	}
	t := &pathTally{pathWalk: p, depth: q.Int("depth")}
	if err := p.Walk(ctx, false, t.add); err != nil {
		return nil, err
	}
	other := p.Names.Code(report.Other)
	t.sources, t.targets = newFolding(p, other), newFolding(p, other)
	table := &report.Table{Columns: q.Columns(nil,
		report.Column{Name: "step", Label: "Step", Type: report.Integer, Key: true},
		report.Column{Name: "source", Label: "From", Type: report.Text, Key: true, Shows: "page,event",
			Help: "The page before, or null where the session began."},
		report.Column{Name: "target", Label: "To", Type: report.Text, Key: true, Shows: "page,event",
			Help: "The next page, or null where the session ended."},
		report.Column{Name: "sessions", Label: "Sessions", Type: report.Integer,
			Help: "Sessions that went this way at this step."})}
	p.Groups.Sort(t.groups, func(group uint32) int64 { return t.flows[group].sessions })
	for _, group := range t.groups {
		table.Rows = append(table.Rows, t.rows(p.Groups.Cells(group), t.flows[group])...)
		if err := report.CheckSize(len(table.Rows)); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// rows folds each step's tail. A step's sources are the targets of the one before, so both fold alike.
func (t *pathTally) rows(group []any, f flow) (rows [][]any) {
	for step, links := range f.steps {
		links.all(func(l link, sessions int64) {
			t.sources.visit(l.First(), sessions)
			t.targets.visit(l.Second(), sessions)
		})
		sourceAs, targetAs := t.sources.fold(), t.targets.fold()
		var folded stream.Numbering
		var totals []int64
		links.all(func(l link, sessions int64) {
			number := int(folded.Number(stream.PairOf(sourceAs[l.First()], targetAs[l.Second()])))
			plan.Grown(&totals, number+1)[number] += sessions
		})
		order := plan.UpTo(len(totals))
		slices.SortFunc(order, func(i, j uint32) int {
			a, b := folded.Pairs[i], folded.Pairs[j]
			return cmp.Or(cmp.Compare(totals[j], totals[i]), t.compareNames(a.First(), b.First()),
				t.compareNames(a.Second(), b.Second()))
		})
		for _, i := range order {
			rows = append(rows, slices.Concat(group, t.keys(step, folded.Pairs[i]), []any{totals[i]}))
		}
	}
	return rows
}

// keys gives a link's step, source and target.
func (p *pathWalk) keys(step int, l link) []any {
	if p.backward {
		return []any{int64(-step - 1), p.cell(l.Second()), p.cell(l.First())}
	}
	return []any{int64(step + 1), p.cell(l.First()), p.cell(l.Second())}
}

func (p *pathWalk) cell(name uint32) any {
	if name == nowhere {
		return nil
	}
	return p.Names.Values[name]
}

// compareNames puts the exit last.
func (p *pathWalk) compareNames(a, b uint32) int {
	if a == nowhere || b == nowhere {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(p.Names.Values[a], p.Names.Values[b])
}
