package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/catalog"
)

func callTool(s *servertest.Server, key, tool, arguments string, headers ...string) servertest.Response {
	return s.Do(http.MethodPost, "/mcp",
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":`+arguments+`}}`,
		append(headers, "Authorization", "Bearer "+key, "Content-Type", "application/json",
			"Accept", "application/json, text/event-stream")...)
}

func TestMCPAnswersAReadKeyAboutItsOwnProject(t *testing.T) {
	t.Parallel()
	s, other := servertest.Start(t, threeDays()...), servertest.Start(t, secretEvent())
	key := newKey(t, s.Project, catalog.ReadScope)
	const question = `{"report":"active","parameters":{"days":2}}`

	answer := callTool(s.Visitor(), key, "run_report", question, "Host", "stats.example.com") // as through a proxy
	assert.Contains(t, answer.Body, `[[\"2025-06-14\",2,1,true],[\"2025-06-15\",2,0,false]]`)
	assert.Contains(t, answer.Body, "http://stats.example.com/p/"+s.Project.Name+"/active?")
	assert.Empty(t, answer.Header.Get("Mcp-Session-Id"))

	assert.NotContains(t, callTool(s, key, "describe_project", `{}`).Body, secret)
	assert.Contains(t, callTool(s, newKey(t, other.Project, catalog.ReadScope), "describe_project", `{}`).Body, secret)
	assert.Contains(t, callTool(s, key, "run_trends", `{"project":"`+other.Project.Name+`"}`).Body, "unknown parameter")

	cookieOnly := callTool(s, "", "run_report", question)
	assert.Equal(t, http.StatusUnauthorized, cookieOnly.Status)
	assert.Contains(t, cookieOnly.Body, "Send a read key")
	assert.Equal(t, http.StatusForbidden, callTool(s, newKey(t, s.Project, catalog.WriteScope), "run_report", question).Status)
	assert.Equal(t, http.StatusMethodNotAllowed, s.Do(http.MethodGet, "/mcp", "", "Authorization", "Bearer "+key).Status)

	keys, err := s.Project.Keys().List(t.Context())
	assert.NoError(t, err)
	for _, listed := range keys {
		s.Post("/p/{project}/settings/keys/"+listed.ID+"/revoke", nil)
	}
	assert.Equal(t, http.StatusUnauthorized, callTool(s, key, "run_report", question).Status)
}
