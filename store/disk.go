package store

import (
	"errors"
	"strings"
	"syscall"
)

// ErrDiskFull says that the database has no room to write.
var ErrDiskFull = errors.New("the database's disk is full: free some space and try again; nothing that was stored is lost")

const codeNoSpace = 243

// isDiskFull also reads the message, because a failed deletion has a code of its own and only quotes its cause.
func isDiskFull(err error) bool {
	code := errorCode(err)
	return code == codeNoSpace || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		code != 0 && (strings.Contains(err.Error(), "NOT_ENOUGH_SPACE") || strings.Contains(err.Error(), "No space left on device"))
}
