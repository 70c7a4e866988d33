// Package behaviour holds the reports about sessions, pages, hours, versions and items.
package behaviour

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/stream"
)

var pagePatterns = report.Param{
	Name: "group", Label: "Group pages", Kind: report.TextParam, Repeated: true, Pattern: true,
	Help: "A pattern such as /item/*, whose pages count as one. * stands for any text, " +
		"and the first pattern that fits wins.",
}

// Paths counts which page follows which.
var Paths = report.Report{
	Name: "paths", Title: "Paths",
	Summary: "Which page follows which in a session, step by step, and where sessions end.",
	Params: report.Shared(
		report.Param{
			Name: "over", Label: "Follow", Kind: report.ChoiceParam, Default: "pages", Choices: []string{"pages", "events"},
			Help: "Follow page views, or the names of all events.",
		},
		report.Param{
			Name: "start", Label: "Start at", Kind: report.PageParam,
			Help: "Keep sessions that reach this page, from its first view.",
		},
		report.Param{
			Name: "end", Label: "End at", Kind: report.PageParam,
			Help: "Keep sessions that reach this page, up to its first view.",
		},
		report.Param{
			Name: "anchor", Label: "Count from", Kind: report.ChoiceParam, Default: "start", Choices: []string{"start", "end"},
			Help: "Count steps on from the start, or back from the end page. Step -1 is then the link into it.",
		},
		report.Param{
			Name: "depth", Label: "Steps", Kind: report.IntegerParam, Default: "5", Min: 1, Max: 50,
			Help: "How many steps to follow.",
		},
		report.Param{
			Name: "top", Label: "Pages per step", Kind: report.IntegerParam, Default: "10", Max: 100_000,
			Help: "The most visited pages stay at each step and the rest become (other). 0 keeps all.",
		},
		report.Param{
			Name: "collapse", Label: "Fold repeats", Kind: report.BooleanParam, Default: "false",
			Help: "Count immediate repeats of a page once.",
		},
		pagePatterns),
	Fields: report.Always(plan.SessionFields),
	Run:    paths,
	People: report.People{Counts: map[string]string{"sessions": "Had such a session"}, Find: pathPeople},
}

// PatternRegexp is the expression, for Go and ClickHouse alike, of a pattern in which * is any text.
func PatternRegexp(pattern string) string {
	return "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
}

// pathWalk is a parsed query to the paths report, which can tell each session's path.
type pathWalk struct {
	// Names gives meaning to the numbers in a path.
	Names  stream.Dictionary
	Groups *plan.Groups

	q        *report.Query
	sessions *plan.Sessions
	// customs has the custom events among the start and the end, whose events go by their names.
	customs  []query.Case
	merges   catalog.Merges
	patterns []string
	matchers []*regexp.Regexp
	// nameOf maps a page as it is stored to its name after grouping.
	nameOf     []uint32
	start, end uint32
	// backward walks from the end page. terminal is the page, if any, at which every walk stops.
	backward bool
	terminal uint32
}

// nowhere is the start or end of paths that have none, the target of an exit and the source of an entry.
// No page has this number.
const nowhere = 0

// parsePaths reads a query to the paths report.
func parsePaths(ctx context.Context, q *report.Query) (p *pathWalk, err error) {
	p = &pathWalk{q: q, Names: stream.Dictionary{Values: []string{nowhere: ""}}, Groups: q.Plan.NewGroups(),
		patterns: slices.Clone(q.List("group"))}
	if q.Text("over") == "events" {
		p.merges = q.Plan.EventNames.Merges()
	}
	if p.start, err = p.readAnchor(ctx, "start"); err != nil {
		return nil, err
	}
	if p.end, err = p.readAnchor(ctx, "end"); err != nil {
		return nil, err
	}
	p.backward, p.terminal = q.Text("anchor") == "end", p.end
	if p.backward && p.end == nowhere {
		return nil, query.Invalid("anchor", "needs an end to count back from")
	} else if p.backward {
		p.terminal = p.start
	}
	for _, pattern := range p.patterns {
		p.matchers = append(p.matchers, regexp.MustCompile(PatternRegexp(pattern)))
	}
	p.sessions, err = q.Plan.Sessions(ctx)
	return p, err
}

// Walk calls visit with each session's path, from the anchor to the page beyond the last step.
// The user is 0 unless asked for.
func (p *pathWalk) Walk(ctx context.Context, withUsers bool,
	visit func(user uint64, group uint32, path []uint32)) error {
	var users proto.ColUInt64
	stored := stream.Texts{Text: stream.NewText(&stream.Dictionary{})}
	results, columns := proto.Results{{Data: &stored}}, p.q.Text("over")
	if withUsers {
		results, columns = append(results, proto.ResultColumn{Data: &users}), columns+", user"
	}
	results, groups := p.Groups.Results(results)
	length, collapse := p.q.Int("depth")+1, p.q.Bool("collapse")
	rows := p.sessions.Rows(columns)
	if p.nameOf = nil; p.customs != nil {
		rows = p.sessions.RowsNaming(p.customs)
	}
	return p.q.Plan.Columnar(ctx, ch.Query{
		Body: "SELECT " + columns + groups + " FROM (" + rows + ")", Result: results,
		OnResult: func(context.Context, proto.Block) error {
			p.Groups.Next()
			p.rename(&stored)
			for row := range stored.Rows() {
				path, user := p.trim(stored.Row(row), collapse), uint64(0)
				if withUsers {
					user = users[row]
				}
				if p.steps(path) > 0 {
					visit(user, p.Groups.Of(row), path[:min(len(path), length)])
				}
			}
			return nil
		},
	})
}

func (p *pathWalk) trim(path []uint32, collapse bool) []uint32 {
	if p.start != nowhere {
		at := slices.Index(path, p.start)
		if at < 0 {
			return nil
		}
		path = path[at:]
	}
	if p.end != nowhere {
		path = path[:slices.Index(path, p.end)+1]
	}
	if collapse {
		path = slices.Compact(path)
	}
	if p.backward {
		slices.Reverse(path)
	}
	return path
}

// steps counts a path's links. A path that was cut at the terminal has none beyond it, since its session may go on.
func (p *pathWalk) steps(path []uint32) int {
	if p.terminal != nowhere {
		return len(path) - 1
	}
	return len(path)
}
