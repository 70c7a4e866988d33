package server

import (
	"context"
	"log/slog"
	"net/http"

	"footfall/assistant"
	"footfall/store"
)

func answerAssistant(c *Call) error {
	assistant.Server{
		Project: func(context.Context) (*store.Project, error) { return c.Project, nil },
		Site:    c.site.Site, Address: c.site.addressFor(c), Now: c.site.now, Explain: ExplainToAssistant,
	}.ServeHTTP(c.Writer, c.Request)
	return nil
}

// ExplainToAssistant words an error as the API does, and logs it if it is the server's own.
func ExplainToAssistant(err error) string {
	failure := explain(err)
	if failure.Status >= http.StatusInternalServerError {
		slog.Error("an assistant's call failed", "error", err)
	}
	return failure.Error()
}
