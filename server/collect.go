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
)

// bodyTimeout ends a request whose sender has stalled, and frees its memory.
const bodyTimeout = time.Minute

var collectors sync.Map // *collect.Collector by *Server

// Collector takes the server's live events.
func (s *Server) Collector() *collect.Collector {
	collector, _ := collectors.Load(s)
	return collector.(*collect.Collector)
}

func init() {
	OnStart(startCollecting)
	for _, path := range []string{"/batch", "/e", "/i/v0/e", "/capture"} {
		openToSites(Route{Method: http.MethodPost, Path: path, Access: WriteKey, Handle: accept(collect.PostHog)})
		openToSites(Route{Method: http.MethodPost, Path: path + "/", Access: WriteKey, Handle: accept(collect.PostHog)})
	}
	openToSites(Route{Method: http.MethodPost, Path: "/i/v1/analytics/events", Access: WriteKey, Handle: accept(collect.PostHogV1)})
	for _, kind := range collect.SegmentKinds {
		for _, name := range []string{kind, kind[:1]} {
			openToSites(Route{Method: http.MethodPost, Path: "/v1/" + name, Access: WriteKey, Handle: accept(collect.Segment(kind))})
		}
	}
	for _, path := range []string{"/sa", "/sa.gif"} {
		openToSites(Route{Method: http.MethodPost, Path: path, Access: WriteKey, Handle: accept(collect.Sensors)}, http.MethodGet)
	}
	openToSites(Route{
		Method: http.MethodPost, Path: "/api/v1/projects/:project/events", Access: WriteKey, Handle: accept(collect.Lines),
		Operation: &Operation{
			ID: "send-events", Tag: "Events", Summary: "Send events",
			Description: "Takes a write key and one JSON object a line, with the same fields as a JSON lines file.",
			Body:        object{"application/x-ndjson": object{"type": "string"}},
		},
	})
}

func startCollecting(s *Server) error {
	if _, err := enrich.OpenPlaces(s.Store.Config.GeoIP); err != nil {
		return err
	}
	collector := collect.New(s.Store)
	collectors.Store(s, collector)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { collector.Run(ctx) })
	s.OnClose(func() error {
		stop()
		running.Wait()
		return nil
	})
	return nil
}

// openToSites registers a route, also under further methods, that any site's scripts may call.
func openToSites(route Route, methods ...string) {
	handle := route.Handle
	route.CrossOrigin, route.Handle = true, func(c *Call) error {
		c.allowOrigin()
		return handle(c)
	}
	for _, route.Method = range append(methods, route.Method) {
		Register(route)
	}
	Register(Route{Method: http.MethodOptions, Path: route.Path, Access: route.Access, CrossOrigin: true, Handle: func(c *Call) error {
		c.allowOrigin()
		c.Header("Access-Control-Allow-Methods", "GET, POST")
		c.Header("Access-Control-Allow-Headers", c.GetHeader("Access-Control-Request-Headers"))
		c.Header("Access-Control-Max-Age", "86400")
		c.Status(http.StatusOK)
		return nil
	}})
}

// allowOrigin can allow credentials, which some SDKs send, because these routes never read a cookie.
func (c *Call) allowOrigin() {
	c.Writer.Header().Add("Vary", "Origin")
	if origin := c.GetHeader("Origin"); origin != "" {
		c.Header("Access-Control-Allow-Origin", origin)
		c.Header("Access-Control-Allow-Credentials", "true")
	}
}

var emptyGIF = []byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")

func accept(protocol *collect.Protocol) func(*Call) error {
	return func(c *Call) error {
		if err := http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(bodyTimeout)); err != nil {
			return err
		}
		answer, err := c.Server.Collector().Accept(collect.Call{Request: c.Request, Protocol: protocol, IP: c.ClientIP(), Project: c.Param("project")})
		c.Header("Cache-Control", "no-store")
		switch {
		case err != nil:
			c.refuseEvents(err)
		case c.Request.Method == http.MethodGet:
			c.Data(http.StatusOK, "image/gif", emptyGIF)
		default:
			c.Data(http.StatusOK, "application/json", answer)
		}
		return nil
	}
}

var lastLogged atomic.Int64

// refuseEvents answers 503 to any failure of the server, since SDKs then keep their events. Unlike fail,
// it logs at most once a second, because thousands of requests fail alike.
func (c *Call) refuseEvents(err error) {
	refusal, foreseen := errors.AsType[*collect.Refusal](err)
	if !foreseen {
		refusal = &collect.Refusal{Status: http.StatusServiceUnavailable, Reason: "events cannot be stored at the moment; send these again shortly"}
	}
	if refusal.Status == http.StatusServiceUnavailable {
		c.Header("Retry-After", "2")
		if second := time.Now().Unix(); lastLogged.Swap(second) != second {
			slog.Warn("refusing live events", "error", err)
		}
	}
	c.Header("Content-Type", "application/problem+json")
	c.JSON(refusal.Status, problem{Type: "about:blank", Title: http.StatusText(refusal.Status), Status: refusal.Status, Detail: refusal.Reason})
}
