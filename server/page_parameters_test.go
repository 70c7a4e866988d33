package server_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
)

func TestPageParametersAreASetting(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	save := func(text string) int {
		return s.Post("/p/"+s.Project.Name+"/settings/project/pages", url.Values{"page_parameters": {text}}).Status
	}
	assert.Equal(t, http.StatusOK, save(" id, tab id"))
	assert.Equal(t, http.StatusBadRequest, save("id=7"))
	project, err := s.Store.Project(t.Context(), s.Project.Name)
	require.NoError(t, err)
	assert.Equal(t, []string{"id", "tab"}, project.PageParameters)
	assert.Contains(t, s.Get("/p/"+s.Project.Name+"/settings/project"), `value="id, tab"`)
}
