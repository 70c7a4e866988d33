package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"footfall/etl/collect"
	"footfall/etl/enrich"
	"footfall/store"
)

// bodyTimeout ends a request whose sender has stalled, and frees its memory.
const bodyTimeout = time.Minute

// collectHandlers take live events.
type collectHandlers struct {
	collector *collect.Collector
	// lastLogged is the second in which a failure was last logged.
	lastLogged atomic.Int64
}

// startCollector stores live events until stop is called.
func startCollector(installation *store.Store) (collector *collect.Collector, stop func() error, err error) {
	if _, err := enrich.OpenPlaces(installation.Config.GeoIP); err != nil {
		return nil, nil, err
	}
	collector = collect.New(installation)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { collector.Run(ctx) })
	return collector, func() error {
		cancel()
		running.Wait()
		return nil
	}, nil
}

var sendEventsOperation = Operation{
	ID: "send-events", Tag: "Events", Summary: "Send events",
	Description: "Takes a write key and one JSON object a line, with the same fields as a JSON lines file.",
	Body:        object{"application/x-ndjson": typed("string")},
}

var emptyGIF = []byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")

func (h *collectHandlers) accept(protocol *collect.Protocol) func(*Call) error {
	return func(c *Call) error {
		if err := http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(bodyTimeout)); err != nil {
			return err
		}
		answer, err := h.collector.Accept(collect.Call{
			Request: c.Request, Protocol: protocol, IP: c.ClientIP(), Project: c.Param("project"),
		})
		c.Header("Cache-Control", "no-store")
		switch {
		case err != nil:
			h.refuseEvents(c, err)
		case answer == nil:
			c.Data(http.StatusOK, "image/gif", emptyGIF)
		default:
			c.Data(http.StatusOK, "application/json", answer)
		}
		return nil
	}
}

// refuseEvents answers 503 to any failure of the server, since SDKs then keep their events. Unlike fail,
// it logs at most once a second, because thousands of requests fail alike.
func (h *collectHandlers) refuseEvents(c *Call, err error) {
	refusal, foreseen := errors.AsType[*collect.Refusal](err)
	if !foreseen {
		refusal = &collect.Refusal{
			Status: http.StatusServiceUnavailable,
			Reason: "events cannot be stored at the moment; send these again shortly",
		}
	}
	if refusal.Status == http.StatusServiceUnavailable {
		c.Header("Retry-After", "2")
		if second := time.Now().Unix(); h.lastLogged.Swap(second) != second {
			slog.Warn("refusing live events", "error", err)
		}
	}
	c.Header("Content-Type", "application/problem+json")
	c.JSON(refusal.Status, struct {
		problem
		// Code is what Amplitude's SDKs go by to retry or to split a batch, in place of the status.
		Code int `json:"code"`
	}{problem{
		Type: "about:blank", Title: http.StatusText(refusal.Status), Status: refusal.Status, Detail: refusal.Reason,
	}, refusal.Status})
}
