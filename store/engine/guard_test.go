//go:build linux && (amd64 || arm64)

package engine

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const callVariable = "FOOTFALL_TEST_GUARDED_CALL"

// The guard ends its process, so each call is made by a copy of the test.
func TestEveryKindOfWriteIsGuarded(t *testing.T) {
	if name := os.Getenv(callVariable); name != "" {
		writeThroughImport(t, name)
		return
	}
	for _, name := range []string{"write", "pwrite", "writev"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), callVariable+"="+name)
		output, err := child.CombinedOutput()
		assert.Equal(t, syscall.ENOSPC, diskRefusal(err), "%s: %v\n%s", name, err, output)
	}
}

func writeThroughImport(t *testing.T, name string) {
	const library = "../../bin/libchdb.so"
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	require.NoError(t, err)
	require.NoError(t, guardWrites(library, handle))
	slots, err := importSlots(library, handle)
	require.NoError(t, err)
	var call func(file uintptr, data unsafe.Pointer, count, offset uintptr) int
	purego.RegisterFunc(&call, *slots[name])
	text, want := []byte("ab"), "ab"
	write := func(file *os.File) int { return call(file.Fd(), unsafe.Pointer(&text[0]), 2, 3) }
	switch name {
	case "writev":
		write = func(file *os.File) int {
			return call(file.Fd(), unsafe.Pointer(&syscall.Iovec{Base: &text[0], Len: 2}), 1, 0)
		}
	case "pwrite":
		want = "\x00\x00\x00ab"
	}

	file, err := os.CreateTemp("", "guarded-")
	require.NoError(t, err)
	require.Equal(t, 2, write(file))
	written, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	require.NoError(t, os.Remove(file.Name()))
	require.Equal(t, want, string(written))

	readOnly, err := os.Open(os.DevNull)
	require.NoError(t, err)
	require.Equal(t, -1, write(readOnly), "a harmless failure is the caller's to handle")

	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	require.NoError(t, err)
	write(full)
}

func TestWithoutAGuardTheReserveIsWide(t *testing.T) {
	assert.Equal(t, []uint64{32 << 20, 2 << 30}, []uint64{Reserve, reserve(false)})
}
