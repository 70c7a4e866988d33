package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// link packs a source and a target into one number, the quickest kind of key for a map.
type link uint64

func linkOf(source, target uint32) link { return link(source)<<32 | link(target) }
func (l link) source() uint32           { return uint32(l >> 32) }
func (l link) target() uint32           { return uint32(l) }

// flow counts one group's sessions on each link of each step.
type flow struct {
	sessions int64
	steps    []map[link]int64
}

func (f *flow) add(path []uint32, depth int) {
	f.sessions++
	for step, source := range path[:min(len(path), depth)] {
		target := uint32(nowhere)
		if step+1 < len(path) {
			target = path[step+1]
		}
		if step == len(f.steps) {
			f.steps = append(f.steps, map[link]int64{})
		}
		f.steps[step][linkOf(source, target)]++
	}
}

func paths(ctx context.Context, q *Query) (*Table, error) {
	p, err := ParsePaths(ctx, q)
	if err != nil {
		return nil, err
	}
	var flows []flow
	var groups []uint32
	depth := q.Int("depth")
	err = p.Walk(ctx, false, func(_ uint64, group uint32, path []uint32) {
		for int(group) >= len(flows) {
			flows = append(flows, flow{})
		}
		if flows[group].sessions == 0 {
			groups = append(groups, group)
		}
		flows[group].add(path, depth)
	})
	if err != nil {
		return nil, err
	}
	table := &Table{Columns: q.Columns(nil,
		Column{Name: "step", Label: "Step", Type: Integer, Key: true},
		Column{Name: "source", Label: "From", Type: Text, Key: true},
		Column{Name: "target", Label: "To", Type: Text, Key: true, Help: "The next page, or null where the session ended."},
		Column{Name: "sessions", Label: "Sessions", Type: Integer, Help: "Sessions that went this way at this step."})}
	p.Groups.sortGroups(groups, func(group uint32) int64 { return flows[group].sessions })
	for _, group := range groups {
		table.Rows = append(table.Rows, p.rows(p.Groups.Cells(group), flows[group])...)
		if err := CheckSize(len(table.Rows)); err != nil {
			return nil, err
		}
	}
	return p.sessions.finish(table, nil)
}

// rows folds each step's tail. A step's sources are the targets of the one before, so both fold alike.
func (p *Paths) rows(group []any, f flow) (rows [][]any) {
	for step, links := range f.steps {
		foldSource, foldTarget := p.folding(links, link.source), p.folding(links, link.target)
		folded := map[link]int64{}
		for l, sessions := range links {
			folded[linkOf(foldSource(l.source()), foldTarget(l.target()))] += sessions
		}
		for _, l := range slices.SortedFunc(maps.Keys(folded), func(a, b link) int {
			return cmp.Or(cmp.Compare(folded[b], folded[a]), p.compareNames(a.source(), b.source()), p.compareNames(a.target(), b.target()))
		}) {
			rows = append(rows, slices.Concat(group, []any{int64(step + 1), p.cell(l.source()), p.cell(l.target()), folded[l]}))
		}
	}
	return rows
}

// folding returns what each page at one side of some links is shown as.
func (p *Paths) folding(links map[link]int64, side func(link) uint32) func(uint32) uint32 {
	visits := map[uint32]int64{}
	for l, sessions := range links {
		visits[side(l)] += sessions
	}
	delete(visits, nowhere)
	pages := slices.SortedFunc(maps.Keys(visits), func(a, b uint32) int {
		if visits[a] != visits[b] {
			return cmp.Compare(visits[b], visits[a])
		}
		return p.compareNames(a, b)
	})
	kept, other := map[uint32]bool{nowhere: true}, p.Names.Code(Other)
	for _, page := range pages[:min(cmp.Or(p.q.Int("top"), len(pages)), len(pages))] {
		kept[page] = true
	}
	return func(page uint32) uint32 {
		if kept[page] {
			return page
		}
		return other
	}
}

func (p *Paths) cell(name uint32) any {
	if name == nowhere {
		return nil
	}
	return p.Names.Values[name]
}

// compareNames puts the exit last.
func (p *Paths) compareNames(a, b uint32) int {
	if a == nowhere || b == nowhere {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(p.Names.Values[a], p.Names.Values[b])
}
