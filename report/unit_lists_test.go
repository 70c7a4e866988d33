package report_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/dictionary"
	"footfall/store/lookup/lookuptest"
	"footfall/store/segments"
	"footfall/store/storetest"
)

func TestUnitsAreListedAndDescribed(t *testing.T) {
	project := workspaces(t)
	lookuptest.Load(t, project, "company", "prop.workspace", []string{"id", "plan", "seats"},
		[]string{"w1", "team", "10"}, []string{"w2", "free", "9"}, []string{"w3", "team", "100"})
	require.NoError(t, dictionary.Change(t.Context(), project, func(d *dictionary.Dictionary) error {
		parts := []dictionary.Selection{{Events: []string{"trial", "pay"}}}
		require.NoError(t, d.CustomEvents.Put("", &dictionary.CustomEvent{Named: dictionary.Named{Name: "Buying"}, Parts: parts}))
		metrics := []dictionary.Metric{{Measure: "users", Selection: dictionary.Selection{Events: []string{"Buying"}}}}
		return d.Metrics.Put("", &dictionary.SavedMetric{Named: dictionary.Named{Name: "Buyers"}, Metrics: metrics})
	}))
	converted := url.Values{
		"of": {"funnel"}, "query": {"step=trial&step=pay&window=7d&unit=prop.workspace"}, "count": {"users"},
		"at": {"step:eq:2"},
	}
	members, err := people.Finder(reports.Find).Members(t.Context(),
		report.Request{Project: project, Values: converted, Now: reporttest.Now})
	require.NoError(t, err)
	_, err = segments.Of(project).CreateOf(t.Context(), "converted", nil, members)
	require.NoError(t, err)

	const all, active = " unit=prop.workspace", " of=active query=unit=prop.workspace&interval=none count=active_users"
	for question, want := range map[string]string{
		"people unit,active_days,members,company.plan" + all:                    "w1,2,2,team w3,1,1,team w2,1,2,free",
		"people unit sort=company.seats" + all:                                  "w2 w1 w3",
		"people unit,event columns=event q=FREE" + all:                          "w2,trial",
		"people unit,active_days,last_day q=w4" + all:                           "w4,0,2025-03-02",
		"people unit filter=event:eq:open sort=unit" + all:                      "w2 w3",
		"people unit filter=segment:eq:converted" + all:                         "w1",
		"people user filter=segment:eq:converted sort=user":                     "ann bob",
		"people unit,members unit=company.plan sort=unit":                       "free,2 team,2",
		"people unit filter=company.plan:eq:team" + active:                      "w1 w3",
		"people unit filter=segment:ne:converted q=w" + active:                  "w3 w2",
		"unit user,event field=prop.workspace id=w2":                            "di,open di,trial cy,trial",
		"unit user field=prop.workspace id=w1 limit=1":                          "bob",
		"unit user field=prop.workspace id=w1 to=2025-03-01":                    "ann",
		"unit user field=company.plan id=team sort=time":                        "ann bob ann ann",
		"trends value saved=Buyers interval=none" + all:                         "2",
		"trends value measure=users event=Buying days=2" + all:                  "2 1",
		"active company.plan,active_users by=company.plan interval=none" + all:  "team,2 free,1",
		"active active_users filter=company.seats:gte:10 days=2" + all:          "1 2",
		"active active_users,new_users unit=company.plan days=2":                "2,2 1,0",
		"active active_users segment=converted segment=all interval=none" + all: "1 3",
	} {
		args := strings.Fields(question)
		got := reporttest.Rows(t, reporttest.Run(t, project, args[0], args[2:]...), args[1])
		assert.Equal(t, want, strings.Join(got, " "), question)
	}
	unit := reporttest.Run(t, project, "unit", "field=prop.workspace", "id=w1").Meta.Extra["unit"].(*people.Unit)
	assert.Equal(t, map[string]string{"company.plan": "team", "company.seats": "10"}, unit.Properties)
	assert.Equal(t, []int64{2, 2}, []int64{unit.ActiveDays, unit.Members})
	_, err = reporttest.Try(t, project, "unit", "field=prop.workspace", "id=w9")
	assert.ErrorContains(t, err, `id: no event has the value "w9" in prop.workspace`)
}

func TestEveryCountOfUnitsOpensAsManyUnits(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, colleagues(2)...)
	opened := 0
	for i, question := range unitQuestions {
		if strings.Contains(question, "payers") || strings.Contains(question, "measure=sum") ||
			strings.Contains(question, "first=true") {
			continue
		}
		unit := []string{"prop.workspace", "prop.team", "account"}[i%3]
		args := strings.Fields(question + " from=2025-03-12 to=2025-03-22 unit=" + unit)
		table := reporttest.Run(t, project, args[0], args[1:]...)
		for at, column := range table.Columns {
			row := table.Rows[len(table.Rows)/2]
			count, isCount := row[at].(int64)
			if !isCount || !table.Report.CountsPeople(table.Asked, column.Name, table.KeysOf(row)) {
				continue
			}
			list, err := reports.Find("people").Answer(t.Context(), report.Request{
				Project: project, Values: reporttest.PeopleOf(table, column.Name, row), Now: reporttest.Now,
			})
			require.NoError(t, err, args)
			assert.Len(t, list.Rows, int(max(count, -count)), "%s of %s", column.Name, args)
			opened++
		}
	}
	assert.Greater(t, opened, 40)
}
