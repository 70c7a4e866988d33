package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/workspace"
)

const companiesFile = "workspace,plan,seats,contact\nw0,pro,12,a@example.com\nw1,<b>free</b>,3,b@example.com\n"

// withFourWorkspaces has ten users in each of the workspaces w0 to w3.
func withFourWorkspaces(t *testing.T) *servertest.Server {
	events := make([]schema.Event, 40)
	for i := range events {
		events[i] = schema.Event{
			Time: storetest.At("2025-03-01 10:00:00"), User: fmt.Sprint("user-", i), Name: "open",
			Props: []schema.Prop{{Name: "workspace", Value: fmt.Sprint("w", i%4)}},
		}
	}
	return servertest.Start(t, events...)
}

func TestLookupAPI(t *testing.T) {
	t.Parallel()
	const api = "/api/v1/projects/{project}"
	s, table := withFourWorkspaces(t), api+"/lookups/company"
	assert.Equal(t, http.StatusForbidden, s.As(account.Viewer).Do(http.MethodPut, table+"?on=user", companiesFile).Status)
	loaded := s.Do(http.MethodPut, table+"?on=prop.workspace", companiesFile)
	require.Equal(t, http.StatusOK, loaded.Status, loaded.Body)
	assert.Contains(t, loaded.Body, `"matches":{"all":40,"found":20,"keyed":40,"missing":["w2","w3"]}`)

	refused := s.Do(http.MethodPut, table, companiesFile+"w1,team,1,\n")
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.Body, `line 4: the key \"w1\" is repeated from line 3`)
	assert.JSONEq(t, "["+loaded.Body+"]", s.Get(api+"/lookups"))

	assert.Contains(t, s.Get(api+"/reports/trends/fields"),
		`"value":"company.seats","label":"company.seats","type":"number","dimension":false,"group":"Lookup properties"`)
	assert.Contains(t, s.Get(api+"/reports/trends/values?for=company.plan&q=PR"), `{"value":"pro","count":10}`)
	assert.Contains(t, s.Get("/p/{project}/dictionary/properties"), "From a lookup table, joined on prop.workspace")
	assert.Contains(t, s.Get("/api/v1/openapi.json"), `"operationId":"loadLookup"`)

	require.NoError(t, workspace.AddDashboard(t.Context(), s.Project, "Sales",
		workspace.Tile{Name: "Plans", Report: "trends", Query: "by=company.plan"}))
	assert.Equal(t, http.StatusConflict, s.Do(http.MethodDelete, table, "").Status)
	assert.Contains(t, s.Get("/p/{project}/lookups/entry?name=company"), "cannot be deleted while these use it")

	require.Equal(t, http.StatusOK, s.Do(http.MethodPut, api+"/lookups/other?on=item", companiesFile).Status)
	assert.Equal(t, http.StatusOK, s.Do(http.MethodDelete, api+"/lookups/other", "").Status)
	assert.Equal(t, http.StatusNotFound, s.Do(http.MethodDelete, api+"/lookups/other", "").Status)
}

func TestStrangersGetOnlyTotalsFromLookups(t *testing.T) {
	t.Parallel()
	const api = "/api/v1/projects/{project}"
	s := withFourWorkspaces(t)
	require.Equal(t, http.StatusOK, s.Do(http.MethodPut, api+"/lookups/company?on=prop.workspace", companiesFile).Status)
	require.NoError(t, s.Project.Store.SetPublic(t.Context(), s.Project.Name, true))
	visitor := s.Visitor()
	assert.Contains(t, visitor.Get(api+"/reports/trends?by=company.plan"), `"company.plan":"pro"`)
	for _, path := range []string{
		api + "/reports/trends?by=company.contact", api + "/reports/trends/values?for=company.contact",
		api + "/reports/trends?filter=company.contact:starts_with:a",
	} {
		assert.Equal(t, http.StatusForbidden, visitor.Do(http.MethodGet, path, "").Status, path)
	}
	assert.Equal(t, http.StatusUnauthorized, visitor.Do(http.MethodGet, api+"/lookups", "").Status)
	assert.NotContains(t, visitor.Do(http.MethodGet, "/p/{project}/lookups/entry?name=company", "").Body, "a@example.com")
}
