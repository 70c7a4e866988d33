package views

import (
	"context"
	"net/url"
	"strings"

	"footfall/report"
	"footfall/report/reports"
	"footfall/store/segments"
	"footfall/web"
)

// peopleHead says who is listed.
type peopleHead struct {
	*web.Result
	Total int64
	// Source is the report that showed the number, and Facts say which number it was.
	Source web.Option
	Facts  []web.Option
}

func peopleView() web.View {
	return web.View{
		Hidden:   []string{"of", "query", "count", "at", "until", "followed_until", "q", "columns"},
		Prepare:  preparePeople,
		Empty:    "Nobody matches.",
		Controls: peopleControls,
		Caption:  func(r *web.Result) []string { return newPeopleHead(r).words() },
		EveryoneURL: func(s *web.State) string {
			if s.Get("of") == "" {
				return ""
			}
			return s.Link("query", s.Get("query")+"&everyone=true")
		},
	}
}

func peopleControls(_ context.Context, r *web.Result) (*web.Block, error) {
	if r.Table == nil || r.Extent.Empty() {
		return nil, nil
	}
	return web.NewBlock("people-head", newPeopleHead(r)), nil
}

func newPeopleHead(r *web.Result) peopleHead {
	head := peopleHead{Result: r, Total: r.Table.Meta.Extra[report.Total].(int64)}
	if of := reports.Find(r.Get("of")); of != nil {
		values, _ := url.ParseQuery(r.Get("query"))
		count := web.PeopleCount{State: r.StateOf(of, values, r.EventNames), Meta: r.Table.Meta, Column: r.Get("count")}
		head.Source = web.Option{Label: r.T(of.Title), URL: web.WithQuery(r.ProjectURL("/"+of.Name), values)}
		head.Facts = count.Facts(r.List("at"))
	}
	return head
}

// words says in a panel's caption what the page says above the list.
func (h peopleHead) words() []string {
	words := []string{h.T("People: %s", h.Count(h.Total))}
	for _, fact := range h.Facts {
		words = append(words, strings.TrimSpace(fact.Field+" "+fact.Label))
	}
	return words
}

// Query is what the form that saves these people sends.
func (h peopleHead) Query() string { return h.Values.Encode() }

// SuggestedName is a first name for a segment of these people.
func (h peopleHead) SuggestedName() string {
	var parts []string
	for _, fact := range h.Facts[:min(len(h.Facts), 2)] {
		parts = append(parts, strings.ReplaceAll(fact.Label, ",", ""))
	}
	name := []rune(strings.Join(parts, " · "))
	return string(name[:min(len(name), segments.MaxNameLength)])
}
