package web

import (
	"fmt"
	"net/url"
	"strings"

	"footfall/etl"
)

// LoadsPage is the data of the page that lists every load.
type LoadsPage struct {
	Loads []etl.LoadInfo
	// Older links to the next page, if there is one.
	Older string
}

// NewLoadsPage shows up to size loads. One more than that says that there are older ones.
func NewLoadsPage(page *Page, loads []etl.LoadInfo, size int) LoadsPage {
	if len(loads) <= size {
		return LoadsPage{Loads: loads}
	}
	return LoadsPage{loads[:size], fmt.Sprint(page.ProjectURL("/data/loads"), "?before=", loads[size-1].Number)}
}

// RejectsPage is the data of the page that lists rejected lines.
type RejectsPage struct {
	etl.RejectFilter
	Lines    []etl.Reject
	Pager    Grid
	Download string
}

// shownOfALine keeps a page small. The download has all that was kept.
const shownOfALine = 1000

// NewRejectsPage shows the lines after the first skip, of total in all and size on a page.
func NewRejectsPage(page *Page, filter etl.RejectFilter, lines []etl.Reject, skip, size, total int) RejectsPage {
	values := Changed(url.Values{}, "reason", filter.Reason)
	if filter.Load != 0 {
		values.Set("load", fmt.Sprint(filter.Load))
	}
	from := func(offset int) string {
		return WithQuery(page.ProjectURL("/data/rejects"), Changed(values, "offset", fmt.Sprint(offset)))
	}
	data := RejectsPage{RejectFilter: filter, Download: WithQuery(page.ProjectURL("/data/rejects.csv"), values)}
	for _, line := range lines {
		if len(line.Text) > shownOfALine {
			line.Text = line.Text[:shownOfALine] + "…"
		}
		line.Text = strings.ToValidUTF8(line.Text, "\uFFFD")
		data.Lines = append(data.Lines, line)
	}
	data.Pager.Range = page.T("Lines %[1]s to %[2]s of %[3]s",
		page.Count(skip+1), page.Count(skip+len(lines)), page.Count(total))
	if skip > 0 {
		data.Pager.Earlier = from(max(0, skip-size))
	}
	if skip+size < total {
		data.Pager.Later = from(skip + size)
	}
	return data
}
