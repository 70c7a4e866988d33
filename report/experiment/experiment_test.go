package experiment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/report"
	"footfall/report/experiment"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func summaryOf(table *report.Table) experiment.Summary {
	return table.Meta.Extra[experiment.SummaryKey].(experiment.Summary)
}

// tenDays has 200 newcomers a day, half in each variant. 20% of old buy and 30% of new, half of each share, and
// all but 5% read.
func tenDays(t *testing.T) *store.Project {
	var events []schema.Event
	for n := range 2000 {
		at := storetest.At("2025-03-01 10:00:00").AddDate(0, 0, n/200)
		e := schema.Event{User: fmt.Sprint("u", n), Name: "seen", Time: at, OS: []string{"old", "new"}[n%2]}
		events = append(events, e)
		for name, does := range map[string]bool{"buy": n/2%10 < 2+n%2, "share": n/2%2 == 0, "read": n/2%20 > 0, "rare": n < 4} {
			if does {
				events = append(events, schema.Event{User: e.User, Name: name, Time: at.Add(time.Hour)})
			}
		}
	}
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, events...)
	return project
}

func TestVerdicts(t *testing.T) {
	project := tenDays(t)
	ask := func(question string) *report.Table {
		return reporttest.Run(t, project, "experiment", strings.Fields("exposure=seen variant=os "+question)...)
	}
	for question, want := range map[string]string{
		"event=buy":                     "old,1000,0.2,null,null new,1000,0.3,0.5,higher",
		"event=buy control=new":         "new,1000,0.3,null,null old,1000,0.2,-0.3333333333,lower",
		"event=share":                   "old,1000,0.5,null,null new,1000,0.5,0,unclear",
		"event=read":                    "old,1000,0.95,null,null new,1000,0.95,0,similar",
		"event=rare":                    "old,1000,0.002,null,null new,1000,0.002,0,too_few",
		"event=buy window=30m":          "old,1000,0,null,null new,1000,0,null,too_few",
		"event=buy split=new:40,old:60": "old,1000,0.2,null,null new,1000,0.3,0.5,uneven_split",
		"event=buy split=1,1,1":         "old,1000,0.2,null,null new,1000,0.3,0.5,uneven_split",
		"event=buy filter=os:eq:new":    "new,1000,0.3,null,null",
		"event=buy control=odl":         "odl,0,null,null,null new,1000,0.3,null,too_few old,1000,0.2,null,too_few",
		"event=buy to=2025-02-01":       "",
	} {
		assert.Equal(t, want, strings.Join(reporttest.Rows(t, ask(question), "variant,units,mean,lift,verdict"), " "), question)
	}

	// The standard error is 4.47% of the mean. (1.96 + 0.84)² × 4.47² / 10² makes 3,143 units, at 200 a day.
	assert.Equal(t, "3143,6", reporttest.Rows(t, ask("event=share test=fixed"), "units_needed,more_days")[1])
	assert.Equal(t, "0", reporttest.Rows(t, ask("event=share effect=50"), "more_days")[1])
	assert.Equal(t, []string{"buy", "buy", "buy (B)", "buy (B)"}, reporttest.Rows(t, ask("event=buy event2=buy"), "goal"))

	for question, want := range map[string]string{
		"exposure=seen":                         "variant: needs the field",
		"experiment=x":                          "experiment: no experiment was found",
		"experiment=x variant=os":               "experiment: cannot be given together",
		"variant=user":                          "variant: has more than 20 values",
		"variant=os measure=avg":                `measure: "avg" is not one of users, events, sum`,
		"variant=os split=50":                   "split: needs a weight for each of the 2 variants",
		"variant=os split=old:1,new:NaN":        `split: "new:NaN" is not a weight`,
		"variant=os event=buy compare=previous": "compare: unknown parameter",
	} {
		_, err := reporttest.Try(t, project, "experiment", strings.Fields(question)...)
		assert.ErrorContains(t, err, want, question)
	}
}

// Each line takes a user, an experiment and a variant.
var vendorLines = map[string]string{
	"posthog": `{"event":"$feature_flag_called","distinct_id":%q,"timestamp":"2025-03-02T10:00:00Z",` +
		`"properties":{"$lib":"web","$feature_flag":%q,"$feature_flag_response":%q}}`,
	"mixpanel": `{"event":"$experiment_started","properties":{"time":1740909600,"distinct_id":%q,` +
		`"Experiment name":%q,"Variant name":%q}}`,
	"amplitude": `{"event_type":"$exposure","event_time":"2025-03-02 10:00:00.000000","user_id":%q,` +
		`"event_properties":{"flag_key":%q,"variant":%q}}`,
	"amplitude-export": `{"event_type":"[Experiment] Exposure","event_time":"2025-03-02 10:00:00.000000","user_id":%q,` +
		`"event_properties":{"[Experiment] Flag Key":%q,"[Experiment] Variant":%q}}`,
	"segment": `{"type":"track","event":"Experiment Viewed","timestamp":"2025-03-02T10:00:00Z","userId":%q,` +
		`"properties":{"experiment_id":"e1","experiment_name":%q,"variation_id":"v","variation_name":%q}}`,
}

