package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/workspace"
)

// MostFound is how many findings of one kind the search lists.
const MostFound = 6

// Finding is something that the search can open.
type Finding struct {
	Title, Detail, Icon, URL string
	// Aliases are further names, which count like the title. Keywords count for less.
	Aliases  []string
	Keywords string
}

// FoundGroup holds the findings of one kind.
type FoundGroup struct {
	// Title is in English.
	Title    string
	Findings []Finding
}

// How well a finding matches, from best to worst.
const (
	sameName = iota
	beginsName
	withinName
	withinKeywords
	noMatch
)

// Search is what somebody has typed into the search.
type Search struct {
	*Page
	Typed string
}

func (s Search) rank(f Finding) int {
	words := strings.Fields(strings.ToLower(s.Typed))
	hasAll := func(text string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	best, typed, all := noMatch, strings.Join(words, " "), strings.ToLower(f.Keywords)
	for _, name := range append([]string{f.Title}, f.Aliases...) {
		name = strings.ToLower(name)
		switch all += " " + name; {
		case name == typed && name != "":
			return sameName
		case strings.HasPrefix(name, typed):
			best = beginsName
		case hasAll(name):
			best = min(best, withinName)
		case hasAll(all):
			best = min(best, withinKeywords)
		}
	}
	return best
}

// Matching keeps the best of some findings.
func (s Search) Matching(findings []Finding) []Finding {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return s.rank(f) == noMatch })
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(s.rank(a), s.rank(b)) })
	return findings[:min(len(findings), MostFound)]
}

// Best keeps the best findings of each group, and puts the group with the very best first.
func (s Search) Best(groups []FoundGroup) (found []FoundGroup) {
	for _, group := range groups {
		if group.Findings = s.Matching(group.Findings); len(group.Findings) > 0 {
			found = append(found, group)
		}
	}
	slices.SortStableFunc(found, func(a, b FoundGroup) int {
		return cmp.Compare(s.rank(a.Findings[0]), s.rank(b.Findings[0]))
	})
	return found
}

// Places is what the search offers before anything is typed. The menu must have been read.
func (s Search) Places() (findings []Finding) {
	for _, place := range s.Menu {
		findings = append(findings, Finding{Title: s.T(place.Title), Icon: place.Icon, URL: place.URL})
	}
	return findings
}

// Pages lists every tab of the menu, which must have been read. English titles are found in any language.
func (s Search) Pages() (findings []Finding) {
	for _, place := range s.Menu {
		for _, tab := range place.Tabs {
			finding := Finding{
				Title: s.T(tab.Title), Icon: place.Icon, URL: tab.URL,
				Aliases:  []string{tab.Title, strings.TrimPrefix(tab.Path, "/")},
				Keywords: strings.Join([]string{s.T(place.Title), s.T(tab.Summary), tab.Keywords}, " "),
			}
			if tab.Title != place.Title {
				finding.Detail = s.T(place.Title)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// Dashboards lists a workspace's dashboards.
func (s Search) Dashboards(w *workspace.Workspace) (findings []Finding) {
	for _, board := range w.Dashboards {
		findings = append(findings, Finding{
			Title: s.NameOf(board.Named), Icon: "dashboard", URL: s.ProjectURL("/dashboards/" + board.ID),
		})
	}
	return findings
}

// SavedReports lists a workspace's saved reports. Copies may share a name, so each says where it is pinned.
func (s Search) SavedReports(w *workspace.Workspace) (findings []Finding) {
	for _, row := range s.SavedRows(w) {
		finding := Finding{Title: row.Title, Detail: row.Kind, Icon: "bookmark", URL: s.ProjectURL("/saved/" + row.ID)}
		if len(row.On) > 0 {
			finding.Detail = s.NameOf(row.On[0].Named)
		}
		findings = append(findings, finding)
	}
	return findings
}

// Event opens the trend of an event, which may have a readable name.
func (s Search) Event(name, label, description string) Finding {
	finding := Finding{
		Title: cmp.Or(label, name), Icon: "trends", Aliases: []string{name}, Keywords: description,
		URL: WithQuery(s.ProjectURL("/trends"), url.Values{"event": {query.JoinEvents([]string{name})}}),
	}
	if finding.Title != name {
		finding.Detail = name
	}
	return finding
}
