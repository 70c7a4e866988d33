package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"syscall"

	"footfall/query"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/web/i18n"
)

// statusClientLeft is the usual log code for a request whose caller did not wait.
const statusClientLeft = 499

// Error is a failure that the caller may read.
type Error struct {
	Status int
	// Message is an English format, translated before Args are filled in.
	Message string
	Args    []any
	Param   string
}

func (e *Error) Error() string { return i18n.English.T(e.Message, e.Args...) }

// Refuse returns an *Error.
func Refuse(status int, message string, args ...any) *Error {
	return &Error{Status: status, Message: message, Args: args}
}

var (
	errNoPage       = Refuse(http.StatusNotFound, "There is nothing at this address.")
	errPersonal     = Refuse(http.StatusForbidden, "Only members of this project can see people and single events.")
	errDatabaseDown = Refuse(http.StatusServiceUnavailable,
		"The database is down. Try again in a moment. The server's log says why.")
)

// explain turns any error into one that is fit to show. What it does not know stays in the log.
func explain(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if invalid, ok := errors.AsType[*query.ParamError](err); ok {
		return &Error{
			Status: http.StatusBadRequest, Message: "%s: %v", Args: []any{invalid.Param, invalid.Problem},
			Param: invalid.Param,
		}
	}
	if fault, ok := errors.AsType[query.Problem](err); ok {
		return Refuse(http.StatusBadRequest, "%v", fault)
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Refuse(http.StatusRequestEntityTooLarge, "The request is larger than %d bytes.", large.Limit)
	}
	switch {
	case errors.Is(err, report.ErrPersonal):
		return errPersonal
	case errors.Is(err, catalog.ErrNotFound):
		return errNoPage
	case errors.Is(err, catalog.ErrExists):
		return Refuse(http.StatusConflict, "That name is taken.")
	case errors.Is(err, catalog.ErrMerge):
		return Refuse(http.StatusBadRequest, "Only what is not merged itself can be merged, or take another in.")
	case errors.Is(err, context.Canceled):
		return Refuse(statusClientLeft, "The request was cancelled.")
	case errors.Is(err, context.DeadlineExceeded):
		return Refuse(http.StatusGatewayTimeout, "The query ran out of time. Try a shorter range or a filter.")
	case errors.Is(err, clickhouse.ErrMemoryLimit):
		return Refuse(http.StatusUnprocessableEntity,
			"The query needs too much memory. Try a shorter range or a coarser breakdown.")
	case errors.Is(err, clickhouse.ErrDiskFull), errors.Is(err, syscall.ENOSPC):
		return Refuse(http.StatusServiceUnavailable, "The server's disk is full. Try again once space has been freed.")
	case clickhouse.IsUnavailable(err):
		return Refuse(http.StatusServiceUnavailable, "The database is not answering. Try again in a moment.")
	}
	return Refuse(http.StatusInternalServerError, "Something went wrong. The server's log has the details.")
}

// problem is the body that RFC 9457 defines.
type problem struct {
	Type      string `json:"type"`
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Detail    string `json:"detail"`
	Parameter string `json:"parameter,omitempty"`
}

// explainAndLog explains an error, and logs it if it is the server's own.
func explainAndLog(c *Call, err error) *Error {
	failure := explain(err)
	// An engine can fail to start in many ways, so it is asked rather than told from the error.
	if failure.Status == http.StatusInternalServerError && pingDatabase(c) != nil {
		failure = errDatabaseDown
	}
	if failure.Status >= http.StatusInternalServerError {
		logFailure(c, err)
	}
	return failure
}

func logFailure(c *Call, err error) {
	if c.Ctx().Err() == nil {
		slog.Error("request failed", "method", c.Request.Method, "route", c.Route.Path, "error", err)
	}
}

// fail is the one place where an error becomes an answer.
func fail(c *Call, err error) {
	failure := explainAndLog(c, err)
	if c.Writer.Written() {
		panic(http.ErrAbortHandler) // a broken connection keeps half a download from passing for a whole one
	}
	c.Writer.Header().Del("Content-Disposition")
	c.Writer.Header().Del("Content-Type")
	if failure.Status == http.StatusServiceUnavailable {
		c.Header("Retry-After", "5")
	}
	page := c.Page()
	answer := problem{
		"about:blank", http.StatusText(failure.Status), failure.Status, page.T(failure.Message, failure.Args...),
		failure.Param,
	}
	if !c.wantsJSON() {
		page.Title, page.Data = page.T("This page could not be shown"), answer
		if c.sendHTML(failure.Status, "layout", page.Around("error")) == nil {
			return
		}
	}
	c.Header("Content-Type", "application/problem+json")
	c.JSON(failure.Status, answer)
}

func (c *Call) wantsJSON() bool {
	return c.Route.CrossOrigin || c.Route.Access == ReadKey || strings.HasPrefix(c.Request.URL.Path, "/api/") ||
		strings.Contains(c.GetHeader("Accept"), "json")
}
