package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/reports"
	"footfall/workspace"
)

// NameOf translates a name that Footfall gave, and leaves a user's own as it is.
func (p *Page) NameOf(named workspace.Named) string {
	if named.Preset {
		return p.T(named.Name)
	}
	return named.Name
}

// SavedPath is where a saved report is shown with some parameters, which the reader may go on to change.
func (p *Page) SavedPath(saved *workspace.Saved, values url.Values) string {
	return WithQuery("/p/"+p.Project.Name+"/saved/"+saved.ID+"/view", values)
}

// ShowAsSaved keeps the page's controls on a saved report, so that it can be updated.
func (r *ReportPage) ShowAsSaved(saved *workspace.Saved) {
	r.Here, r.Title, r.saved = r.Site.URL(r.SavedPath(saved, nil)), r.NameOf(saved.Named), saved
}

// SaveForm is the data of the form that saves a report.
type SaveForm struct {
	*ReportPage
	// Saved is the report that is open, or nil.
	Saved       *workspace.Saved
	Dashboards  []*workspace.Dashboard
	Name, Query string
	// Rolling names the range as it will be kept, and is empty for a report without dates.
	Rolling          string
	IsFixed, Changed bool
	// FromDashboard says that saving the open report leaves out a dashboard's dates or filters.
	FromDashboard bool
}

// SaveForm returns nil where the caller cannot save, or there is nothing to.
func (r *ReportPage) SaveForm() *SaveForm {
	if r.workspace == nil || r.Table == nil || r.View.Under != "" {
		return nil
	}
	form := &SaveForm{
		ReportPage: r, Saved: r.saved, Dashboards: r.workspace.Dashboards, Name: r.suggestedName(),
		Query: Changed(r.Params, "offset", "").Encode(), IsFixed: r.View.KeepsDates && r.Get("to") != "",
	}
	form.Rolling = r.rangeOf(r.Report, workspace.Rolling(r.Values))
	if form.Saved != nil {
		kept := form.Saved.Values()
		own, keepsDates := OwnParams(Changed(r.Params, "offset", ""), kept)
		form.Name, form.IsFixed = r.Title, kept.Get("to") != "" && r.Get("to") != ""
		form.Changed, form.FromDashboard = kept.Encode() != own.Encode(), r.Params.Has(openedParam)
		if keepsDates {
			form.Rolling = ""
		}
	}
	return form
}

func (r *ReportPage) suggestedName() string {
	name := r.T(r.Report.Title)
	if events := cmp.Or(strings.Join(r.Names().Selected(r.List("step")), " → "),
		strings.Join(r.Names().Selected(r.List("event")), ", ")); events != "" && len(events) <= 80 {
		name = events
	}
	if by := r.Get("by"); by != "" && by != "none" && !strings.Contains(by, ",") {
		return r.T("%[1]s by %[2]s", name, r.Names().Field(by))
	}
	return name
}

// rangeOf names the dates that some parameters ask of a report. It is empty for a report without dates.
func (p *Page) rangeOf(r *report.Report, values url.Values) string {
	from, noFrom := calendar.ParseDay(values.Get("from"))
	to, noTo := calendar.ParseDay(values.Get("to"))
	param, _ := r.Param("days")
	_, dated := r.Param("to")
	switch days := cmp.Or(values.Get("days"), p.Site.views[r.Name].Defaults.Get("days"), param.Default, "1"); {
	case !dated:
		return ""
	case noFrom == nil && noTo == nil:
		return p.Days(from, to)
	case noFrom == nil:
		return p.T("Since %s", p.Day(from))
	case noTo == nil:
		return p.T("Up to %s", p.Day(to))
	case values.Get("range") != "":
		return p.T(View{}.ChoiceLabel("range", values.Get("range")))
	case days == "1":
		return p.T("Latest day")
	default:
		return p.T("Last %s days", days)
	}
}

// SavedRow is a line of the list of saved reports.
type SavedRow struct {
	*workspace.Saved
	Title, Kind, Dates string
	On, NotOn          []*workspace.Dashboard
}

// SavedRows lists the saved reports by name.
func (p *Page) SavedRows(w *workspace.Workspace) (rows []SavedRow) {
	for _, saved := range w.Reports {
		row := SavedRow{Saved: saved, Title: p.NameOf(saved.Named), Kind: saved.Report}
		if r := reports.Find(saved.Report); r != nil {
			row.Kind, row.Dates = p.T(r.Title), p.rangeOf(r, saved.Values())
		}
		for _, dashboard := range w.Dashboards {
			if dashboard.Shows(saved.ID) {
				row.On = append(row.On, dashboard)
			} else {
				row.NotOn = append(row.NotOn, dashboard)
			}
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b SavedRow) int {
		return cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title))
	})
	return rows
}
