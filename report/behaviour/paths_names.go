package behaviour

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/store/stream"
)

// readAnchor adds the start or the end after the given patterns, so that a node that was clicked means what it
// meant in the chart.
func (p *pathWalk) readAnchor(ctx context.Context, param string) (_ uint32, err error) {
	name := p.q.Text(param)
	if name == "" {
		return nowhere, nil
	}
	switch custom := p.q.Plan.Dictionary.CustomEvents.Find(name); {
	case p.q.Text("over") != "events":
	case custom != nil:
		var selector query.EventSelector
		selector, err = p.q.Plan.Select(ctx, name)
		name, p.customs = custom.Name, append(p.customs, query.Case{Value: custom.Name, When: selector.Conditions()})
	case !strings.Contains(name, "*"):
		name, err = p.q.Plan.Event(ctx, name)
	}
	p.patterns = append(p.patterns, name)
	return p.Names.Code(name), report.Blame(param, err)
}

// rename numbers a block's pages by their nodes, and looks at each distinct page once.
func (p *pathWalk) rename(stored *stream.Texts) {
	for _, name := range stored.Dictionary.Values[len(p.nameOf):] {
		p.nameOf = append(p.nameOf, p.Names.Code(p.node(name)))
	}
	for i, code := range stored.Codes {
		stored.Codes[i] = p.nameOf[code]
	}
}

// node is what a page or an event is shown as, once merges and patterns have been applied.
func (p *pathWalk) node(name string) string {
	if slices.ContainsFunc(p.customs, func(c query.Case) bool { return c.Value == name }) {
		return name
	}
	name = p.merges.Of(name)
	if i := slices.IndexFunc(p.matchers, func(m *regexp.Regexp) bool { return m.MatchString(name) }); i >= 0 {
		return p.patterns[i]
	}
	return name
}
