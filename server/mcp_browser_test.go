//go:build browser

package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestBrowserMCPClientOverHTTP(t *testing.T) {
	s := servertest.Start(t, threeDays()...)
	require.Equal(t, strings.Repeat(`[7,"open",["ios","android"],[["2025-06-14",2,true]],7,[],true]`+"\n", 2),
		runNode(t, "mcp.mjs", s.URL+"/mcp", newKey(t, s.Project, catalog.ReadScope)))
}

func TestBrowserOpenAPIDescribesRealAnswers(t *testing.T) {
	const api = "/api/v1/projects/{project}/"
	s := servertest.Start(t, append(append(threeDays(), spenders()...), schema.Event{
		Time: storetest.At("2025-06-14 11:00:00"), User: "ann", Name: "open", Props: []schema.Prop{{Name: "workspace", Value: "w0"}},
	})...)
	defineUsual(t, s)
	leaveOut(t, s, "Staff", "filter=user:eq:bob")
	require.Equal(t, http.StatusOK, s.Do(http.MethodPut, api+"lookups/company?on=prop.workspace", companiesFile).Status)
	needs := map[string]string{
		"funnel": "step=open&step=buy", "drop-off": "step=open&step=buy", "timeline": "user=ann",
		"unit": "field=prop.workspace&id=w0", "experiment": "exposure=open&variant=os&event=buy", "attribution": "event=buy",
	}
	paths := []string{
		"dictionary", "dictionary/events", "lookups", "properties", "segments", "reports/trends/fields",
		"reports/trends/values?for=event", "reports/active.json", "reports/active?days=many",
		"reports/active?compare=previous&limit=1&unit=prop.workspace", "reports/trends?format=money&measure=sum",
		"reports/funnel?step=open&step=buy&segment=all&segment=Staff&compare=previous&against=period",
	}
	for _, r := range reports.All() {
		paths = append(paths, "reports/"+r.Name+"?"+needs[r.Name])
	}
	args := []string{s.URL, newKey(t, s.Project, catalog.ReadScope), "/api/v1/projects"}
	for _, path := range paths {
		args = append(args, strings.TrimPrefix(s.Link(api+path), s.URL))
	}
	require.Contains(t, s.Get(api+"reports/active"), `"left_out":"Staff"`)
	require.Empty(t, runNode(t, "openapi.mjs", args...))
}
