package server

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"footfall/telemetry"
)

// observe counts and logs a request by its route's pattern. Paths and query strings hold tokens and
// users' ids, and a stranger can invent any number of them, so they appear in neither place.
func (r Route) observe(c *gin.Context) {
	start, finished := time.Now(), false
	defer func() {
		method, path, status, took := c.Request.Method, r.Path, c.Writer.Status(), time.Since(start)
		if path == "" {
			method, path = "other", "other"
		}
		if !finished { // the handler has panicked or broken off a download
			status = http.StatusInternalServerError
		}
		telemetry.CountRequest(method, path, status, took)
		if r.Access == WriteKey && method != http.MethodOptions {
			telemetry.CountCollection(status)
		}
		slog.Debug("request", "method", method, "route", path, "status", status, "seconds", took.Seconds())
	}()
	c.Next()
	finished = true
}
