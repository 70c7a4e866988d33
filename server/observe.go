package server

import (
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"footfall/telemetry"
)

// observe counts and logs a request by its route's pattern. Paths and query strings hold tokens and
// users' ids, and a stranger can invent any number of them, so they appear in neither place.
func observe(c *gin.Context) {
	start, finished := time.Now(), false
	defer func() {
		method, route, status, took := c.Request.Method, c.FullPath(), c.Writer.Status(), time.Since(start)
		if route == "" {
			method, route = "other", "other"
		}
		if !finished { // the handler has panicked or broken off a download
			status = http.StatusInternalServerError
		}
		telemetry.CountRequest(method, route, status, took)
		if slices.ContainsFunc(routes, func(r Route) bool { return r.Access == WriteKey && r.Path == route }) && method != http.MethodOptions {
			telemetry.CountCollection(status)
		}
		slog.Debug("request", "method", method, "route", route, "status", status, "seconds", took.Seconds())
	}()
	c.Next()
	finished = true
}
