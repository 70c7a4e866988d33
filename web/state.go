package web

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/segments"
)

// State is a report as the address of its page asks for it. It makes the links that change that address.
type State struct {
	*Page
	Report *report.Report
	View   View
	Extent plan.Extent
	// EventNames are the readable ones, and LeftOut names the segment that the project leaves out by default.
	EventNames catalog.EventNames
	LeftOut    string
	// Defined gives renamed definitions their current names. It is nil outside a page.
	Defined *dictionary.Dictionary
	// Here is the address that the controls link to, and Params its query string.
	Here   string
	Params url.Values
	// Values is what the report is asked: Params with the view's defaults and without paging.
	Values url.Values
}

// StateOf takes parameters as they are, for putting them into words.
func (p *Page) StateOf(r *report.Report, params url.Values, names catalog.EventNames) *State {
	return &State{Page: p, Report: r, View: p.Site.views[r.Name], Params: params, Values: params, EventNames: names}
}

// NewState reads the parameters of a report's page, and what the page needs to know of the project.
func (p *Page) NewState(ctx context.Context, r *report.Report, params url.Values) (*State, error) {
	s := p.StateOf(r, params, nil)
	s.Here, s.Values = p.ProjectURL("/"+r.Name), Changed(s.View.Defaults)
	if params.Get("from") != "" {
		s.Values.Del("days")
	}
	maps.Copy(s.Values, params)
	for _, name := range slices.Concat(s.View.PageParams, []string{"sort", "limit", "offset", "show", openedParam}) {
		s.Values.Del(name)
	}
	p.CountIn(params.Get(report.CountBy.Name))
	if s.View.Prepare != nil {
		s.View.Prepare(s, s.Values)
	}
	return s, s.readProject(ctx)
}

func (s *State) readProject(ctx context.Context) (err error) {
	if s.Extent, err = plan.ReadExtent(ctx, s.Project); err != nil {
		return err
	}
	if s.Defined, err = dictionary.Read(ctx, s.Project); err != nil {
		return err
	}
	if s.EventNames, err = s.Project.EventNames().All(ctx); err != nil {
		return err
	}
	if s.EventNames = s.Defined.WithFormerNames(s.EventNames); s.Project.LeftOut == 0 {
		return nil
	}
	segments, err := segments.Of(s.Project).All(ctx)
	if segment := segments.WithID(s.Project.LeftOut); segment != nil {
		s.LeftOut = segment.Name
	}
	return err
}

// Get returns a parameter's value on this page, or its default.
func (s *State) Get(name string) string {
	param, _ := s.Report.Param(name)
	return cmp.Or(append(s.List(name), param.Default)...)
}

// List returns the values of a repeated parameter on this page.
func (s *State) List(name string) []string {
	values, given := s.Params[name]
	if !given {
		values = s.View.Defaults[name]
	}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

// Shows reports whether the report has a parameter that its view does not hide.
func (s *State) Shows(name string) bool {
	_, takes := s.Report.Param(name)
	return takes && !slices.ContainsFunc(s.View.Hidden, func(hidden string) bool {
		prefix, open := strings.CutSuffix(hidden, "*")
		return hidden == name || open && strings.HasPrefix(name, prefix)
	})
}

// fitShortData keeps a first file of a few days from standing at the end of a month of zeros.
func (s *State) fitShortData() {
	days := int(s.Extent.Last - s.Extent.First + 1)
	usual, _ := strconv.Atoi(s.Get("days"))
	fewest := 2
	if _, needsTwoRanges := s.Report.Param("baseline"); needsTwoRanges {
		if fewest = 1; days > 7 { // the baseline lies a week earlier
			days -= 7
		} else {
			days /= 2
		}
	}
	if !s.Extent.Empty() && days < usual && !slices.ContainsFunc([]string{"from", "to", "days"}, s.Params.Has) {
		s.Values.Set("days", strconv.Itoa(max(days, fewest)))
		s.View.Defaults = Changed(s.View.Defaults, "days", s.Values.Get("days"))
	}
}

// Link returns this page with pairs of name and value changed, back at its first row.
func (s *State) Link(changes ...string) string {
	state := Changed(Changed(s.Params, "offset", ""), changes...)
	for name := range s.View.Defaults {
		// Only a name with nothing after it overrides a default with nothing.
		if i := slices.Index(changes, name); i%2 == 0 && !state.Has(name) && name != "days" {
			state.Set(name, "")
		}
	}
	return WithQuery(s.Here, state)
}

// LinkList returns this page with all values of a repeated parameter replaced.
func (s *State) LinkList(name string, values []string) string {
	return s.LinkLists(url.Values{name: values})
}

// LinkLists is LinkList for several parameters at once.
func (s *State) LinkLists(lists url.Values) string {
	params := Changed(s.Params, "offset", "")
	for name, values := range lists {
		params[name] = values
		if len(values) > 0 {
			continue
		}
		params.Del(name)
		if s.View.Defaults.Has(name) {
			params.Set(name, "")
		}
	}
	return WithQuery(s.Here, params)
}

// LinkWithout returns this page as if its address had never named some parameters.
func (s *State) LinkWithout(names ...string) string {
	state := Changed(s.Params)
	for _, name := range names {
		state.Del(name)
	}
	return WithQuery(s.Here, state)
}

// LinkFiltered returns this page with more filters.
func (s *State) LinkFiltered(filters ...string) string {
	param := cmp.Or(s.View.RowFilter, "filter")
	all := s.List(param)
	for _, filter := range filters {
		if !slices.Contains(all, filter) {
			all = append(all, filter)
		}
	}
	return s.LinkList(param, all)
}

// Kept lists the state that a form must send along, in hidden inputs, when it sets some parameters itself.
func (s *State) Kept(except ...string) (pairs []Pair) {
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		for _, value := range s.Params[name] {
			if name != "offset" && !slices.Contains(except, name) {
				pairs = append(pairs, Pair{name, value})
			}
		}
	}
	return pairs
}
