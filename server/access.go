package server

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"footfall/store"
	"footfall/web"
)

// authorize is the one place that decides on c.Route.Access. There are no accounts, so whoever reaches
// the server holds every right, and checkListenAddress and checkHost keep that to this machine.
func (c *Call) authorize() error {
	c.Caller = web.Caller{IsMember: true, CanEdit: true, IsAdmin: true, IsInstallationAdmin: true}
	return nil
}

// visibleProjects lists the projects that the caller may view.
func (c *Call) visibleProjects() ([]store.ProjectInfo, error) { return c.Store.Projects(c.Ctx()) }

func checkListenAddress(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("listen: %q is not an address like 127.0.0.1:8080", address)
	}
	if !isLoopback(host) {
		return fmt.Errorf("listen: %s would open every report to the network without sign-in; use a loopback address such as 127.0.0.1:8080", address)
	}
	return nil
}

// checkHost stops a site that has pointed its own name at this machine from reading the answers.
func (c *Call) checkHost() error {
	host := (&url.URL{Host: c.Request.Host}).Hostname()
	if isLoopback(host) || host != "" && strings.EqualFold(host, c.Server.public.Hostname()) {
		return nil
	}
	return Refuse(http.StatusMisdirectedRequest, "This server does not answer to the name %s. Set public_url if it should.", host)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
