// Package server answers HTTP: the pages, the JSON API and the static files.
// Each file registers its own routes, and every route states who may call it.
package server

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzhttp"

	"footfall/account"
	"footfall/config"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
)

const (
	shutdownGrace = 10 * time.Second
	contentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

// Server is the HTTP side of one installation.
type Server struct {
	Store    *store.Store
	Site     *web.Site
	Accounts *account.Directory
	// Now is the clock of every report.
	Now func() time.Time

	public   *url.URL
	address  string
	origins  *http.CrossOriginProtection
	handler  http.Handler
	cleanups []func() error
	readKeys atomic.Pointer[catalog.Keyring]
	provider *identityProvider
}

var setups []func(*Server) error

// OnStart has setup called for each new server, to make what its routes share. Call it from init.
func OnStart(setup func(*Server) error) { setups = append(setups, setup) }

// OnClose has cleanup called once the last request has been answered.
func (s *Server) OnClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// New builds a server with every registered route.
func New(installation *store.Store) (*Server, error) {
	s := &Server{Store: installation, Now: time.Now, address: installation.Config.Listen, origins: http.NewCrossOriginProtection()}
	err := s.readPublicURL(installation.Config.PublicURL)
	if err != nil {
		return nil, err
	}
	if s.Site, err = web.NewSite(s.public.Path); err != nil {
		return nil, err
	}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(observe)
	router.RedirectTrailingSlash = false // gin's redirect knows nothing of the base path
	router.UseRawPath = true             // a user's id may hold a slash
	var proxies []string
	for _, prefix := range installation.Config.TrustedProxies {
		proxies = append(proxies, prefix.String())
	}
	if err := router.SetTrustedProxies(proxies); err != nil {
		return nil, err
	}
	for _, route := range routes {
		router.Handle(route.Method, route.Path, s.handle(route))
	}
	router.NoRoute(s.handle(Route{Access: Anyone, Handle: noRoute}))
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed))
	if err != nil {
		return nil, err
	}
	s.handler = compress(router)
	for _, setup := range setups {
		if err := setup(s); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// noRoute forgives a slash at the end of a project's page.
func noRoute(c *Call) error {
	address := *c.Request.URL
	if path, slashed := strings.CutSuffix(address.Path, "/"); slashed && strings.HasPrefix(path, "/p/") && c.Request.Method == http.MethodGet {
		address.Path, address.RawPath = path, ""
		return c.SeeOther(address.RequestURI())
	}
	return errNoPage
}

func (s *Server) readPublicURL(text string) (err error) {
	s.public, err = url.Parse(strings.TrimRight(text, "/"))
	if text == "" {
		return nil
	}
	if err != nil || s.public.Host == "" || s.public.Scheme != "http" && s.public.Scheme != "https" {
		return fmt.Errorf("public_url: %q is not an address like https://example.com/footfall", text)
	}
	return s.origins.AddTrustedOrigin(s.public.Scheme + "://" + s.public.Host)
}

// ServeHTTP takes requests with or without the base path, since proxies differ in whether they strip it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	switch base := s.public.Path; {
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
	return AddressOf(config.Config{PublicURL: s.public.String(), Listen: s.address})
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

// Close runs the cleanups.
func (s *Server) Close() (err error) {
	for _, cleanup := range s.cleanups {
		err = errors.Join(err, cleanup())
	}
	s.cleanups = nil
	return err
}
