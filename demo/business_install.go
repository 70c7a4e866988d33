package demo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"footfall/calendar"
	"footfall/etl"
	"footfall/query"
	"footfall/store"
	"footfall/store/dictionary"
	"footfall/store/lookup"
	"footfall/workspace"
)

// BusinessProject is the name of the demo's second project, a product that teams subscribe to.
const BusinessProject = "demo-b2b"

const workspaceField = "prop.workspace"

func fillBusiness(ctx context.Context, project *store.Project, folder string, until time.Time) error {
	b, log := simulateBusiness(until), filepath.Join(folder, "business.jsonl")
	if err := cmp.Or(os.MkdirAll(folder, 0o700), writeJSONLines(log, b.events)); err != nil {
		return err
	}
	if _, err := etl.Load(ctx, project, []string{log}, etl.Options{}); err != nil {
		return err
	}
	for name, rows := range map[string][][]string{"company": b.companies, "plan": planTable(), "campaign": campaignTable} {
		if _, err := lookup.ReplaceRows(ctx, project, name, query.PropertyPrefix+rows[0][0], rows); err != nil {
			return err
		}
	}
	return cmp.Or(
		project.Store.UpdateProject(ctx, project.Name, countWorkspaces),
		dictionary.Change(ctx, project, defineBusiness),
		workspace.AddNote(ctx, project, calendar.DayOf(until)-experimentDays+1, "Onboarding checklist experiment"),
		workspace.AddDashboard(ctx, project, businessDashboard, businessTiles...),
		workspace.Change(ctx, project, introduceDashboard))
}

func countWorkspaces(info *store.ProjectInfo) error {
	info.Units = query.UnitNames{{Field: workspaceField, Singular: "workspace", Plural: "workspaces"}}
	info.DefaultUnit = workspaceField
	return nil
}

func defineBusiness(d *dictionary.Dictionary) error {
	paid := dictionary.Selection{Events: []string{"subscription_paid"}}
	where := func(filter string) dictionary.Selection { return dictionary.Selection{Filters: []string{filter}} }
	d.CustomEvents = dictionary.Definitions[*dictionary.CustomEvent]{{
		Named: dictionary.Named{Name: "Collaborated", Description: "Invited a colleague, commented or attached a file."},
		Parts: []dictionary.Selection{{Events: []string{"invite_sent", "comment_added", "file_attached"}}},
	}}
	d.Metrics = dictionary.Definitions[*dictionary.SavedMetric]{{
		Named: dictionary.Named{Name: "Revenue per seat", Description: "First payments over the seats that they bought."},
		Metrics: []dictionary.Metric{
			{Selection: paid, Measure: "sum", Field: "value"}, {Selection: paid, Measure: "sum", Field: "prop.seats"},
		},
		Formula: "A/B", Format: "money",
	}}
	d.Computed = dictionary.Definitions[*dictionary.ComputedProperty]{{
		Named: dictionary.Named{Name: "Company size", Description: "Small is under 25 employees, and large from 150."},
		Groups: []dictionary.Group{
			{Name: "Small", Selection: where("company.employees:lt:25")},
			{Name: "Medium", Selection: where("company.employees:lt:150")},
		},
		Otherwise: "Large",
	}}
	return nil
}

const (
	businessDashboard = "Trial to paid"
	byWorkspace       = "&unit=" + workspaceField
	trialSteps        = "days=90&compare=none&window=30d&step=trial_started&step=subscription_paid"
	payments          = "days=90&compare=none&event=subscription_paid&measure=sum&field=value"
)

var businessTiles = []workspace.Tile{
	{Name: "Trial to paid, by workspace", Report: "funnel", Query: trialSteps + byWorkspace},
	{Name: "Trial to paid, by user", Report: "funnel", Query: trialSteps + "&unit=user"},
	{
		Name: "Trial to paid, by industry", Report: "funnel", Width: workspace.Full,
		Query: trialSteps + "&by=company.industry" + byWorkspace,
	},
	{
		Name: "Onboarding checklist", Report: "experiment", Width: workspace.Full,
		Query: "experiment=" + experimentFlag + "&event=project_created&measure=users" +
			"&event2=subscription_paid&measure2=users&event3=subscription_paid&measure3=sum" + byWorkspace,
	},
	{Name: "What goes with coming back", Report: "drivers", Width: workspace.Full, Query: "unit=user"},
	{Name: "Payments by campaign", Report: "attribution", Width: workspace.Full, Query: "days=90&model=all" + byWorkspace},
	{Name: "First payments by tier", Report: "trends", Query: payments + "&interval=week&by=plan.tier"},
	{
		Name: "Workspaces that collaborate, by company size", Report: "trends",
		Query: "days=90&compare=none&interval=week&event=Collaborated&measure=users&by=computed.Company+size" + byWorkspace,
	},
	{Name: "Revenue per seat", Report: "trends", Query: "days=90&compare=none&interval=week&saved=Revenue+per+seat"},
	{
		Name: "Visits from campaigns, by owner", Report: "trends", Show: "ranking",
		Query: "days=90&compare=none&interval=none&sort=-value&by=campaign.owner&filter=campaign.owner:set",
	},
}

const introduction = "One person starts the trial, and often a colleague pays. A funnel **by user** misses those " +
	"teams, so this project counts **workspaces**.\n\nIndustries, tiers and owners are in no event. They come from " +
	"the lookup tables `company`, `plan` and `campaign`."

// introduceDashboard puts a text card first. It is safe to repeat.
func introduceDashboard(w *workspace.Workspace) error {
	for _, dashboard := range w.Dashboards {
		if dashboard.Name == businessDashboard && dashboard.Panels[0].Card == nil {
			card, err := dashboard.AddCard("Why count workspaces?", introduction)
			if err != nil {
				return err
			}
			dashboard.Arrange([]string{card.ID()})
		}
	}
	return nil
}
