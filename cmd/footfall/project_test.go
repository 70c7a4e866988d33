package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestARefusedSettingLeavesTheOthersAlone(t *testing.T) {
	project := storetest.Project(t, "UTC")
	set, _, err := root.Find([]string{"project", "set"})
	require.NoError(t, err)
	set.SetContext(t.Context())
	require.NoError(t, set.ParseFlags([]string{"--week-start=sunday", "--timezone=Asia/Tokyo", "--keep-days=-1"}))
	require.ErrorContains(t, setProject(set, project), "events are kept for")
	after, err := project.Current(t.Context())
	require.NoError(t, err)
	require.Equal(t, "UTC Monday", after.Timezone+" "+after.WeekStart.String())
}

func TestAMistypedSubcommandFails(t *testing.T) {
	refuseUnknownCommands(root)
	root.SetArgs([]string{"project", "delte", "shop"})
	require.ErrorContains(t, root.Execute(), `unknown command "delte"`)
}
