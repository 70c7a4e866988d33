package main

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/store"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestUserCommandsManageAnAccountFromCreationToRemoval(t *testing.T) {
	data := storetest.Data(t)
	installation := storetest.Open(t, data)
	_, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	try := func(line string) (string, error) {
		var out strings.Builder
		root := rootCommand()
		root.SetOut(&out)
		root.SetArgs(append(strings.Fields(line), "--data", data))
		err := root.ExecuteContext(t.Context())
		return strings.Join(strings.Fields(out.String()), " "), err
	}
	run := func(line string) string {
		out, err := try(line)
		require.NoError(t, err, line)
		return out
	}

	link := run("user create Ann@Example.com --name Ann")
	grant, err := account.Open(installation).Accept(t.Context(), path.Base(link), account.Details{Password: "a long password"})
	require.NoError(t, err)
	run("user role ann@example.com Editor --project shop")
	run("user admin ann@example.com on")
	assert.Equal(t, "email name admin roles ann@example.com Ann true shop:editor", run("user list"))

	for line, cause := range map[string]string{
		"user create ann@example.com":            "already an account",
		"user role ann@example.com boss -p shop": "viewer, editor or admin",
		"user role ann@example.com":              "write footfall user role EMAIL viewer|editor|admin|none",
		"user reset bob@example.com":             "no such account",
		"user admin ann@example.com off":         "last administrator",
		"user remove ann@example.com":            "last administrator",
		"user delete ann@example.com":            `unknown command "delete"`,
	} {
		_, err := try(line)
		assert.ErrorContains(t, err, cause, line)
	}

	assert.NotEqual(t, link, run("user reset ann@example.com"))
	signedIn, err := account.Open(installation).BySession(t.Context(), grant.Session)
	require.NoError(t, err)
	assert.Nil(t, signedIn)

	run("user create bob@example.com --name Bob --admin")
	run("user remove ann@example.com")
	assert.Equal(t, "email name admin roles bob@example.com Bob true", run("user list"))
}
