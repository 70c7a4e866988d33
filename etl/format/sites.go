package format

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Referrers counts the hosts that refer to a site's styles and images. The zero value is ready for use.
type Referrers struct {
	hosts  map[string]*referrals
	images int
}

type referrals struct{ styles, images int }

// maxReferrers bounds the memory that forged referrers take.
const maxReferrers = 10_000

func (c *Referrers) count(r *request) {
	_, target := r.methodAndTarget()
	_, page, _ := splitURL(target)
	kind := kindOf(page)
	if kind != style && kind != image {
		return
	}
	host, _, _ := splitURL(r[referrerPart])
	if host = siteName(host); host != "" && c.hosts[host] == nil && len(c.hosts) < maxReferrers {
		c.hosts[strings.Clone(host)] = &referrals{}
	}
	switch counts := c.hosts[host]; {
	case counts == nil:
	case kind == style:
		counts.styles++
	default:
		counts.images++
		c.images++
	}
}

func siteName(host string) string { return strings.TrimPrefix(strings.ToLower(host), "www.") }

// FindSites learns an access log's own hosts: those that refer to its styles, or to a tenth of its images.
// A smaller share is that of an image search or of another site that shows one of them.
// None of the plan's parsers may be at work.
func (plan *Plan) FindSites(records iter.Seq2[string, error]) {
	if plan.readRequest == nil {
		return
	}
	plan.sites = map[string]bool{}
	for _, site := range plan.Options.Sites {
		host, _, _ := splitURL(site)
		plan.sites[domainOf(siteName(cmp.Or(host, site)))] = true
	}
	if len(plan.sites) > 0 {
		return
	}
	c := cmp.Or(plan.surroundings.Referrers, &Referrers{})
	if c.hosts == nil {
		c.hosts = map[string]*referrals{}
	}
	p := plan.NewParser()
	for record, err := range records {
		if err != nil {
			break // loading reports it
		}
		p.scratch = p.scratch[:0]
		r, _ := p.nextRequest(record) // a broken line has no referrer
		c.count(r)
	}
	var chief string
	for _, host := range slices.Sorted(maps.Keys(c.hosts)) {
		counts := c.hosts[host]
		plan.sites[host] = counts.styles > 0 || counts.images*10 >= c.images
		if counts.styles > 0 && (chief == "" || counts.styles > c.hosts[chief].styles) {
			chief = host
		}
	}
	// The others may be a translator's or a cache's, whose owner's search engine is still a channel.
	if chief != "" {
		plan.sites[domainOf(chief)] = true
	}
}

// outsideHost is a referrer's host, unless that lies in the domain that was asked or in one of the site's.
func (p *Parser) outsideHost(referrer, asked string) string {
	host, _, _ := splitURL(referrer)
	name, asked := siteName(host), siteName(asked)
	if name == "" || name == asked || p.sites[name] {
		return ""
	}
	if domain := domainOf(name); p.sites[domain] || asked != "" && domain == domainOf(asked) {
		return ""
	}
	return host
}

// domainOf is the part of a host's name that its owner registered, such as shop.co.uk or shop.github.io.
func domainOf(host string) string {
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}
