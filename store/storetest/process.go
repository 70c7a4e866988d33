package storetest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/derivations"
	"footfall/store"
)

// openerVariable makes the test program open a project and end. Its arguments are the data folder and the project.
const openerVariable = "FOOTFALL_TEST_OPENER"

// OpenInAnotherProcess starts a process that opens a project, and so upgrades it, for a test to kill.
func OpenInAnotherProcess(t testing.TB, data, project string, messages io.Writer) *exec.Cmd {
	t.Helper()
	opener := exec.CommandContext(t.Context(), os.Args[0], data, project, settings(data).ClickHouse.Cluster)
	opener.Env, opener.Stderr = append(os.Environ(), openerVariable+"=1"), messages
	require.NoError(t, opener.Start())
	return opener
}

func runOpener(data, project, cluster string) error {
	chosen := settings(data)
	chosen.ClickHouse.Cluster = cluster
	s, err := store.Open(context.Background(), chosen, derivations.All())
	if err != nil {
		return err
	}
	defer s.Close()
	_, err = s.Project(context.Background(), project)
	return err
}
