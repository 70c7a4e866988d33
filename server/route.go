package server

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"
)

// Access is the right that a route asks of its caller.
type Access int

// The levels. Viewer to ProjectAdmin refer to the project in the route's path. Viewer includes the visitors
// of a public project and read keys, and Member does not. A Viewer route without a project is open to
// whoever may see some project, and shows only what they may see. A WriteKey route checks the key itself.
const (
	Anyone Access = iota + 1
	SignedIn
	Viewer
	Member
	Editor
	ProjectAdmin
	InstallationAdmin
	WriteKey
)

// Route is one method on one path.
type Route struct {
	// Path is in gin's syntax. A :project in it is opened before Handle runs, unless a write key names the project.
	Method, Path string
	Access       Access
	Handle       func(*Call) error
	// CrossOrigin lets other sites call the route. Cookies count for nothing on it.
	CrossOrigin bool
	// Operation describes the route in the OpenAPI document.
	Operation *Operation
}

var routes []Route

// Register adds routes to every server. Call it from init.
func Register(more ...Route) {
	for _, route := range more {
		if route.Access == 0 {
			panic("route " + route.Path + " states no access level")
		}
	}
	routes = append(routes, more...)
}

// Routes lists what has been registered.
func Routes() []Route { return slices.Clone(routes) }

func (s *Server) handle(route Route) gin.HandlerFunc {
	return func(request *gin.Context) {
		c := &Call{Context: request, Server: s, Store: s.Store, Route: route}
		if err := c.run(); err != nil {
			c.fail(err)
		}
	}
}

func (c *Call) run() error {
	if !c.Route.CrossOrigin && c.Server.origins.Check(c.Request) != nil {
		return Refuse(http.StatusForbidden, "Another site may not send this request.")
	}
	if err := c.authorize(); err != nil {
		return c.turnAway(err)
	}
	return c.Route.Handle(c)
}
