//go:build !linux || !(amd64 || arm64)

package engine

const guarded = false

// guardWrites exists only for Linux. Elsewhere the reserve of free space is the only protection.
func guardWrites(string, uintptr) error { return nil }
