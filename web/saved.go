package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/report"
	"footfall/workspace"
)

func init() {
	AddToMenu(MenuEntry{Section: TopSection, Position: 10, Title: "Dashboards", Path: "/dashboards", Icon: "dashboard"})
	AddToMenu(MenuEntry{Section: TopSection, Position: 20, Title: "Saved reports", Path: "/saved", Icon: "bookmark"})
	FilterMenu(readForReportActions)
	Funcs["deletion"] = func(address, question string) any { return struct{ Address, Question string }{address, question} }
	Icons["dashboard"] = "M2 2.5h12v11h-12zM2 7h12M7.5 7v6.5"
	Icons["bookmark"] = "M4 2.5h8v11l-4-2.8-4 2.8z"
	Icons["ellipsis"] = "M3.5 7.6v.8M8 7.6v.8M12.5 7.6v.8"
	Icons["grip"] = "M6 3.6v.8M10 3.6v.8M6 7.6v.8M10 7.6v.8M6 11.6v.8M10 11.6v.8"
	Icons["link"] = "M6.7 9.3l2.6-2.6M7.3 4.4l1-1a3 3 0 0 1 4.3 4.3l-1 1M8.7 11.6l-1 1a3 3 0 0 1-4.3-4.3l1-1"
}

// The keys of Page.Extra.
const (
	workspaceKey = "workspace"
	savedKey     = "saved"
	notesKey     = "notes"
	sharedKey    = "shared"
)

// readForReportActions rides on the menu, because a slot's template cannot query.
func readForReportActions(ctx context.Context, p *Page, entries []MenuEntry) (_ []MenuEntry, err error) {
	if _, isReport := p.Data.(*Result); !isReport {
		return entries, nil
	}
	if p.Extra[notesKey], err = workspace.Notes(ctx, p.Project); err == nil && p.CanEdit {
		p.Extra[workspaceKey], err = workspace.Read(ctx, p.Project)
	}
	return entries, err
}

// NameOf translates a name that Footfall gave, and leaves a user's own as it is.
func (l *Locale) NameOf(named workspace.Named) string {
	if named.Preset {
		return l.T(named.Name)
	}
	return named.Name
}

// SavedPath is where a saved report is shown with some parameters, which the reader may go on to change.
func (p *Page) SavedPath(saved *workspace.Saved, values url.Values) string {
	return withQuery("/p/"+p.Project.Name+"/saved/"+saved.ID+"/view", values)
}

// ShowAsSaved keeps the page's controls on a saved report, so that it can be updated.
func (r *Result) ShowAsSaved(saved *workspace.Saved) {
	r.Here, r.Title, r.Extra[savedKey] = r.Site.URL(r.SavedPath(saved, nil)), r.NameOf(saved.Named), saved
}

// SaveForm is the data of the form that saves a report.
type SaveForm struct {
	*Result
	// Saved is the report that is open, or nil.
	Saved       *workspace.Saved
	Dashboards  []*workspace.Dashboard
	Name, Query string
	// Rolling names the range as it will be kept, and is empty for a report without dates.
	Rolling          string
	IsFixed, Changed bool
}

// SaveForm returns nil where the caller cannot save, or there is nothing to.
func (r *Result) SaveForm() *SaveForm {
	w, canEdit := r.Extra[workspaceKey].(*workspace.Workspace)
	if !canEdit || r.Table == nil || r.View.Unlisted {
		return nil
	}
	form := &SaveForm{Result: r, Dashboards: w.Dashboards, Name: r.suggestedName(), Query: changed(r.State, []string{"offset", ""}).Encode()}
	form.Rolling = r.rangeOf(r.Report, workspace.Rolling(r.Values))
	if form.Saved, _ = r.Extra[savedKey].(*workspace.Saved); form.Saved != nil {
		kept := form.Saved.Values()
		form.Name, form.IsFixed, form.Changed = r.Title, kept.Get("to") != "" && r.Get("to") != "", kept.Encode() != form.Query
	}
	return form
}

func (r *Result) suggestedName() string {
	name := r.T(r.Report.Title)
	if events := cmp.Or(strings.Join(r.namesOf(r.List("step")), " → "), strings.Join(r.namesOf(r.List("event")), ", ")); events != "" && len(events) <= 80 {
		name = events
	}
	if by := r.Get("by"); by != "" && by != "none" && !strings.Contains(by, ",") {
		return r.T("%[1]s by %[2]s", name, r.LabelOf(by))
	}
	return name
}

// rangeOf names the dates that some parameters ask of a report. It is empty for a report without dates.
func (l *Locale) rangeOf(r *report.Report, values url.Values) string {
	from, noFrom := calendar.ParseDay(values.Get("from"))
	to, noTo := calendar.ParseDay(values.Get("to"))
	param, _ := r.Param("days")
	_, dated := r.Param("to")
	switch days := cmp.Or(values.Get("days"), views[r.Name].Defaults.Get("days"), param.Default, "1"); {
	case !dated:
		return ""
	case noFrom == nil && noTo == nil:
		return l.Days(from, to)
	case noFrom == nil:
		return l.T("Since %s", l.Day(from))
	case noTo == nil:
		return l.T("Up to %s", l.Day(to))
	case days == "1":
		return l.T("Latest day")
	default:
		return l.T("Last %s days", days)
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
		if r := report.Find(saved.Report); r != nil {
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
	slices.SortStableFunc(rows, func(a, b SavedRow) int { return cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)) })
	return rows
}