func TestExperimentsAreFoundInTheVendorsEvents(t *testing.T) {
	project, folder := storetest.Project(t, "UTC"), t.TempDir()
	for vendor, line := range vendorLines {
		var text string
		for n, variant := range []string{"control", "control", "b", "false"} {
			text += fmt.Sprintf(line+"\n", fmt.Sprint(vendor, n), strings.TrimSuffix(vendor, "-export"), variant)
		}
		text += fmt.Sprintf(line+"\n", vendor+"0", "rolled-out", "true")
		text += fmt.Sprintf(line+"\n", vendor+"0", "a-switch", fmt.Sprint(vendor == "posthog"))
		path := filepath.Join(folder, vendor+".jsonl")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := etl.Load(t.Context(), project, []string{path}, etl.Options{})
		require.NoError(t, err)
	}
	all, err := experiment.List(t.Context(), report.Request{Project: project, Now: reporttest.Now})
	require.NoError(t, err)
	var found []string
	for _, f := range all {
		found = append(found, fmt.Sprint(f.Name, f.Variants, f.First))
	}
	assert.Equal(t, []string{
		"amplitude[b control] 2025-03-02", "mixpanel[b control] 2025-03-02", "posthog[b control] 2025-03-02",
		"segment[b control] 2025-03-02", "a-switch[false true] 2025-03-02",
	}, found)
	for name, want := range map[string][]string{
		"posthog": {"control,2,0", "b,1,0"}, "mixpanel": {"control,2,0", "b,1,0"}, "segment": {"control,2,0", "b,1,0"},
		"amplitude": {"control,4,0", "b,2,0"}, "a-switch": {"false,4,0", "true,1,0"},
	} {
		table := reporttest.Run(t, project, "experiment", "experiment="+name)
		assert.Equal(t, want, reporttest.Rows(t, table, "variant,units,converted"), name)
	}
	_, err = reporttest.Try(t, project, "experiment", "experiment=rolled-out")
	assert.ErrorContains(t, err, "needs one of amplitude, mixpanel, posthog, segment, a-switch")
}

// viewed is one of Segment's exposures, on a day of March, with pairs of names and values.
func viewed(user string, day int, os string, props ...string) schema.Event {
	at := storetest.At("2025-03-01 10:00:00").AddDate(0, 0, day-1)
	e := schema.Event{User: user, Name: "Experiment Viewed", Time: at, OS: os}
	for pair := range slices.Chunk(props, 2) {
		e.Props = append(e.Props, schema.Prop{Name: pair[0], Value: pair[1]})
	}
	return e
}

func TestFiltersLookAtTheFirstExposureAndHideNoOtherVariant(t *testing.T) {
	saw := func(user string, day int, os, variant string) schema.Event {
		return viewed(user, day, os, "experiment_name", "x", "variation_name", variant)
	}
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, saw("ann", 1, "ios", "a"), saw("bob", 1, "ios", "b"), saw("cy", 1, "ios", "off"),
		saw("both", 1, "ios", "a"), saw("moved", 1, "android", "b"), saw("dan", 2, "android", "a"),
		saw("both", 2, "android", "b"), saw("moved", 2, "ios", "b"),
		schema.Event{User: "ann", Name: "open", Time: storetest.At("2025-05-01 10:00:00")})
	for question, want := range map[string]string{ // without dates, all have the experiment's own
		"test=fixed":           "[a,2 b,2] 1",
		"filter=os:eq:ios":     "[a,1 b,1] 1",
		"filter=os:eq:android": "[a,1 b,1] 0",
		"control=off":          "[off,1 a,2 b,2] 1",
		"days=30":              "[] 0",
	} {
		table := reporttest.Run(t, project, "experiment", "experiment=x", question)
		assert.Equal(t, want, fmt.Sprint(reporttest.Rows(t, table, "variant,units"), summaryOf(table).Mixed), question)
	}
}

func TestEachExposureMayNameItsExperimentInItsOwnWay(t *testing.T) {
	events := []schema.Event{
		viewed("ann", 1, "", "experiment_name", "x", "experiment_id", "e1", "variation_name", "a", "variation_id", "v1"),
		viewed("bob", 1, "", "experimentName", "x", "variationName", "b"),
		viewed("ann", 1, "", "experiment_id", "e2", "variant", "c"),
		viewed("bob", 1, "", "experiment_id", "e2", "variation_id", "d"),
	}
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, events...)
	for name, want := range map[string][]string{"x": {"a,1", "b,1"}, "e2": {"c,1", "d,1"}} {
		table := reporttest.Run(t, project, "experiment", "experiment="+name)
		assert.Equal(t, want, reporttest.Rows(t, table, "variant,units"))
	}
}
