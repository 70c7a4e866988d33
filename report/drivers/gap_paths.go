package drivers

import (
	"cmp"
	"maps"
	"slices"

	"footfall/query"
)

const (
	pathLength = 3
	// PathsListed is how many of the most common paths are listed for each outcome.
	PathsListed = 8
)

// path is the groups of the first things that a user did, with repeats in a row as one.
type path struct {
	groups [pathLength]uint32
	length int
}

func pathOf(events []event) (p path) {
	for i := 0; i < len(events) && p.length < pathLength; i++ {
		if group := events[i].Data.Group; p.length == 0 || p.groups[p.length-1] != group {
			p.groups[p.length] = group
			p.length++
		}
	}
	return p
}

// pathText is the path's events and pages, with commas between.
func (g *gap) pathText(p path) string {
	names := make([]string, p.length)
	for i := range names {
		_, names[i] = g.action(p.groups[i])
	}
	return query.JoinValues(names)
}

func addTo[K comparable](sums map[K]counts, key K, users counts) {
	sum := sums[key]
	sum.add(users)
	sums[key] = sum
}

// commonPaths lists the leading paths of those who went on, and then those of the others.
func (g *gap) commonPaths(parts []map[path]counts) (listed []string, users map[string]counts) {
	users = map[string]counts{}
	for _, part := range parts {
		for p, some := range part {
			addTo(users, g.pathText(p), some)
		}
	}
	texts := slices.Collect(maps.Keys(users))
	for _, size := range []func(counts) int64{func(c counts) int64 { return c.successes }, counts.failures} {
		slices.SortFunc(texts, func(a, b string) int {
			return cmp.Or(cmp.Compare(size(users[b]), size(users[a])), cmp.Compare(a, b))
		})
		for _, text := range texts[:min(len(texts), PathsListed)] {
			singlesOut := g.Plan.Project.TotalsOnly() && users[text].users < smallestSide
			if size(users[text]) > 0 && !singlesOut && !slices.Contains(listed, text) {
				listed = append(listed, text)
			}
		}
	}
	return listed, users
}
