package shop

import "testing"

// SetSliceSize makes a small shop be built in slices, until the test ends.
func SetSliceSize(t *testing.T, size int) {
	usual := sliceSize
	sliceSize = size
	t.Cleanup(func() { sliceSize = usual })
}
