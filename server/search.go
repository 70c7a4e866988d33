package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"footfall/calendar"
	"footfall/query"
	"footfall/report/reports"
	"footfall/store/dictionary"
	"footfall/store/segments"
	"footfall/web"
)

const maxSearchLength = 200

func readSearch(c *Call) (web.Search, error) {
	typed := strings.TrimSpace(c.Query("q"))
	if !utf8.ValidString(typed) || utf8.RuneCountInString(typed) > maxSearchLength {
		return web.Search{}, Refuse(http.StatusBadRequest, "Search for at most 200 characters of text.")
	}
	return web.Search{Page: c.Page(), Typed: typed}, nil
}

// searchNames finds everything but people, who take longer.
func searchNames(c *Call) error {
	search, err := readSearch(c)
	if err == nil {
		err = search.ReadMenu(c.Ctx())
	}
	if err != nil {
		return err
	}
	if search.Typed == "" {
		return c.Fragment("found", []web.FoundGroup{{Title: "Go to", Findings: search.Places()}})
	}
	groups := []web.FoundGroup{{Title: "Reports and pages", Findings: search.Pages()}}
	for _, find := range []func(*Call, web.Search) ([]web.FoundGroup, error){
		findSaved, findEvents, findDefinitions, findSegments,
	} {
		more, err := find(c, search)
		if err != nil {
			return err
		}
		groups = append(groups, more...)
	}
	return c.Fragment("found", search.Best(groups))
}

func findSaved(c *Call, search web.Search) ([]web.FoundGroup, error) {
	w, err := readWorkspace(c, "")
	if err != nil {
		return nil, err
	}
	return []web.FoundGroup{
		{Title: "Dashboards", Findings: search.Dashboards(w)},
		{Title: "Saved reports", Findings: search.SavedReports(w)},
	}, nil
}

// findEvents finds what a picker of events offers, over all time.
func findEvents(c *Call, search web.Search) ([]web.FoundGroup, error) {
	request := c.Ask(url.Values{"days": {strconv.Itoa(query.MaxDays)}})
	events, err := reports.Find("trends").SuggestValues(c.Ctx(), request, query.EventField.Name, search.Typed)
	group := web.FoundGroup{Title: "Events"}
	for _, event := range events {
		group.Findings = append(group.Findings, search.Event(event.Value, event.Label, ""))
	}
	return []web.FoundGroup{group}, err
}

// findDefinitions leaves out the saved metrics that a stranger may not ask for.
func findDefinitions(c *Call, search web.Search) ([]web.FoundGroup, error) {
	defined, err := dictionary.Read(c.Ctx(), c.Project)
	if err != nil {
		return nil, err
	}
	var metrics []web.Finding
	for _, metric := range defined.Metrics {
		metrics = append(metrics, web.Finding{
			Title: metric.Name, Icon: "trends", Keywords: metric.Description,
			URL: web.WithQuery(search.ProjectURL("/trends"), url.Values{"saved": {metric.Name}}),
		})
	}
	group := web.FoundGroup{Title: "Saved metrics"}
	for _, metric := range search.Matching(metrics) {
		refused := false
		if c.Project.TotalsOnly() {
			if refused, err = asksForPeople(c, reports.Find("trends"), url.Values{"saved": {metric.Title}}); err != nil {
				return nil, err
			}
		}
		if !refused {
			group.Findings = append(group.Findings, metric)
		}
	}
	return []web.FoundGroup{group}, nil
}

func findSegments(c *Call, search web.Search) ([]web.FoundGroup, error) {
	if !search.MayOpen("/segments") {
		return nil, nil
	}
	all, err := segments.Of(c.Project).All(c.Ctx())
	group := web.FoundGroup{Title: "Segments"}
	for _, segment := range all {
		group.Findings = append(group.Findings, web.Finding{
			Title: segment.Name, Icon: "segments", URL: search.ProjectURL(fmt.Sprint("/segments/", segment.ID)),
		})
	}
	return []web.FoundGroup{group}, err
}

// searchPeople also finds those whom the project leaves out by default.
func searchPeople(c *Call) error {
	search, err := readSearch(c)
	if err != nil || search.Typed == "" {
		return err
	}
	asked := url.Values{"q": {search.Typed}, "everyone": {"true"}}
	table, err := reports.Find("people").Answer(c.Ctx(), c.Ask(asked).With("limit", strconv.Itoa(web.MostFound)))
	if err != nil {
		return err
	}
	type person struct {
		User     string       `column:"user"`
		LastSeen calendar.Day `column:"last_day"`
	}
	group := web.FoundGroup{Title: "People"}
	for _, found := range web.RowsOf[person](table) {
		group.Findings = append(group.Findings, web.Finding{
			Title: found.User, Detail: search.T("Last seen %s", search.Day(found.LastSeen)), Icon: "users",
			URL: web.WithQuery(search.ProjectURL("/timeline"), url.Values{"user": {found.User}}),
		})
	}
	if table.Meta.Truncated {
		group.Findings = append(group.Findings, web.Finding{
			Title: search.T("All people who match"), Icon: "people", URL: web.WithQuery(search.ProjectURL("/people"), asked),
		})
	}
	return c.Fragment("found", []web.FoundGroup{group})
}
