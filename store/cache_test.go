package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/storetest"
)

func TestAnotherProcessWriteEndsWhatWasCached(t *testing.T) {
	data := storetest.Data(t)
	reader, writer := storetest.Open(t, data), storetest.Open(t, data)
	_, err := writer.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	for _, public := range []bool{true, false, true, false} {
		require.NoError(t, writer.SetPublic(t.Context(), "shop", public))
		project, err := reader.Project(t.Context(), "shop")
		require.NoError(t, err)
		require.Equal(t, public, project.Public)
	}
}
