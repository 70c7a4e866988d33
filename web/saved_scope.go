package web

import (
	"maps"
	"net/url"
	"slices"
)

// openedParam holds the parameters that a dashboard has laid over a saved report, so that saving can take them off.
const openedParam = "dashboard"

// OpenURL leads to the whole report with the numbers that the panel shows.
func (s *ScopedPanel) OpenURL() string {
	laidOver := url.Values{}
	for _, name := range namesIn(s.Params, s.own) {
		if !sameValues(s.Params[name], s.own[name]) {
			laidOver[name] = s.Params[name]
			if len(laidOver[name]) == 0 { // a name without a value would not be written
				laidOver.Set(name, "")
			}
		}
	}
	return s.Link(openedParam, laidOver.Encode())
}

// OwnParams is a view of a saved report without the dashboard's dates and filters, as far as the reader has left
// those as they were. keepsDates says that the dates are then the saved ones.
func OwnParams(view, saved url.Values) (own url.Values, keepsDates bool) {
	laidOver, _ := url.ParseQuery(view.Get(openedParam))
	own, opened := Changed(view, openedParam, ""), Changed(saved)
	maps.Copy(opened, laidOver)
	isChanged := func(name string) bool { return !sameValues(view[name], opened[name]) }
	datesChanged := slices.ContainsFunc(dateParams, isChanged)
	for name := range laidOver {
		switch isDate := slices.Contains(dateParams, name); {
		case name == "filter":
			own[name] = slices.DeleteFunc(slices.Clone(view[name]), func(filter string) bool {
				return slices.Contains(opened[name], filter) && !slices.Contains(saved[name], filter)
			})
		case !isChanged(name) && (!isDate || !datesChanged):
			own[name], keepsDates = saved[name], keepsDates || isDate
		}
	}
	maps.DeleteFunc(own, func(_ string, values []string) bool { return len(values) == 0 })
	return own, keepsDates
}

func namesIn(a, b url.Values) []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
}

// sameValues takes an empty value for none.
func sameValues(a, b []string) bool {
	isEmpty := func(value string) bool { return value == "" }
	return slices.Equal(slices.DeleteFunc(slices.Clone(a), isEmpty), slices.DeleteFunc(slices.Clone(b), isEmpty))
}
