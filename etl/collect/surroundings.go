package collect

import (
	"cmp"
	"net/url"
	"strings"

	"footfall/etl/enrich"
)

// readDevice uses the request's own address and user agent only if it came from the user's device.
// A server that reports for its users would otherwise put them all in its data centre.
func (in *intake) readDevice() {
	e := in.event
	fromBrowser := strings.HasPrefix(in.request.agent, "Mozilla/")
	mobile := strings.EqualFold(e.OS, "android") || strings.EqualFold(e.OS, "ios") || strings.EqualFold(e.OS, "ipados")
	if fromBrowser || mobile && e.DeviceModel != "" {
		e.IP = cmp.Or(e.IP, in.request.ip)
	}
	if fromBrowser {
		e.UserAgent = cmp.Or(e.UserAgent, in.request.agent)
	}
	if e.UserAgent != "" {
		enrich.AgentOf(e.UserAgent).Describe(&e.Event)
	}
	if e.URL != "" || e.Browser != "" && !mobile {
		e.Platform = cmp.Or(e.Platform, "web")
	} else if mobile {
		e.Platform = cmp.Or(e.Platform, strings.ToLower(e.OS))
	}
	in.places.Locate(&e.Event)
}

// readAddress finds the page and channel as access logs do: the path, and utm_source or else an outside referrer.
func (in *intake) readAddress() {
	e := in.event
	if e.Referrer == "$direct" {
		e.Referrer = ""
	}
	if e.URL == "" {
		return
	}
	address, err := url.Parse(e.URL[:min(len(e.URL), maxField)])
	if err != nil { // browsers let a stray percent sign through
		e.Page, _, _ = strings.Cut(cmp.Or(e.Page, e.URL), "?")
		return
	}
	e.Page = cmp.Or(e.Page, address.EscapedPath(), "/")
	if e.Channel == "" && address.RawQuery != "" {
		e.Channel = strings.ToValidUTF8(address.Query().Get("utm_source"), "")
	}
	if e.Channel == "" && e.Referrer != "" {
		if from, err := url.Parse(e.Referrer); err == nil && site(from) != site(address) {
			e.Channel = from.Hostname()
		}
	}
}

func site(address *url.URL) string { return strings.TrimPrefix(address.Hostname(), "www.") }
