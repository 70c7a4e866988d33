package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/alert"
	"footfall/calendar"
	"footfall/channel"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/trends"
	"footfall/store/catalog"
	"footfall/store/dictionary"
)

// alertStarts are the figures that the page offers, if the menu has their report. Any other begins on its report's
// page.
var alertStarts = []struct{ Title, Report, Figure string }{
	{Title: "Active users", Report: "active", Figure: "active_users"},
	{Title: "New users", Report: "active", Figure: "new_users"},
	{Title: "An event's trend", Report: "trends"},
	{Title: "A funnel's conversion", Report: "funnel"},
	{Title: "Paid revenue", Report: "orders", Figure: "paid_amount"},
}

// Alerts is the data of the alerts page.
type Alerts struct {
	*Page
	*alert.Board
	EventNames catalog.EventNames
	Metrics    dictionary.Definitions[*dictionary.SavedMetric]
	Channels   channel.Channels
}

// Starts lists the ways to begin an alert on a figure.
func (a Alerts) Starts() (options []Option) {
	for _, start := range alertStarts {
		if a.InMenu(start.Report) {
			options = append(options, Option{
				Label: a.T(start.Title), URL: a.alertURL("new", start.Report, nil, start.Figure),
			})
		}
	}
	for _, saved := range a.Metrics {
		options = append(options, Option{
			Label: saved.Name, URL: a.alertURL("new", "trends", url.Values{"saved": {saved.Name}}, "value"),
		})
	}
	return options
}

func (p *Page) alertURL(id, name string, values url.Values, figure string) string {
	return WithQuery(p.ProjectURL("/alerts/"+id+"/on/"+name), Changed(values, "figure", figure))
}

// AlertRow is a line of the list of alerts.
type AlertRow struct {
	*alert.Alert
	When, Narrowed, Latest, SentTo string
	// Status is translated, and Tone is "good", "bad" or empty.
	Status, Tone       string
	EditURL, ReportURL string
}

// Rows describes each alert.
func (a Alerts) Rows() (rows []AlertRow) {
	for _, one := range a.Alerts {
		row := AlertRow{
			Alert: one, When: a.AlertWords().Rule(one.Rule), Narrowed: a.AlertWords().narrowing(one.Rule, a.EventNames),
			EditURL: a.ProjectURL("/alerts/" + one.ID + "/quiet"),
		}
		if r, values := reports.Find(one.Rule.Report), one.Rule.Values(); r != nil {
			row.EditURL, row.ReportURL = a.alertURL(one.ID, r.Name, values, ""),
				WithQuery(a.ProjectURL("/"+r.Name), values)
		}
		if names := a.Channels.For(one.Channels).Names(); names != nil {
			row.SentTo = a.T("To %s", strings.Join(names, a.T(", ")))
		} else if len(a.Channels) > 0 {
			row.SentTo = a.T("To no channel")
		}
		switch state := one.State; {
		case one.Paused:
			row.Status = a.T("Paused")
		case state.Problem != "":
			row.Status, row.Tone, row.Latest = a.T("Cannot check"), "bad", a.T(state.Problem)
		case !state.Checked:
			row.Status, row.Latest = a.T("Waiting"),
				a.T("There is nothing to judge yet. Alerts are checked once a minute.")
		default:
			row.Status, row.Tone, row.Latest = a.T("Normal"), "good",
				a.AlertWords().reading(one.Rule, state.Reading, state.Firing, a.Project.Location)
			if state.Firing {
				row.Status, row.Tone = a.T("Firing"), "bad"
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// History lists the messages, the latest first.
func (a Alerts) History() []*alert.Message {
	history := slices.Clone(a.Messages)
	slices.Reverse(history)
	return history
}

// AlertURL begins an alert on this view, or is empty if the caller cannot or the view has no daily figure.
func (r *ReportPage) AlertURL() string {
	if !r.CanEdit || r.Table == nil || alert.Figures(r.Report, r.Table, r.Values) == nil {
		return ""
	}
	return r.alertURL("new", r.Report.Name, alert.Daily(r.Params), "")
}

// AlertForm is the data of the page that sets up an alert.
type AlertForm struct {
	// Preview shows the figure's recent days, under the controls that narrow it. It is nil for a quiet source.
	Preview *ReportPage
	// Alert is the one that is edited, or a new one whose id is "new".
	Alert    *alert.Alert
	Columns  []report.Column
	Sources  []string
	Channels channel.Channels
	Query    string
	// Day is the latest complete day, whose figures the result shows.
	Day calendar.Day

	unnamed bool
}

// NewAlertForm prepares a report's page for an alert. Running the result fills in the form.
func (p *Page) NewAlertForm(
	ctx context.Context, a *alert.Alert, r *report.Report, values url.Values,
) (*AlertForm, error) {
	figure, state := values.Get("figure"), Changed(alert.Daily(values), "figure", "")
	result, err := p.NewReportPage(ctx, r, Changed(state, "interval", string(query.Daily), "compare", "none"))
	if err != nil {
		return nil, err
	}
	if figure != "" {
		a.Rule.Column = figure
	}
	if trends.Divides(state) && !trends.Divides(result.Params) { // the page has made a formula of per
		a.Rule.Column = trends.WrittenOut(a.Rule.Column)
		state, figure = alert.Daily(result.Params), a.Rule.Column
	}
	result.Here, result.Params = p.alertURL(a.ID, r.Name, nil, ""), Changed(state, "figure", figure)
	result.View.Hidden = slices.Concat(result.View.Hidden, []string{"cumulative", "top", "segment", "bins", "by_step", "chart"})
	result.View.Figures, result.View.More = nil, nil
	if result.View.ChartsWholeRange {
		result.View.Chart = nil
	}
	form := &AlertForm{Preview: result, Alert: a, Query: alert.Daily(result.Values).Encode(), unnamed: a.Name == ""}
	a.Name = cmp.Or(a.Name, result.suggestedName())
	return form, nil
}

// Run answers the report, and learns from it which figures there are.
func (f *AlertForm) Run(ctx context.Context) error {
	r := f.Preview
	if err := r.Run(ctx); err != nil || r.Table == nil {
		return err
	}
	if f.Columns = alert.Figures(r.Report, r.Table, r.Values); f.Columns == nil {
		return nil
	}
	latest, err := alert.Rule{Report: r.Report.Name, Query: f.Query}.Latest(ctx, r.Project, r.Now)
	if err != nil {
		return err
	}
	f.Day = latest.Meta.To
	if formula := trends.Numbered("formula", 0); f.Alert.Rule.Column == "" && r.Table.Index(formula) >= 0 {
		f.Alert.Rule.Column = formula // which is what the chart shows
	}
	for _, column := range f.Columns {
		r.Figures = append(r.Figures, r.NewFigure(column, alert.FigureIn(latest, column.Name), nil))
		if column.Name != f.Alert.Rule.Column {
			continue
		}
		f.Alert.Rule.Type = column.Type // a saved metric's format may have changed
		if f.unnamed && f.Alert.Name == r.T(r.Report.Title) {
			f.Alert.Name = r.T(column.Label)
		}
	}
	return nil
}

// Threshold is the rule's threshold as people type it: a rate in per cent.
func (f *AlertForm) Threshold() string {
	rule := f.Alert.Rule
	switch {
	case rule.Kind.Relative():
		return ""
	case rule.Type == report.Rate:
		return decimal.NewFromFloat(rule.Threshold).Shift(2).String()
	}
	return decimal.NewFromFloat(rule.Threshold).String()
}
