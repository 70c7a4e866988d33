// Package server answers HTTP: the pages, the JSON API and the static files.
// routes.go lists every route, and who may call it.
package server

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzhttp"

	"footfall/account"
	"footfall/config"
	"footfall/etl/collect"
	"footfall/mail"
	"footfall/store"
	"footfall/web"
	"footfall/web/views"
)

const (
	shutdownGrace = 10 * time.Second
	contentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

// Server is the HTTP side of one installation.
type Server struct {
	Store     *store.Store
	Site      *web.Site
	Accounts  *account.Directory
	Collector *collect.Collector
	// Now is the clock of every report.
	Now func() time.Time

	site     *site
	address  string
	handler  http.Handler
	cleanups []func() error
	mailing  sync.WaitGroup
}

// New builds a server, which starts to store live events. Close or Serve ends that.
func New(installation *store.Store) (*Server, error) {
	public, origins, err := parsePublicURL(installation.Config.PublicURL)
	if err != nil {
		return nil, err
	}
	if err := mail.Check(installation.Config); err != nil {
		return nil, err
	}
	s := &Server{
		Store: installation, Accounts: account.Open(installation), Now: time.Now, address: installation.Config.Listen,
	}
	if s.Site, err = web.NewSite(public.Path, views.All()); err != nil {
		return nil, err
	}
	needs, err := s.start()
	if err == nil {
		routes := allRoutes(needs)
		s.site = &site{
			Site: s.Site, public: public, now: func() time.Time { return s.Now() }, routes: routes,
			downloads: newDownloads(), collector: s.Collector,
		}
		s.cleanups = append(s.cleanups, s.site.cursors.Close)
		s.handler, err = s.newRouter(gate{accounts: s.Accounts, keys: needs.keys, origins: origins})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// start makes what the routes depend on.
func (s *Server) start() (d dependencies, err error) {
	settings := s.Store.Config
	d = dependencies{
		accounts: accountHandlers{directory: s.Accounts, mailing: &s.mailing}, keys: newReadKeys(s.Store),
		uploads: uploadHandlers{filepath.Join(settings.Data, "uploads")}, metrics: metricsHandler{s.Store},
	}
	d.uploads.sweep()
	if d.accounts.provider, err = newIdentityProvider(settings.OIDC); err != nil {
		return d, err
	}
	var stop func() error
	if s.Collector, stop, err = startCollector(s.Store); err != nil {
		return d, err
	}
	d.collection, s.cleanups = &collectHandlers{collector: s.Collector}, append(s.cleanups, stop)
	if settings.MetricsListen != "" {
		if stop, err = d.metrics.listen(settings.MetricsListen); err == nil {
			s.cleanups = append(s.cleanups, stop)
		}
	}
	return d, err
}

func (s *Server) newRouter(g gate) (http.Handler, error) {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.RedirectTrailingSlash = false // gin's redirect knows nothing of the base path
	router.UseRawPath = true             // a user's id may hold a slash
	var proxies []string
	for _, prefix := range s.Store.Config.TrustedProxies {
		proxies = append(proxies, prefix.String())
	}
	if err := router.SetTrustedProxies(proxies); err != nil {
		return nil, err
	}
	handlers := func(route Route) []gin.HandlerFunc {
		return []gin.HandlerFunc{route.observe, func(request *gin.Context) {
			c := &Call{Context: request, Store: s.Store, Route: route, site: s.site}
			if err := g.admit(c); err != nil {
				fail(c, err)
			}
		}}
	}
	for _, route := range s.site.routes {
		router.Handle(route.Method, route.Path, handlers(route)...)
	}
	router.NoRoute(handlers(Route{Access: Anyone, Handle: noRoute})...)
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed))
	if err != nil {
		return nil, err
	}
	return compress(router), nil
}

// Routes lists what the server answers.
func (s *Server) Routes() []Route { return slices.Clone(s.site.routes) }

// noRoute forgives a slash at the end of a project's page.
func noRoute(c *Call) error {
	address := *c.Request.URL
	if path, slashed := strings.CutSuffix(address.Path, "/"); slashed && strings.HasPrefix(path, "/p/") &&
		c.Request.Method == http.MethodGet {
		address.Path, address.RawPath = path, ""
		return c.SeeOther(address.RequestURI())
	}
	return errNoPage
}

// parsePublicURL also returns the check that lets forms come from that address.
func parsePublicURL(text string) (*url.URL, *http.CrossOriginProtection, error) {
	origins := http.NewCrossOriginProtection()
	if text == "" {
		return &url.URL{}, origins, nil
	}
	public, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" {
		return nil, nil, fmt.Errorf("public_url: %q is not an address like https://example.com/footfall", text)
	}
	return public, origins, origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
}

// CheckPublicURL finds the fault that New would find with public_url.
func CheckPublicURL(text string) error {
	_, _, err := parsePublicURL(text)
	return err
}

// ServeHTTP takes requests with or without the base path, since proxies differ in whether they strip it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	switch base := s.site.public.Path; {
	case base != "" && r.URL.Path == base:
		http.Redirect(w, r, base+"/", http.StatusFound)
	case base != "" && strings.HasPrefix(r.URL.Path, base+"/"):
		http.StripPrefix(base, s.handler).ServeHTTP(w, r)
	default:
		s.handler.ServeHTTP(w, r)
	}
}

// Listen opens the configured address.
func (s *Server) Listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return nil, fmt.Errorf("%w; --listen takes another address", err)
	}
	s.address = listener.Addr().String()
	return listener, nil
}

// Address is where people reach the server, without a slash at the end.
func (s *Server) Address() string {
	return AddressOf(config.Config{PublicURL: s.site.public.String(), Listen: s.address})
}

// Serve answers requests until ctx ends, lets those that are under way finish, and closes the server.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, s.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace) // Close cancels whatever outlasts the grace
	return errors.Join(server.Close(), s.Close())
}

// Close runs the cleanups, once the last letter has gone.
func (s *Server) Close() (err error) {
	s.mailing.Wait()
	for _, cleanup := range s.cleanups {
		err = errors.Join(err, cleanup())
	}
	s.cleanups = nil
	return err
}
