package report

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/stream"
)

// Other stands for the values that a report has folded together.
const Other = "(other)"

var pagePatterns = Param{
	Name: "group", Label: "Group pages", Kind: TextParam, Repeated: true,
	Help: "A pattern such as /item/*, whose pages count as one. * stands for any text, and the first pattern that fits wins.",
}

func init() {
	Register(Report{
		Name: "paths", Title: "Paths", Group: Behaviour, Position: 30,
		Summary: "Which page follows which in a session, step by step, and where sessions end.",
		Params: Shared(
			Param{Name: "over", Label: "Follow", Kind: ChoiceParam, Default: "pages", Choices: []string{"pages", "events"}, Help: "Follow page views, or the names of all events."},
			Param{Name: "start", Label: "Start at", Kind: PageParam, Help: "Keep sessions that reach this page, from its first view."},
			Param{Name: "end", Label: "End at", Kind: PageParam, Help: "Keep sessions that reach this page, up to its first view."},
			Param{Name: "depth", Label: "Steps", Kind: IntegerParam, Default: "5", Min: 1, Max: 50, Help: "How many steps to follow."},
			Param{Name: "top", Label: "Pages per step", Kind: IntegerParam, Default: "10", Max: 100_000, Help: "The most visited pages stay at each step and the rest become (other). 0 keeps all."},
			Param{Name: "collapse", Label: "Fold repeats", Kind: BooleanParam, Default: "false", Help: "Count immediate repeats of a page once."},
			pagePatterns),
		Fields: func(url.Values) FieldSet { return SessionFields },
		Run:    paths,
		People: People{Counts: map[string]string{"sessions": "Had such a session"}, Find: pathPeople},
	})
}

// PatternRegexp is the expression, for Go and ClickHouse alike, of a pattern in which * is any text.
func PatternRegexp(pattern string) string {
	return "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
}

// Paths is a parsed query to the paths report, which can tell each session's path.
type Paths struct {
	// Names gives meaning to the numbers in a path.
	Names  stream.Dictionary
	Groups *Groups

	q        *Query
	sessions *Sessions
	patterns []string
	matchers []*regexp.Regexp
	// nameOf maps a page as it is stored to its name after grouping.
	nameOf     []uint32
	start, end uint32
}

// nowhere is the start or end of paths that have none, and the target of an exit. No page has this number.
const nowhere = 0

// ParsePaths reads a query to the paths report.
func ParsePaths(ctx context.Context, q *Query) (p *Paths, err error) {
	p = &Paths{q: q, Names: stream.Dictionary{Values: []string{nowhere: ""}}, Groups: newGroups(q.By), patterns: slices.Clone(q.List("group"))}
	anchor := func(param string) uint32 {
		if !q.Given(param) {
			return nowhere
		}
		// After the given patterns, so that a node that was clicked means what it meant in the chart.
		p.patterns = append(p.patterns, q.Text(param))
		return p.Names.Code(q.Text(param))
	}
	p.start, p.end = anchor("start"), anchor("end")
	for _, pattern := range p.patterns {
		p.matchers = append(p.matchers, regexp.MustCompile(PatternRegexp(pattern)))
	}
	p.sessions, err = q.Sessions(ctx)
	return p, err
}

// Walk calls visit with each session's path, up to the page after the last step. The user is 0 unless asked for.
func (p *Paths) Walk(ctx context.Context, withUsers bool, visit func(user uint64, group uint32, path []uint32)) error {
	var users proto.ColUInt64
	stored := stream.Texts{Text: stream.NewText(&stream.Dictionary{})}
	results, columns := proto.Results{{Data: &stored}}, p.q.Text("over")
	if withUsers {
		results, columns = append(results, proto.ResultColumn{Data: &users}), columns+", user"
	}
	results, groups := p.Groups.results(results, byAlias)
	length, collapse := p.q.Int("depth")+1, p.q.Bool("collapse")
	p.nameOf = nil
	return p.q.Columnar(ctx, ch.Query{
		Body: "SELECT " + columns + groups + " FROM (" + p.sessions.Rows(columns) + ")", Result: results,
		OnResult: func(context.Context, proto.Block) error {
			p.Groups.next()
			p.rename(&stored)
			for row := range stored.Rows() {
				path, user := p.trim(stored.Row(row), collapse), uint64(0)
				if withUsers {
					user = users[row]
				}
				if len(path) > 0 {
					visit(user, p.Groups.of(row), path[:min(len(path), length)])
				}
			}
			return nil
		},
	})
}

// rename applies the patterns, to each distinct page once.
func (p *Paths) rename(stored *stream.Texts) {
	for _, name := range stored.Dictionary.Values[len(p.nameOf):] {
		if i := slices.IndexFunc(p.matchers, func(m *regexp.Regexp) bool { return m.MatchString(name) }); i >= 0 {
			name = p.patterns[i]
		}
		p.nameOf = append(p.nameOf, p.Names.Code(name))
	}
	for i, code := range stored.Codes {
		stored.Codes[i] = p.nameOf[code]
	}
}

func (p *Paths) trim(path []uint32, collapse bool) []uint32 {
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
		return slices.Compact(path)
	}
	return path
}
