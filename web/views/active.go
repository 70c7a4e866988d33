package views

import (
	"context"
	"net/url"

	"footfall/query"
	"footfall/web"
)

func activeView() web.View {
	return web.View{
		FitsShortData: true,
		Defaults:      url.Values{"compare": {"previous"}},
		Prepare: func(s *web.State, values url.Values) {
			if s.Get("interval") != string(query.Daily) { // the window is one of days
				values.Del("window")
				s.View.Hidden = []string{"window"}
			}
		},
		Figures:      activeFigures,
		BriefFigures: activeBriefFigures,
		SidesChart:   sidesOf("active_users"),
		Chart: func(ctx context.Context, r *web.Result) (*web.Block, error) {
			return r.Charts().Lines(ctx, true, "active_users", "new_users")
		},
		Notes:  everyoneIsNew,
		WhyURL: askWhy("active"),
	}
}

func activeFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.AskTotal(ctx, "window", "")
	if err != nil {
		return nil, err
	}
	figures := r.Headlines().Of(total, "active_users", "new_users")
	figures[0].Help = r.T("Users with any event in the range, each counted once.")
	for _, average := range r.Headlines().Average("active_users",
		"Active users in an average period, leaving out any that is not complete.") {
		if r.Get("window") == "1" {
			average.Label = r.T(activeLabels[r.Table.Meta.Interval])
		}
		figures = append(figures, average)
	}
	return figures, nil
}

var activeLabels = map[query.Interval]string{
	query.Daily: "Active per day", query.Weekly: "Active per week", query.Monthly: "Active per month",
}

// knowsWhoCameBefore is true if those from before the data begins do not count as new. Only expiry notes units.
func knowsWhoCameBefore(r *web.Result) bool {
	unit := r.Table.Meta.Unit.Field
	return r.Extent.HasKnownUsers && (unit == "" || r.Project.Privacy.KeepDays > 0 && r.Project.RemembersUnit(unit))
}

func everyoneIsNew(r *web.Result) []string {
	if knowsWhoCameBefore(r) || r.Extent.Empty() || r.Table.Meta.From > r.Extent.First ||
		r.Table.Meta.To < r.Extent.First {
		return nil
	}
	return []string{
		r.T("The data begins on %s, so everyone counts as new at the start, even those who were here before.",
			r.Day(r.Extent.First)),
	}
}
