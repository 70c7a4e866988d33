package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"footfall/etl/collect"
)

func sendFixed(contentType string, content []byte) func(*Call) error {
	return func(c *Call) error {
		c.Header("Cache-Control", "public, max-age=3600")
		c.Data(http.StatusOK, contentType, content)
		return nil
	}
}

func sendPostHogScript(c *Call) error {
	key, err := json.Marshal(c.Param("key"))
	if err == nil {
		c.Data(http.StatusOK, "text/javascript", fmt.Appendf(nil,
			"(window._POSTHOG_REMOTE_CONFIG = window._POSTHOG_REMOTE_CONFIG || {})[%s] = {config: %s, siteApps: []};",
			key, collect.PostHogConfig))
	}
	return err
}

func sendSegmentSettings(c *Call) error {
	address, err := url.Parse(c.Page().Address)
	if err == nil {
		host := strings.TrimPrefix(address.String(), address.Scheme+"://") + "/v1"
		c.JSON(http.StatusOK, object{
			"integrations": object{
				"Segment.io": object{"apiKey": c.Param("key"), "apiHost": host, "protocol": address.Scheme},
			},
		})
	}
	return err
}
