//go:build browser

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// asProgram makes the test's binary act as footfall, for a client to start.
const asProgram = "FOOTFALL_TEST_AS_PROGRAM"

func init() {
	if os.Getenv(asProgram) != "" {
		main()
		os.Exit(0)
	}
}

func TestBrowserMCPClientOverStandardInput(t *testing.T) {
	data := storetest.Data(t)
	project, err := storetest.Open(t, data).CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	open := func(user, system string) schema.Event {
		return schema.Event{Time: storetest.At("2025-06-14 09:00:00"), User: user, Name: "open", OS: system}
	}
	storetest.Insert(t, project, open("ann", "ios"), open("ann", "ios"), open("bob", "android"))
	program, err := os.Executable()
	require.NoError(t, err)

	node := exec.CommandContext(t.Context(), "node", "mcp.mjs", program, "mcp", "--data", data, "--project", "shop")
	node.Dir, node.Env = filepath.Join(storetest.Root(), "server", "testdata", "sdk"), append(os.Environ(), asProgram+"=1")
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Equal(t, strings.Repeat(`[7,"open",["ios","android"],[["2025-06-14",2,true]],7,[],true]`+"\n", 2), string(output))
}
