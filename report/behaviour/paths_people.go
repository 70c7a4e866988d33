package behaviour

import (
	"context"

	"footfall/report"
)

// pathPeople finds who had the sessions on a link or, given only its source or its target, in a node.
func pathPeople(ctx context.Context, q *report.Query, c *report.Count) (users []uint64, err error) {
	p, err := parsePaths(ctx, q)
	if err != nil {
		return nil, err
	}
	inGroup, near, far, step := c.GroupTest(p.Groups), "source", "target", 0
	if p.backward {
		near, far, step = far, near, -c.Number("step", -q.Int("depth"), -1)-1
	} else {
		step = c.Number("step", 1, q.Int("depth")) - 1
	}
	var links []link
	var walkers []uint64
	err = p.Walk(ctx, true, func(user uint64, group uint32, path []uint32) {
		if step < p.steps(path) && inGroup(group) {
			links, walkers = append(links, linkAt(path, step)), append(walkers, user)
		}
	})
	if err != nil {
		return nil, err
	}
	isNear, isFar := p.sideTest(c, near, links, link.First), p.sideTest(c, far, links, link.Second)
	for i, l := range links {
		if isNear(l) && isFar(l) {
			users = append(users, walkers[i])
		}
	}
	return users, nil
}

// sideTest tells the links whose one side, once its tail is folded, is what a key names.
func (p *pathWalk) sideTest(c *report.Count, key string, links []link, side func(link) uint32) func(link) bool {
	name, given := c.Key(key)
	wanted := uint32(nowhere)
	if name != nil {
		wanted = p.Names.Code(*name)
	}
	other := p.Names.Code(report.Other)
	pages := newFolding(p, other)
	for _, l := range links {
		pages.visit(side(l), 1)
	}
	shownAs := pages.fold()
	return func(l link) bool { return !given || shownAs[side(l)] == wanted }
}
