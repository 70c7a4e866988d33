package format

import (
	"cmp"
	"strings"
)

// One set of rules makes pages, campaigns and channels of the addresses of all sources.

// campaignParameters become properties of the same names.
var campaignParameters = []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}

// readURL gives an event the page and the campaign of a whole address, and returns its host.
// A page that the sender named stays, unless it only repeats the path.
func (p *Parser) readURL(e *Event, url string) (host string) {
	host, path, query := splitURL(url)
	route, routeQuery := hashRoute(url)
	if routeQuery != "" {
		query = routeQuery + "&" + query
	}
	if page := p.decodePath(path); e.Page == "" || e.Page == path || e.Page == page {
		e.Page = p.withParameters(page+p.decodePath(route), query)
	}
	p.readCampaign(e, query)
	return host
}

// hashRoute takes apart a fragment such as #/cart?step=2, by which an app names its pages. Any other fragment is a
// place on a page, or a secret that a sign-in has left.
func hashRoute(url string) (route, query string) {
	hash := strings.IndexByte(url, '#')
	if hash < 0 || !hasPrefix(url[hash:], "#/", "#!/") {
		return "", ""
	}
	route, query, _ = strings.Cut(url[hash:], "?")
	if end := strings.IndexAny(route[1:], "#;&"); end >= 0 {
		route = route[:end+1]
	}
	if query, _, _ = strings.Cut(query, "#"); route == "#/" || route == "#!/" || strings.Contains(route, "=") {
		return "", query
	}
	return route, query
}

// withParameters adds to a page those of a query's parameters that the project names, in the project's order.
func (p *Parser) withParameters(page, query string) string {
	joint := "?"
	for _, name := range p.surroundings.PageParameters {
		if text := p.parameter(query, name); text != "" {
			page, joint = page+joint+name+"="+text, "&"
		}
	}
	return page
}

// isSamePage reports whether two addresses are one page.
func (p *Parser) isSamePage(url, other string) bool {
	var a, b Event
	p.readURL(&a, url)
	p.readURL(&b, other)
	return a.Page == b.Page
}

// readCampaign keeps a query's campaign. What the sender gave as properties goes first.
func (p *Parser) readCampaign(e *Event, query string) {
	if strings.Contains(query, "utm_") {
		for _, name := range campaignParameters {
			e.fillProp(name, p.parameter(query, name))
		}
	}
	if source := e.propText(campaignParameters[0]); source != "" && (e.Channel == "" || e.Channel == source) {
		e.Channel = strings.ToLower(source)
	}
}

// readCampaignOfPage is for the sources whose pages stay as they are written, with any query.
func (p *Parser) readCampaignOfPage(e *Event) {
	if strings.IndexByte(e.Page, '?') >= 0 {
		_, _, query := splitURL(e.Page)
		p.readCampaign(e, query)
	}
}

// setCampaign is for the sources that name a campaign's parts, in the order of campaignParameters.
func (e *Event) setCampaign(parts ...string) {
	for i, text := range parts {
		e.fillProp(campaignParameters[i], text)
	}
}

// readAddress finds the page and the channel of an SDK's event.
func (c *call) readAddress() {
	if c.Referrer == "$direct" {
		c.Referrer = ""
	}
	if c.URL == "" {
		c.parser.readCampaign(c.Event, "")
		return
	}
	host := c.parser.readURL(c.Event, c.URL)
	if c.Page = cmp.Or(c.Page, "/"); c.Channel == "" {
		c.Channel = c.parser.outsideHost(c.Referrer, host)
	}
}

// fillProp gives the event a property, unless it has one of that name.
func (e *Event) fillProp(name, text string) {
	if text != "" && e.propText(name) == "" {
		e.prop(name, text)
	}
}
