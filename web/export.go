package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Export gives the ways to get a page's rows outside it.
type Export struct{ *State }

// Export returns the ways to get this page's rows outside it.
func (s *State) Export() Export { return Export{s} }

func (e Export) path(suffix string) string {
	return "/api/v1/projects/" + e.Project.Name + "/reports/" + e.Report.Name + suffix
}

// asked is what the API must be asked for the rows of this page.
func (e Export) asked() url.Values {
	values := Changed(e.Values, "sort", e.Get("sort"))
	maps.DeleteFunc(values, func(_ string, list []string) bool { return strings.Join(list, "") == "" })
	return values
}

// URL links to the report's API with a suffix: ".csv" for a download, "/values" for suggestions.
func (e Export) URL(suffix string) string {
	return WithQuery(e.Site.URL(e.path(suffix)), e.asked())
}

// Curl is the API call that gives this page's rows.
func (e Export) Curl() string {
	return `curl -H "Authorization: Bearer $KEY" ` + shellWord(WithQuery(e.Address+e.path(""), e.asked()))
}

// Command is the command line that gives this page's rows.
func (e Export) Command() string {
	words, values := []string{"footfall report", e.Report.Name, "--project", e.Project.Name}, e.asked()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			words = append(words, shellWord(name+"="+value))
		}
	}
	return strings.Join(words, " ")
}

func shellWord(text string) string {
	if strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_-=:,./") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// DownloadURL is Export.URL for a spreadsheet, which holds a comparison as further rows.
func (r *Result) DownloadURL(suffix string) string {
	if r.Table.Previous == nil {
		return r.Export().URL(suffix)
	}
	others := Changed(r.Export().asked(), "compare", "")
	return r.Site.URL(r.Export().path(suffix)) + "?compare=rows&" + readable.Replace(others.Encode())
}
