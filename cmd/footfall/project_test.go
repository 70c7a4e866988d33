package main

import (
	"io"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/clickhouse"
	"footfall/store/storetest"
)

func TestARefusedSettingLeavesTheOthersAlone(t *testing.T) {
	project := storetest.Project(t, "UTC")
	set, _, err := rootCommand().Find([]string{"project", "set"})
	require.NoError(t, err)
	set.SetContext(t.Context())
	require.NoError(t, set.ParseFlags([]string{"--week-start=sunday", "--timezone=Asia/Tokyo", "--keep-days=-1"}))
	require.ErrorContains(t, setProject(set, project), "events are kept for")
	after, err := project.Current(t.Context())
	require.NoError(t, err)
	require.Equal(t, "UTC Monday", after.Timezone+" "+after.WeekStart.String())
}

func TestAMistypedSubcommandFails(t *testing.T) {
	root := rootCommand()
	root.SetArgs([]string{"project", "delte", "shop"})
	require.ErrorContains(t, root.Execute(), `unknown command "delte"`)
}

func TestTheEnginesDeathIsExplained(t *testing.T) {
	data := storetest.Data(t)
	err := storetest.Open(t, data).Catalog.Each(t.Context(), "SELECT sleepEachRow(0.1) FROM numbers(25) SETTINGS max_block_size = 1", nil, killOnce(t, data))
	require.ErrorContains(t, explainError(err), "the connection to the database broke")
	require.Equal(t, io.ErrClosedPipe, explainError(io.ErrClosedPipe))
}

func killOnce(t *testing.T, data string) func(clickhouse.Row) error {
	kill := sync.OnceFunc(func() { storetest.KillEngine(t, data) })
	return func(clickhouse.Row) error {
		kill()
		return nil
	}
}
