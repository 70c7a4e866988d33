package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/lookup"
	"footfall/store/storetest"
)

func TestLookupCommands(t *testing.T) {
	data, file := storetest.Data(t), filepath.Join(t.TempDir(), "plans.csv")
	s := storetest.Open(t, data)
	t.Cleanup(func() { globalFlags.data = "" })
	run := func(args ...string) error {
		root := rootCommand()
		root.SetArgs(append([]string{"--data", data, "lookup"}, args...))
		return root.ExecuteContext(t.Context())
	}
	require.NoError(t, os.WriteFile(file, []byte("price;plan\n20;pro\n20;team\n"), 0o600))
	require.EqualError(t, run("load", "plan", file, "--on", "prop.plan"),
		file+`: line 3: the key "20" is repeated from line 2; nothing was changed`)
	require.NoError(t, run("load", "plan", file, "--on", "prop.plan", "--key", "plan"))
	require.NoError(t, run("list"))

	project, err := s.Project(t.Context(), "default")
	require.NoError(t, err)
	tables, err := lookup.Loaded(t.Context(), project)
	require.NoError(t, err)
	require.Equal(t, []lookup.Column{{Name: "price", Type: "number"}}, tables[0].Columns)

	require.ErrorContains(t, run("delete", "plan"), "add --yes")
	require.NoError(t, run("delete", "plan", "--yes"))
	require.ErrorContains(t, run("delete", "plan", "--yes"), `lookup table "plan"`)
}
