package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"footfall/etl/collect"
)

// What browser SDKs fetch before they send anything. It is the same for every key, so none is checked.
func init() {
	fixed := func(method, path, contentType string, content []byte) {
		openToSites(Route{Method: method, Path: path, Access: Anyone, Handle: func(c *Call) error {
			c.Header("Cache-Control", "public, max-age=3600")
			c.Data(http.StatusOK, contentType, content)
			return nil
		}})
	}
	fixed(http.MethodGet, "/script.js", "text/javascript", collect.Script)
	fixed(http.MethodGet, "/array/:key/config", "application/json", []byte(collect.PostHogConfig))
	for _, path := range []string{"/flags", "/flags/", "/decide", "/decide/"} {
		fixed(http.MethodPost, path, "application/json", []byte(collect.PostHogConfig))
	}
	openToSites(Route{Method: http.MethodGet, Path: "/array/:key/config.js", Access: Anyone, Handle: sendPostHogScript})
	openToSites(Route{Method: http.MethodGet, Path: "/v1/projects/:key/settings", Access: Anyone, Handle: sendSegmentSettings})
}

func sendPostHogScript(c *Call) error {
	key, err := json.Marshal(c.Param("key"))
	if err == nil {
		c.Data(http.StatusOK, "text/javascript", fmt.Appendf(nil,
			"(window._POSTHOG_REMOTE_CONFIG = window._POSTHOG_REMOTE_CONFIG || {})[%s] = {config: %s, siteApps: []};", key, collect.PostHogConfig))
	}
	return err
}

func sendSegmentSettings(c *Call) error {
	address, err := url.Parse(c.Page().Address)
	if err == nil {
		host := strings.TrimPrefix(address.String(), address.Scheme+"://") + "/v1"
		c.JSON(http.StatusOK, object{"integrations": object{"Segment.io": object{"apiKey": c.Param("key"), "apiHost": host, "protocol": address.Scheme}}})
	}
	return err
}
