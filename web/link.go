package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// changed returns a copy of values with pairs of name and value set. An empty value removes the name.
func changed(values url.Values, pairs []string) url.Values {
	copied := url.Values{}
	maps.Copy(copied, values)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if copied.Del(pairs[0]); pairs[1] != "" {
			copied.Set(pairs[0], pairs[1])
		}
	}
	return copied
}

// Link returns this page with pairs of name and value changed, back at its first row.
func (r *Result) Link(changes ...string) string {
	state := changed(r.State, append([]string{"offset", ""}, changes...))
	for name := range r.View.Defaults {
		// Only a name with nothing after it overrides a default with nothing.
		if i := slices.Index(changes, name); i%2 == 0 && !state.Has(name) && name != "days" {
			state.Set(name, "")
		}
	}
	return withQuery(r.Here, state)
}

// LinkList returns this page with all values of a repeated parameter replaced.
func (r *Result) LinkList(name string, values []string) string {
	if len(values) == 0 {
		return r.Link(name, "")
	}
	state := changed(r.State, []string{"offset", ""})
	state[name] = values
	return withQuery(r.Here, state)
}

// LinkWithout returns this page as if its address had never named some parameters.
func (r *Result) LinkWithout(names ...string) string {
	state := changed(r.State, nil)
	for _, name := range names {
		state.Del(name)
	}
	return withQuery(r.Here, state)
}

// FilterFor returns the filter that keeps one value of a field.
func FilterFor(field, value string) string {
	if value == "" {
		return field + ":unset"
	}
	return field + ":eq:" + value
}

// LinkFiltered returns this page with more filters.
func (r *Result) LinkFiltered(filters ...string) string {
	all := r.List("filter")
	for _, filter := range filters {
		if !slices.Contains(all, filter) {
			all = append(all, filter)
		}
	}
	return r.LinkList("filter", all)
}

// Pair is one name and value of a query string.
type Pair struct{ Name, Value string }

// Kept lists the state that a form must send along, in hidden inputs, when it sets some parameters itself.
func (r *Result) Kept(except ...string) (pairs []Pair) {
	for _, name := range slices.Sorted(maps.Keys(r.State)) {
		for _, value := range r.State[name] {
			if name != "offset" && !slices.Contains(except, name) {
				pairs = append(pairs, Pair{name, value})
			}
		}
	}
	return pairs
}

func (r *Result) apiPath(suffix string) string {
	return "/api/v1/projects/" + r.Project.Name + "/reports/" + r.Report.Name + suffix
}

// asked is what the API must be asked for the rows of this page.
func (r *Result) asked() url.Values {
	values := changed(r.Values, []string{"sort", r.Get("sort")})
	maps.DeleteFunc(values, func(_ string, list []string) bool { return strings.Join(list, "") == "" })
	return values
}

// APIURL links to the report's API with a suffix: ".csv" for a download, "/values" for suggestions.
func (r *Result) APIURL(suffix string) string {
	return withQuery(r.Site.URL(r.apiPath(suffix)), r.asked())
}

// Curl is the API call that gives this page's rows.
func (r *Result) Curl() string {
	return `curl -H "Authorization: Bearer $KEY" ` + shellWord(withQuery(r.Address+r.apiPath(""), r.asked()))
}

// Command is the command line that gives this page's rows.
func (r *Result) Command() string {
	words, values := []string{"footfall report", r.Report.Name, "--project", r.Project.Name}, r.asked()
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
