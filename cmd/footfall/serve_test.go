package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAJobStartsAgainAfterAPanicButNotAfterAnError(t *testing.T) {
	runs := 0
	err := restartOnPanic(t.Context(), 0, func() error {
		if runs++; runs < 3 {
			panic("a fault")
		}
		return io.EOF
	})
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, 3, runs)
}
