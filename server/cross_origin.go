package server

import (
	"net/http"
)

// openToSites lets any site's scripts call the routes, and adds the preflight of each path.
func openToSites(routes []Route) (open []Route) {
	hasPreflight := map[string]bool{}
	for _, route := range routes {
		handle := route.Handle
		route.CrossOrigin, route.Handle = true, func(c *Call) error {
			allowOrigin(c)
			return handle(c)
		}
		open = append(open, route)
		if !hasPreflight[route.Path] {
			hasPreflight[route.Path] = true
			open = append(open, Route{
				Method: http.MethodOptions, Path: route.Path, Access: route.Access, CrossOrigin: true,
				Handle: preflight,
			})
		}
	}
	return open
}

func preflight(c *Call) error {
	allowOrigin(c)
	c.Header("Access-Control-Allow-Methods", "GET, POST")
	c.Header("Access-Control-Allow-Headers", c.GetHeader("Access-Control-Request-Headers"))
	c.Header("Access-Control-Max-Age", "86400")
	c.Status(http.StatusOK)
	return nil
}

// allowOrigin can allow credentials, which some SDKs send, because these routes never read a cookie.
func allowOrigin(c *Call) {
	c.Writer.Header().Add("Vary", "Origin")
	if origin := c.GetHeader("Origin"); origin != "" {
		c.Header("Access-Control-Allow-Origin", origin)
		c.Header("Access-Control-Allow-Credentials", "true")
	}
}
