package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"
)

// ErrDiskFull says that the database has no room to write.
var ErrDiskFull = errors.New("the database's disk is full: free some space and try again; nothing that was stored is lost")

// ClickHouse's error codes.
const (
	codeUnknownTable    = 60
	codeUnknownDatabase = 81
	codeTimeout         = 159
	codeNetwork         = 210
	codeAborted         = 236
	codeMemoryLimit     = 241
	codeNoSpace         = 243
	codeShardAway       = 279
	codeCancelled       = 394
	codeAccessDenied    = 497
)

// isDiskFull also reads the message, because a failed deletion has a code of its own and only quotes its cause.
func isDiskFull(err error) bool {
	code := errorCode(err)
	return code == codeNoSpace || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		code != 0 && (strings.Contains(err.Error(), "NOT_ENOUGH_SPACE") ||
			strings.Contains(err.Error(), "No space left on device"))
}

// ErrMemoryLimit says that a query needed more memory than it may take.
var ErrMemoryLimit = errors.New("the query needs more memory than clickhouse.query_memory allows")

// explain replaces the driver's account of a deadline, which is an i/o timeout, by the real cause.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	deadline, limited := ctx.Deadline()
	if errorCode(err) == codeTimeout || limited && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	if errorCode(err) == codeMemoryLimit {
		return fmt.Errorf("%w: %w", ErrMemoryLimit, err)
	}
	if isDiskFull(err) {
		return ErrDiskFull
	}
	return cmp.Or(ctx.Err(), err)
}

func errorCode(err error) int {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return int(exception.Code)
	}
	if exception, ok := ch.AsException(err); ok {
		return int(exception.Code)
	}
	return 0
}

// IsUnavailable reports whether err means that the database is away, so that trying again may work.
func IsUnavailable(err error) bool {
	if code := errorCode(err); code != 0 {
		return code == codeNetwork || code == codeAborted || code == codeCancelled || code == codeShardAway
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// IsDenied reports whether err means that the ClickHouse user lacks a right.
func IsDenied(err error) bool {
	return errorCode(err) == codeAccessDenied
}
