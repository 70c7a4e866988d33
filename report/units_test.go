package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

// In w1 one person starts the trial and a colleague pays.
func workspaces(t *testing.T) *store.Project {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for i, line := range []string{
		"ann 01 10:00 trial w1", "cy 01 11:00 trial w2", "di 01 12:00 trial w2", "di 01 12:10 open w2",
		"bob 02 10:00 pay w1", "ann 02 11:00 open w3", "ann 02 15:00 open w3", "ed 02 12:00 open -",
		"ed 02 13:00 $exposure w4",
	} {
		f := strings.Fields(line)
		e := schema.Event{
			User: f[0], Time: storetest.At("2025-03-" + f[1] + " " + f[2] + ":00"), Name: f[3], Seq: uint64(i + 1),
			Props: []schema.Prop{{Name: "tags", Value: `["a"]`}},
		}
		if f[4] != "-" {
			e.Props = append(e.Props, schema.Prop{Name: "workspace", Value: f[4]})
		}
		events = append(events, e)
	}
	storetest.Insert(t, project, events...)
	return project
}

func TestCountingByAField(t *testing.T) {
	project := workspaces(t)
	_, err := segments.Of(project).Create(t.Context(), "paying",
		&segments.Rule{Unit: "prop.workspace", Actions: []segments.Action{{Event: "pay", Times: 1}}}, nil)
	require.NoError(t, err)
	for question, want := range map[string]string{
		"funnel users step=trial step=pay window=7d":                     "3 0",
		"funnel users step=trial step=pay window=7d unit=user":           "3 0",
		"funnel users step=trial step=pay window=7d unit=prop.workspace": "2 1",
		"active active_users,new_users unit=prop.workspace":              "2,2 2,1",
		"active active_users,new_users unit=visit":                       "3,3 4,4",
		"funnel users step=trial step=open unit=visit":                   "3 1",
		"trends value unit=prop.workspace":                               "4 4",
		"trends value measure=sessions unit=prop.workspace":              "3 3",
		"trends value filter=segment:eq:paying":                          "1 1",
		"active active_users filter=segment:ne:paying":                   "2 2",
		"active active_users filter=segment:eq:paying unit=visit":        "1 1",
		"trends value measure=sessions filter=segment:eq:paying":         "1 1",
		"active active_users segment=event:eq:pay unit=prop.workspace":   "1 1",
		"people user filter=segment:eq:paying sort=user":                 "ann bob",
	} {
		args := strings.Fields(question)
		if args[0] != "people" {
			args = append(args, "days=2")
		}
		got := reporttest.Rows(t, reporttest.Run(t, project, args[0], args[2:]...), args[1])
		assert.Equal(t, want, strings.Join(got, " "), question)
	}

	_, err = reporttest.Try(t, project, "active", "unit=prop.tags")
	assert.ErrorContains(t, err, "unit: prop.tags is a list")
	_, err = reporttest.Try(t, project, "active", "unit=workspace")
	assert.ErrorContains(t, err, `unit: unknown field "workspace"`)
	text, err := json.Marshal(reporttest.Run(t, project, "active", "unit=prop.workspace"))
	require.NoError(t, err)
	assert.Contains(t, string(text), `"label":"Active workspaces"`)
	assert.Contains(t, string(text), `"unit":{"field":"prop.workspace","singular":"workspace","plural":"workspaces"}`)
}
